//! What is kept of one device's readings as they arrive.

use super::SECOND;
use super::clock::{Clock, LONGEST_GAP_S};
use super::height::Barometer;
use super::track::Track;
use crate::Reading;

const KEPT_FRAMES: usize = 20 * SECOND as usize;
/// Beyond this, a time is too coarse to tell frames apart.
const LARGEST_TIME_S: f64 = 1e11;
/// A longer step back is a restart.
const JITTER_S: f64 = 0.05;

#[derive(Clone, Debug, Default)]
pub struct Device {
    pub clock: Clock,
    pub track: Track,
    pub barometer: Barometer,
}

impl Device {
    /// Says whether the motion was interrupted.
    pub fn hear(&mut self, reading: &Reading, arrived_s: f64) -> bool {
        let t_s = reading.t_s;
        if !(t_s.abs() < LARGEST_TIME_S && arrived_s.abs() < LARGEST_TIME_S) {
            return false;
        }
        if let Some(hpa) = reading.surroundings.and_then(|air| air.pressure_hpa) {
            self.barometer.hear(t_s, hpa.into(), arrived_s);
        }
        let Some(motion) = &reading.motion else {
            return false;
        };
        if !(-JITTER_S..=LONGEST_GAP_S).contains(&self.track.lead_s(t_s)) {
            (self.clock, self.track) = Default::default();
        }
        self.clock.hear(t_s, arrived_s);
        let follows_gap = self.track.push(t_s, motion);
        self.track.keep_last(KEPT_FRAMES);
        follows_gap
    }

    /// When frame 0 would have arrived, by the clock's present offset.
    pub fn start_s(&self) -> Option<f64> {
        Some(self.track.start_s? + self.clock.offset_s)
    }
}
