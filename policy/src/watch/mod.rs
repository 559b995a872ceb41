//! One user's signals and the risk that they add up to. Its time is the readings' own.

mod lesson;
mod motion;
mod rows;
#[cfg(test)]
mod tests;

use crate::config::Rows;
use crate::risk::{self, Tally};
use crate::{Config, Decision, Moment};
use motion::MotionWatch;
use protocol::status::{SignalState, SignalStatus, WatchStatus};
use protocol::{Level, Mode, Reason, Signal};
use rows::RowsWatch;
use signals::motion::{Day, Judge, Population};
use signals::surroundings::Air;
use signals::{Profile, Reading};
use std::sync::Arc;
use std::time::Duration;

/// How long a change of surroundings weighs.
const AIR_WEIGHS_S: f64 = 60.0;
const CONFIRM_EVERY_S: f64 = 60.0;

/// The settings that a [`Watch`] follows.
#[derive(Clone, Debug, PartialEq)]
pub struct WatchSettings {
    /// The signals that are on.
    pub signals: Vec<Signal>,
    /// The risk that is a challenge.
    pub medium: f64,
    /// The risk at which a signal votes for a hold.
    pub high: f64,
    /// The votes that are a hold.
    pub signals_to_hold: usize,
    /// How long movement teaches after a verified password.
    pub teach_for: Duration,
    /// The `rows` signal.
    pub rows: Rows,
}

impl Default for WatchSettings {
    fn default() -> Self {
        Config::default().watch_for("", &[])
    }
}

/// What the signals have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Real evidence for the owner. At most once a minute.
    Owner,
    /// The risk has risen to `medium`.
    Medium(Reason),
    /// `signals_to_hold` signals have each risen to `high`.
    High(Reason),
}

/// Judges and learns the user who has the device.
#[derive(Clone, Debug)]
pub struct Watch {
    settings: WatchSettings,
    /// As it was last given out to be stored.
    profile: Profile,
    motion: MotionWatch,
    motion_tally: Tally,
    air: Air,
    air_tally: Tally,
    air_weighs_s: f64,
    rows: RowsWatch,
    /// Whether something has shown the owner present, since this was last reported.
    is_confirmed: bool,
    level: Level,
    is_snatched: bool,
    readings: u64,
    last_t_s: Option<f64>,
    confirm_in_s: f64,
}

impl Watch {
    /// Starts with no risk. Nothing is learnt before [`Self::password_verified`].
    pub fn new(profile: Profile, population: Arc<Population>, settings: WatchSettings) -> Self {
        Self {
            settings,
            motion: MotionWatch::new(Judge::new(profile.motion.clone(), population)),
            rows: RowsWatch::new(profile.rows.clone()),
            is_confirmed: false,
            profile,
            motion_tally: Tally::default(),
            air: Air::default(),
            air_tally: Tally::default(),
            air_weighs_s: 0.0,
            level: Level::Low,
            is_snatched: false,
            readings: 0,
            last_t_s: None,
            confirm_in_s: 0.0,
        }
    }

    /// Follows new settings. Signals that stay on keep their risk.
    pub fn reconfigure(&mut self, settings: WatchSettings) {
        for (signal, tally) in [
            (Signal::Motion, &mut self.motion_tally),
            (Signal::Surroundings, &mut self.air_tally),
        ] {
            if !settings.signals.contains(&signal) {
                *tally = Tally::default();
            }
        }
        if !settings.signals.contains(&Signal::Rows) {
            self.rows.acquit(&self.settings);
        }
        self.settings = settings;
    }

    /// Tells it the device's time, by which what is on trial expires.
    pub fn set_time(&mut self, now: Moment) {
        self.motion.judge.set_day((now.as_secs() / 86_400) as Day);
    }

    /// Scores the next reading.
    pub fn reading(&mut self, reading: &Reading) -> Option<Finding> {
        self.readings += 1;
        let step_s = self.pass_time(reading.t_s);
        if self.is_on(Signal::Rows) && self.rows.reading(reading, step_s, &self.settings) {
            self.is_confirmed = self.rows.risk < self.settings.medium / 2.0;
        }
        if self.is_on(Signal::Surroundings)
            && let Some(evidence) = self.air.evidence(reading)
        {
            (self.air_tally, self.air_weighs_s) = (Tally::of_event(evidence), AIR_WEIGHS_S);
        }
        if self.is_on(Signal::Motion)
            && self.motion.reading(reading, &mut self.motion_tally)
            && self.level == Level::Low
        {
            self.motion_tally.raise_to(self.settings.medium);
            self.is_snatched = true;
            self.level = Level::Medium;
            return Some(Finding::Medium(Reason::Snatch));
        }
        self.crossing().or_else(|| self.confirmation())
    }

    /// The password was given on the device: clears the risk and starts a teaching stretch.
    pub fn password_verified(&mut self) {
        // An owner who ran for a bus has not changed how they move.
        self.motion
            .password_verified(self.level > Level::Low && !self.is_snatched);
        self.rows.password_verified(&self.settings);
        self.clear_risk();
        // The time before the password does not belong to the stretch.
        self.last_t_s = None;
    }

