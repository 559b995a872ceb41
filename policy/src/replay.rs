//! The engine on a recording, with an owner who passes every challenge at once.

use crate::{Config, Decision, Engine, Event, Finding, Moment, Watch};
use protocol::{Mode, Uid};
use signals::keys::Keystroke;
use signals::motion::Population;
use signals::password::Entry;
use signals::{Profile, Reading};
use std::sync::Arc;
use std::time::Duration;

const OWNER: Uid = 1000;
/// A longer step is a gap in the recording, not time in use.
const MAX_STEP_S: f64 = 60.0;

/// Gives the decisions that a device would have made.
#[derive(Clone)]
pub struct Replay {
    watch: Watch,
    engine: Engine,
    config: Arc<Config>,
    last_t_s: Option<f64>,
    /// Use that the engine has not been told of yet.
    used: Duration,
    /// Whether the caller passes each decision, by [`Self::password`].
    pub awaits_entries: bool,
}

impl Replay {
    /// Starts at low risk, with nothing being taught.
    pub fn new(profile: Profile, population: Arc<Population>, config: &Config) -> Self {
        Self {
            watch: Watch::new(profile, population, config.watch_for("", &[])),
            engine: Engine::default(),
            config: config.clone().into(),
            last_t_s: None,
            used: Duration::ZERO,
            awaits_entries: false,
        }
    }

    /// Tells it the device's time, by which what is on trial expires.
    pub fn set_time(&mut self, now: Moment) {
        self.watch.set_time(now);
    }

    /// Takes the next reading. A challenge or a hold that it returns has been passed already.
    pub fn reading(&mut self, reading: &Reading) -> Option<Decision> {
        let finding = self.watch.reading(reading);
        self.step(reading.t_s, finding)
    }

    /// The same for the next key.
    pub fn key(&mut self, stroke: Keystroke) -> Option<Decision> {
        let finding = self.watch.key(stroke);
        self.step(stroke.down_ms / 1000.0, finding)
    }

    /// The password is typed so, at a login or to pass the last decision.
    pub fn password(&mut self, entry: &Entry) {
        self.watch.password_typed(entry);
        self.pass();
    }

    /// The profile, if anything was learnt.
    pub fn finish(self) -> Option<Profile> {
        self.watch.finish()
    }

    fn step(&mut self, t_s: f64, finding: Option<Finding>) -> Option<Decision> {
        let step_s = t_s - self.last_t_s.replace(t_s).unwrap_or(t_s);
        self.used += Duration::try_from_secs_f64(step_s)
            .ok()
            .filter(|_| step_s <= MAX_STEP_S)
            .unwrap_or_default();
        let event = match finding {
            Some(finding) => Event::Finding(finding),
            None if self.used.as_secs() > 0 => Event::Used(std::mem::take(&mut self.used)),
            None => return None,
        };
        let decision = self.handle(event)?;
        self.watch.decided(decision);
        if !self.awaits_entries {
            self.pass();
        }
        Some(decision)
    }

    fn pass(&mut self) {
        self.handle(Event::Release);
        self.handle(Event::RightPassword);
        self.watch.password_verified();
    }

    /// The risk in [0, 1].
    pub fn risk(&self) -> f64 {
        self.watch.risk()
    }

    fn handle(&mut self, event: Event) -> Option<Decision> {
        self.engine
            .handle(OWNER, event, Mode::Enforce, &self.config, Moment::ZERO)
    }
}
