//! One user's signals and the risk that they add up to. Its time is the readings' own.

mod lesson;
#[cfg(test)]
mod tests;

use crate::risk::{self, Tally};
use lesson::Lesson;
use protocol::status::{SignalState, SignalStatus, WatchStatus};
use protocol::{Level, Reason, Signal};
use signals::motion::{Observation, Observer, Template};
use signals::{Profile, Reading};
use std::collections::BTreeMap;
use std::time::Duration;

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
}

impl Default for WatchSettings {
    fn default() -> Self {
        Self {
            signals: Signal::ALL.into(),
            medium: 0.6,
            high: 0.9,
            signals_to_hold: 2,
            teach_for: Duration::from_secs(180),
        }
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
#[derive(Debug)]
pub struct Watch {
    settings: WatchSettings,
    profile: Profile,
    profile_changed: bool,
    observer: Observer,
    lesson: Option<Lesson>,
    tallies: BTreeMap<Signal, Tally>,
    level: Level,
    readings: u64,
    last_t_s: Option<f64>,
    confirm_in_s: f64,
}

impl Watch {
    /// Starts with no risk. Nothing is learnt before [`Self::password_verified`].
    pub fn new(profile: Profile, settings: WatchSettings) -> Self {
        let mut watch = Self {
            settings: WatchSettings::default(),
            profile,
            profile_changed: false,
            observer: Observer::default(),
            lesson: None,
            tallies: BTreeMap::new(),
            level: Level::Low,
            readings: 0,
            last_t_s: None,
            confirm_in_s: 0.0,
        };
        watch.reconfigure(settings);
        watch
    }

    /// Follows new settings. Signals that stay on keep their risk.
    pub fn reconfigure(&mut self, settings: WatchSettings) {
        let kept = |signal: &Signal| {
            (
                *signal,
                self.tallies.get(signal).copied().unwrap_or_default(),
            )
        };
        self.tallies = settings.signals.iter().map(kept).collect();
        self.settings = settings;
    }

    /// Scores the next reading.
    pub fn reading(&mut self, reading: &Reading) -> Option<Finding> {
        self.readings += 1;
        self.pass_time(reading.t_s);
        if self.tallies.contains_key(&Signal::Motion) {
            self.judge_motion(reading);
        }
        if self.lesson.as_ref().is_some_and(Lesson::is_settled) {
            self.keep_lesson();
        }
        self.crossing().or_else(|| self.confirmation())
    }

    /// The password was given on the device: clears the risk and starts a teaching stretch.
    pub fn password_verified(&mut self) {
        self.keep_lesson();
        self.clear_risk();
        self.lesson = Some(Lesson::new(self.profile.motion.clone()));
        // Neither the movement nor the time before the password belongs to the stretch.
        self.observer = Observer::default();
        self.last_t_s = None;
    }

    /// The device was locked: teaching stops, and scoring goes on.
    pub fn challenged(&mut self) {
        if let Some(lesson) = &mut self.lesson {
            lesson.interrupt();
        }
    }

    /// The device is held: the stretch that led to it teaches nothing.
    pub fn held(&mut self) {
        self.lesson = None;
    }

    /// Clears the risk without a password. What was in doubt is not learnt, and teaching ends.
    pub fn acquit(&mut self) {
        self.keep_lesson();
        self.clear_risk();
    }

    /// What the signals say now.
    pub fn status(&self) -> WatchStatus {
        let signals = self.risks().map(|(name, risk)| {
            let learnt = match name {
                Signal::Motion => self.motion_template().learnt(),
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
                risk: Some(risk),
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
        std::mem::take(&mut self.profile_changed).then_some(&self.profile)
    }

    /// The user leaves: the profile, if it has changed since it was last taken.
    pub fn finish(mut self) -> Option<Profile> {
        // An unanswered challenge may yet end in a hold.
        self.lesson.take_if(|lesson| lesson.is_interrupted());
        self.keep_lesson();
        self.profile_changed.then_some(self.profile)
    }

    fn pass_time(&mut self, t_s: f64) {
        if !t_s.is_finite() {
            return;
        }
        // A step back is a new recording, and takes no time.
        let step_s = (t_s - self.last_t_s.replace(t_s).unwrap_or(t_s)).max(0.0);
        self.confirm_in_s -= step_s;
        if let Some(lesson) = &mut self.lesson {
            lesson.pass(step_s, self.settings.teach_for);
        }
    }

    fn judge_motion(&mut self, reading: &Reading) {
        let Some(evidence) = self.motion_evidence(reading) else {
            return;
        };
        self.tallies
            .entry(Signal::Motion)
            .and_modify(|tally| tally.add(evidence));
        if let Some(lesson) = &mut self.lesson
            && self.tallies.values().all(Tally::is_clear)
        {
            lesson.vouch();
        }
    }

    fn motion_evidence(&mut self, reading: &Reading) -> Option<f64> {
        let observation = self.observer.observe(reading)?;
        let trusted = self
            .lesson
            .as_mut()
            .is_some_and(|lesson| lesson.trusts(&observation));
        match observation {
            Observation::Moving(window) if !trusted => {
                Some(self.motion_template().evidence(&window))
            }
            _ => None,
        }
    }

    fn motion_template(&self) -> &Template {
        self.lesson
            .as_ref()
            .map_or(&self.profile.motion, Lesson::judge)
    }

    fn keep_lesson(&mut self) {
        if let Some(template) = self.lesson.take().map(Lesson::into_template) {
            self.profile_changed |= template != self.profile.motion;
            self.profile.motion = template;
        }
    }

    fn clear_risk(&mut self) {
        self.tallies
            .values_mut()
            .for_each(|tally| *tally = Tally::default());
        self.level = Level::Low;
    }

    fn risks(&self) -> impl Iterator<Item = (Signal, f64)> {
        self.tallies
            .iter()
            .map(|(signal, tally)| (*signal, tally.risk()))
    }

    fn risk(&self) -> f64 {
        risk::combined(self.risks().map(|(_, risk)| risk))
    }

    fn crossing(&mut self) -> Option<Finding> {
        let (strongest, _) = self.risks().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let votes = self
            .risks()
            .filter(|(_, risk)| *risk >= self.settings.high)
            .count();
        let (level, finding) = if votes >= self.settings.signals_to_hold.max(1) {
            let reason = if votes > 1 {
                Reason::SignalsAgree
            } else {
                strongest.into()
            };
            (Level::High, Some(Finding::High(reason)))
        } else if self.risk() >= self.settings.medium {
            (Level::Medium, Some(Finding::Medium(strongest.into())))
        } else {
            (Level::Low, None)
        };
        let before = std::mem::replace(&mut self.level, level);
        finding.filter(|_| level > before)
    }

    fn confirmation(&mut self) -> Option<Finding> {
        let confirmed = self.tallies.values_mut().any(Tally::take_confirmation);
        (confirmed && self.level == Level::Low && self.confirm_in_s <= 0.0).then(|| {
            self.confirm_in_s = CONFIRM_EVERY_S;
            Finding::Owner
        })
    }
}