    /// Acts on what the engine made of a finding.
    pub fn decided(&mut self, decision: Decision) {
        match (decision.mode, decision.level) {
            (Mode::Report, _) => self.acquit(),
            (_, Level::Medium) => self.challenged(),
            (_, Level::High) => self.held(),
            (_, Level::Low) => {}
        }
    }

    /// The device was locked: teaching stops, and scoring goes on.
    pub fn challenged(&mut self) {
        self.motion.challenged();
        self.rows.challenged();
    }

    /// The device is held: the stretch that led to it teaches nothing.
    pub fn held(&mut self) {
        self.motion.held();
        self.rows.held();
    }

    /// Clears the risk without a password. What was in doubt is not learnt, and teaching ends.
    pub fn acquit(&mut self) {
        self.motion.acquit();
        self.rows.acquit(&self.settings);
        self.clear_risk();
    }

    /// The risk in [0, 1].
    pub fn risk(&self) -> f64 {
        risk::combined(Signal::ALL.into_iter().map(|signal| self.risk_by(signal)))
    }

    /// What the signals say now.
    pub fn status(&self) -> WatchStatus {
        let signals = self.settings.signals.iter().map(|&name| {
            let learnt = match name {
                Signal::Motion => self.motion.judge.learnt(),
                Signal::Surroundings => 1.0,
                Signal::Rows => self.rows.learnt(),
            };
            let state = if learnt < 1.0 {
                SignalState::Learning
            } else {
                SignalState::Active
            };
            SignalStatus {
                name,
                state,
                learnt,
                risk: Some(self.risk_by(name)),
            }
        });
        WatchStatus {
            risk: Some(self.risk()),
            readings: self.readings,
            signals: signals.collect(),
        }
    }

    /// The profile, once after each teaching stretch that changed it.
    pub fn take_changed_profile(&mut self) -> Option<&Profile> {
        let news = [&mut self.motion.has_news, &mut self.rows.has_news].map(std::mem::take);
        (news.contains(&true) && self.update_profile()).then_some(&self.profile)
    }

    /// The user leaves: the profile, if it has changed since it was last taken.
    pub fn finish(mut self) -> Option<Profile> {
        self.motion.finish();
        self.rows.finish(&self.settings);
        self.update_profile().then_some(self.profile)
    }

    fn update_profile(&mut self) -> bool {
        let profile = Profile {
            motion: self.motion.judge.template(),
            rows: self.rows.template.clone(),
        };
        std::mem::replace(&mut self.profile, profile) != self.profile
    }

    fn is_on(&self, signal: Signal) -> bool {
        self.settings.signals.contains(&signal)
    }

    fn risk_by(&self, signal: Signal) -> f64 {
        match signal {
            Signal::Motion => self.motion_tally.risk(),
            // Owners take lifts too: it only ever adds to a doubt that is there already.
            Signal::Surroundings => self.air_tally.risk().min(self.motion_tally.risk()),
            Signal::Rows => self.rows.risk,
        }
    }

    /// Returns the time since the reading before.
    fn pass_time(&mut self, t_s: f64) -> f64 {
        if !t_s.is_finite() {
            return 0.0;
        }
        // A step back is a new recording, and takes no time.
        let step_s = (t_s - self.last_t_s.replace(t_s).unwrap_or(t_s)).max(0.0);
        self.confirm_in_s -= step_s;
        self.air_weighs_s -= step_s;
        if self.air_weighs_s <= 0.0 && self.level == Level::Low {
            self.air_tally = Tally::default();
        }
        self.motion.pass(step_s, self.settings.teach_for);
        step_s
    }

    fn clear_risk(&mut self) {
        (
            self.motion_tally,
            self.air_tally,
            self.level,
            self.is_snatched,
        ) = Default::default();
    }

    fn crossing(&mut self) -> Option<Finding> {
        let risks = Signal::ALL.map(|signal| self.risk_by(signal));
        let votes = risks
            .iter()
            .filter(|&&risk| risk >= self.settings.high)
            .count();
        let leader = Signal::ALL
            .into_iter()
            .rev()
            .max_by(|a, b| self.risk_by(*a).total_cmp(&self.risk_by(*b)));
        let reason = leader.map_or(Reason::Motion, Signal::reason);
        let (level, finding) = if votes >= self.settings.signals_to_hold.max(1) {
            (
                Level::High,
                Some(Finding::High(if votes > 1 {
                    Reason::SignalsAgree
                } else {
                    reason
                })),
            )
        } else if risk::combined(risks.into_iter()) >= self.settings.medium {
            (Level::Medium, Some(Finding::Medium(reason)))
        } else {
            (Level::Low, None)
        };
        let before = std::mem::replace(&mut self.level, level);
        finding.filter(|_| level > before)
    }

    fn confirmation(&mut self) -> Option<Finding> {
        let confirmed =
            self.motion_tally.take_confirmation() | std::mem::take(&mut self.is_confirmed);
        (confirmed && self.level == Level::Low && self.confirm_in_s <= 0.0).then(|| {
            self.confirm_in_s = CONFIRM_EVERY_S;
            Finding::Owner
        })
    }
}
