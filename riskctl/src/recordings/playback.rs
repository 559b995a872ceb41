//! Recordings played back to back through the engine, and what came of them.

use policy::{Config, Replay};
use protocol::{Level, Reason};
use signals::motion::Population;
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
        self.play_until(name, readings, false);
    }

    /// Stops at the first alarm, and returns its time.
    pub fn play_to_alarm(&mut self, name: &str, readings: &[Reading]) -> Option<f64> {
        self.play_until(name, readings, true)
    }

    fn play_until(&mut self, name: &str, readings: &[Reading], alarm_ends: bool) -> Option<f64> {
        let timeline = &mut self.timeline;
        timeline.parts.push((timeline.end_s, name.into()));
        let (mut t_s, mut previous_s) = (timeline.end_s, readings.first()?.t_s);
        let mut last_risk = None;
        for reading in readings {
            // A step back is where two recordings were joined.
            t_s += (reading.t_s - previous_s).max(0.0);
            previous_s = reading.t_s;
            timeline.end_s = t_s + 1.0 / MOTION_RATE_HZ;
            let decision = self.replay.reading(reading);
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
