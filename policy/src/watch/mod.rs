//! One user's signals and the risk that they add up to. Its time is the readings' own.

mod air;
mod companion;
mod fusion;
mod lesson;
mod motion;
mod password;
mod rows;
#[cfg(test)]
mod tests;
mod typing;

pub use companion::Heard;

use crate::config::Rows;
use crate::risk::Tally;
use crate::{Config, Decision, Moment};
use air::AirWatch;
use companion::CompanionWatch;
use motion::MotionWatch;
use password::PasswordWatch;
use protocol::{Level, Mode, Reason, Signal};
use rows::RowsWatch;
use signals::keys::{Keystroke, Sieve};
use signals::motion::{Day, Judge, Population};
use signals::password::{Entry, Template as Rhythms};
use signals::{Profile, Reading};
use std::sync::Arc;
use std::time::Duration;
use typing::TypingWatch;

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
    /// How long the companion may be silent.
    pub companion_grace: Duration,
}

impl Default for WatchSettings {
    fn default() -> Self {
        Config::default().watch_for("", &[])
    }
}

/// The day on the device's own clock.
pub fn day_of(moment: Moment) -> Day {
    (moment.as_secs() / 86_400) as Day
}

/// What the signals have found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finding {
    /// Real evidence for the owner.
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
    air: AirWatch,
    companion: CompanionWatch,
    rows: RowsWatch,
    password: PasswordWatch,
    sieve: Sieve,
    typing: TypingWatch,
    /// The level that the findings so far have called for.
    level: Level,
    is_snatched: bool,
    /// Whether root or a supervisor has vouched for whoever gives the next password.
    is_released: bool,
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
            air: AirWatch::default(),
            companion: CompanionWatch::default(),
            rows: RowsWatch::new(profile.rows.clone()),
            password: PasswordWatch::new(profile.password.clone()),
            sieve: Sieve::default(),
            typing: TypingWatch::new(profile.typing.clone()),
            profile,
            level: Level::Low,
            is_snatched: false,
            is_released: false,
            readings: 0,
            last_t_s: None,
            confirm_in_s: 0.0,
        }
    }

    /// Follows new settings. Signals that stay on keep their risk.
    pub fn reconfigure(&mut self, settings: WatchSettings) {
        for signal in Signal::ALL {
            if self.is_on(signal) && !settings.signals.contains(&signal) {
                self.clear(signal);
            }
        }
        self.settings = settings;
    }

    /// Tells it the device's time, by which what is on trial expires.
    pub fn set_time(&mut self, now: Moment) {
        self.password.today = day_of(now);
        self.motion.judge.set_day(self.password.today);
    }

    /// Scores the next reading.
    pub fn reading(&mut self, reading: &Reading) -> Option<Finding> {
        self.readings += 1;
        let step_s = self.pass_time(reading.t_s);
        let is_usual = self.is_on(Signal::Rows)
            && self.rows.reading(reading, step_s, &self.settings)
            && self.rows.risk < self.settings.medium / 2.0;
        if self.is_on(Signal::Surroundings) {
            self.air.reading(reading);
        }
        if self.is_on(Signal::Motion) && self.motion.reading(reading) && self.level == Level::Low {
            self.motion.tally.raise_to(self.settings.medium);
            (self.is_snatched, self.level) = (true, Level::Medium);
            return Some(Finding::Medium(Reason::Snatch));
        }
        if self.password.is_in_doubt() && self.motion.is_sure_of_owner() {
            self.vouch();
        }
        let is_confirmed = self.motion.tally.take_confirmation() || is_usual;
        let is_due = is_confirmed && self.confirm_in_s <= 0.0;
        let finding = self.finding(is_due);
        if finding == Some(Finding::Owner) {
            self.confirm_in_s = CONFIRM_EVERY_S;
        }
        finding
    }

    /// Scores the next key that is not part of a password.
    pub fn key(&mut self, stroke: Keystroke) -> Option<Finding> {
        self.readings += 1;
        if self.is_on(Signal::Typing) {
            self.sieve
                .push(stroke)
                .for_each(|stroke| self.typing.key(&stroke));
        }
        let is_confirmed = self.typing.tally.take_confirmation();
        if is_confirmed && self.level == Level::Low {
            self.password.vouch();
        }
        self.finding(is_confirmed)
    }

    /// Takes the password's template, once it could be opened.
    pub fn set_rhythms(&mut self, template: Rhythms) {
        self.profile.password = template.clone();
        self.password.template = template;
    }

    /// Scores how the right password was typed. It comes before [`Self::password_verified`].
    pub fn password_typed(&mut self, entry: &Entry) {
        if self.is_on(Signal::Password) {
            self.password.entry(entry);
        }
        if self.password.is_in_doubt() {
            self.stop_learning();
        }
    }

    /// The password was given on the device: clears the risk and starts a teaching stretch.
    ///
    /// In a strange rhythm it does neither. The device is open, and the doubts stay.
    pub fn password_verified(&mut self) {
        if std::mem::take(&mut self.is_released) {
            self.password.vouch();
        }
        if self.password.is_in_doubt() {
            return self.keep_doubting();
        }
        // An owner who ran for a bus has not changed how they move.
        let challenged = self.level > Level::Low && !self.is_snatched;
        self.motion
            .password_verified(challenged && !self.motion.tally.is_clear());
        self.typing
            .password_verified(challenged && !self.typing.tally.is_clear());
        self.clear_risk();
        self.rows.password_verified(&self.settings);
        // The time before the password does not belong to the stretch.
        self.last_t_s = None;
    }

    /// Acts on what the engine made of a finding.
    pub fn decided(&mut self, decision: Decision) {
        self.is_released |= decision.reason == Reason::Released;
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
        self.typing.challenged();
        self.rows.challenged();
    }

    /// The device is held: the stretch that led to it teaches nothing.
    pub fn held(&mut self) {
        self.motion.held();
        self.typing.held();
        self.rows.held();
    }

    /// Clears the risk without a password. What was in doubt is not learnt, and teaching ends.
    pub fn acquit(&mut self) {
        self.motion.acquit();
        self.typing.acquit();
        self.clear_risk();
    }

    /// The readings begin too long after the password for it to vouch for them.
    pub fn stop_teaching_motion(&mut self) {
        self.motion.acquit();
        self.clear(Signal::Rows);
    }

    /// The profile, once after each teaching stretch that changed it.
    pub fn take_changed_profile(&mut self) -> Option<&Profile> {
        let Self {
            motion,
            rows,
            password,
            typing,
            ..
        } = self;
        let news = [
            &mut motion.has_news,
            &mut rows.has_news,
            &mut password.has_news,
            &mut typing.has_news,
        ];
        let has_news = news.map(std::mem::take).contains(&true);
        (has_news && self.update_profile()).then_some(&self.profile)
    }

    /// The user leaves: the profile, if it has changed since it was last taken.
    pub fn finish(mut self) -> Option<Profile> {
        self.motion.finish();
        self.typing.finish();
        self.rows.finish(&self.settings);
        self.update_profile().then_some(self.profile)
    }

    fn stop_learning(&mut self) {
        self.motion.distrust();
        self.typing.distrust();
        self.rows.held();
    }

    /// Nothing is learnt from whoever gave this password, and the device does not lock again at once.
    fn keep_doubting(&mut self) {
        self.stop_learning();
        // Until one more vote would be a hold, the way on is another challenge.
        let is_vote = self.password.tally.risk() >= self.settings.high;
        let kept = if is_vote && self.settings.signals_to_hold <= 2 {
            self.settings.medium
        } else {
            0.0
        };
        if self.level > Level::Low {
            self.motion.tally.lower_to(kept);
            self.typing.tally.lower_to(kept);
        }
        (self.air, self.rows.risk, self.is_snatched) = Default::default();
        self.clear(Signal::Companion);
        self.level = self.level.min(self.called_for().0).min(Level::Medium);
    }

    /// Movement has shown the owner after a strange password, so their hands are learnt anew.
    fn vouch(&mut self) {
        self.password.vouch();
        self.typing.password_verified(true);
        self.clear(Signal::Typing);
    }

    fn update_profile(&mut self) -> bool {
        let profile = Profile {
            motion: self.motion.judge.template(),
            rows: self.rows.template.clone(),
            password: self.password.template.clone(),
            typing: self.typing.template(),
            heart: self.profile.heart.clone(),
        };
        std::mem::replace(&mut self.profile, profile) != self.profile
    }

    fn is_on(&self, signal: Signal) -> bool {
        self.settings.signals.contains(&signal)
    }

    /// Returns the time since the reading before.
    fn pass_time(&mut self, t_s: f64) -> f64 {
        if !t_s.is_finite() {
            return 0.0;
        }
        // A step back is a new recording, and takes no time.
        let step_s = t_s - self.last_t_s.unwrap_or(t_s);
        if !(-Reading::MAX_DISORDER_S..0.0).contains(&step_s) {
            self.last_t_s = Some(t_s);
        }
        let step_s = step_s.max(0.0);
        self.confirm_in_s -= step_s;
        self.air.pass(step_s, self.level == Level::Low);
        self.motion.pass(step_s, self.settings.teach_for);
        step_s
    }

    fn clear_risk(&mut self) {
        Signal::ALL
            .into_iter()
            .for_each(|signal| self.clear(signal));
        (self.level, self.is_snatched) = Default::default();
    }

    fn clear(&mut self, signal: Signal) {
        match signal {
            Signal::Motion => self.motion.tally = Tally::default(),
            Signal::Surroundings => self.air.tally = Tally::default(),
            Signal::Password => self.password.acquit(),
            Signal::Typing => self.typing.tally = Tally::default(),
            Signal::Rows => self.rows.acquit(&self.settings),
            Signal::Companion => self.companion.acquit(self.settings.medium),
        }
    }
}
