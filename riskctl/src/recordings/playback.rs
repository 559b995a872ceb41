//! Recordings played back to back through the engine, and what came of them.

use policy::{Config, Decision, Replay};
use protocol::{Level, Reason};
use signals::keys::Keystroke;
use signals::motion::Population;
use signals::password::Entry;
use signals::{MOTION_RATE_HZ, Profile, Reading};
use std::sync::Arc;

/// A challenge or a hold.
#[derive(Clone, Copy)]
pub struct Alarm {
    pub t_s: f64,
    pub level: Level,
    pub reason: Reason,
}

/// Times are seconds from the start, running on across recordings.
#[derive(Clone, Default)]
pub struct Timeline {
    /// The risk from each time on.
    pub risks: Vec<(f64, f64)>,
    pub alarms: Vec<Alarm>,
    /// When each recording starts, and its name.
    pub parts: Vec<(f64, String)>,
    pub end_s: f64,
}

/// A device whose every challenge is passed at once.
#[derive(Clone)]
pub struct Playback {
    replay: Replay,
    pub timeline: Timeline,
}

impl Playback {
    pub fn new(profile: Profile, population: Arc<Population>, config: &Config) -> Self {
        Self {
            replay: Replay::new(profile, population, config),
            timeline: Timeline::default(),
        }
    }

    /// The device as it is now, with a timeline that starts here.
    pub fn fork(&self) -> Self {
        Self {
            replay: self.replay.clone(),
            timeline: Timeline::default(),
        }
    }

    pub fn play(&mut self, name: &str, readings: &[Reading]) {
        self.run(
            name,
            readings,
            |reading| reading.t_s,
            Replay::reading,
            false,
        );
    }

    /// Stops at the first alarm, and returns its time.
    pub fn play_to_alarm(&mut self, name: &str, readings: &[Reading]) -> Option<f64> {
        self.run(name, readings, |reading| reading.t_s, Replay::reading, true)
    }

    pub fn type_in(&mut self, name: &str, keys: &[Keystroke]) {
        self.run(
            name,
            keys,
            |key| key.down_ms / 1000.0,
            |replay, key| replay.key(*key),
            false,
        );
    }

    /// Entries of the password take no time.
    pub fn give(&mut self, name: &str, entries: &[Entry]) {
        let give = |replay: &mut Replay, entry: &Entry| {
            replay.password(entry);
            None
        };
        self.run(name, entries, |_| 0.0, give, false);
    }

    fn run<T>(
        &mut self,
        name: &str,
        items: &[T],
        time_s: impl Fn(&T) -> f64,
        feed: impl Fn(&mut Replay, &T) -> Option<Decision>,
        alarm_ends: bool,
    ) -> Option<f64> {
        let timeline = &mut self.timeline;
        timeline.parts.push((timeline.end_s, name.into()));
        let (mut t_s, mut previous_s) = (timeline.end_s, time_s(items.first()?));
        let mut last_risk = None;
        for item in items {
            // A step back is where two recordings were joined.
            t_s += (time_s(item) - previous_s).max(0.0);
            previous_s = time_s(item);
            timeline.end_s = t_s + 1.0 / MOTION_RATE_HZ;
            let decision = feed(&mut self.replay, item);
            let risk = self.replay.risk();
            if last_risk.replace(risk) != Some(risk) {
                timeline.risks.push((t_s, risk));
            }
            if let Some(decision) = decision.filter(|decision| decision.level > Level::Low) {
                let (level, reason) = (decision.level, decision.reason);
                timeline.alarms.push(Alarm { t_s, level, reason });
                if alarm_ends {
                    return Some(t_s);
                }
            }
        }
        None
    }
}
