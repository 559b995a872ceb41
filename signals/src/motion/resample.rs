//! Brings motion at any usable rate to 50 Hz.

use super::Sample;
use crate::{MOTION_RATE_HZ, Motion};

const PERIOD_S: f64 = 1.0 / MOTION_RATE_HZ;
/// A longer step is a gap.
const MAX_STEP_S: f64 = 0.11;
/// Rounded time stamps must not cost a recording its last sample.
const SLACK_S: f64 = 1e-4;

#[derive(Clone, Debug, Default)]
pub struct Resampler {
    previous: Option<(f64, Sample)>,
    /// How long after the previous reading the next sample falls.
    due_in_s: f64,
    /// The readings since the last sample, when they come at twice its rate or more.
    sum: (Sample, f32),
    step_s: f64,
}

impl Resampler {
    /// Appends the samples that a reading completes. At a gap it drops the earlier ones, and says so.
    pub fn push(&mut self, t_s: f64, motion: &Motion, samples: &mut Vec<Sample>) -> bool {
        let current = plausible(motion).map(|sample| (t_s, sample));
        let previous = std::mem::replace(&mut self.previous, current);
        let is_continuous =
            |((from_s, _), _): &((f64, _), _)| (0.0..=MAX_STEP_S).contains(&(t_s - from_s));
        let Some(((from_s, from), (_, to))) = previous.zip(current).filter(is_continuous) else {
            *self = Self {
                previous: current,
                due_in_s: PERIOD_S,
                ..Self::default()
            };
            samples.clear();
            samples.extend(current.map(|(_, sample)| sample));
            return true;
        };
        let step_s = t_s - from_s;
        self.step_s += (step_s - self.step_s) * if self.step_s > 0.0 { 0.05 } else { 1.0 };
        self.sum = (
            zip(self.sum.0, to, |sum, value| sum + value),
            self.sum.1 + 1.0,
        );
        while self.due_in_s <= step_s + SLACK_S {
            let (sum, count) = std::mem::take(&mut self.sum);
            let share = (self.due_in_s / step_s.max(SLACK_S)).min(1.0) as f32;
            // The mean keeps vibration above 25 Hz from folding into the gait.
            samples.push(match self.step_s < 0.55 * PERIOD_S && count > 0.0 {
                true => sum.map(|sum| sum / count),
                false => zip(from, to, |from, to| from + share * (to - from)),
            });
            self.due_in_s += PERIOD_S;
        }
        self.due_in_s -= step_s;
        false
    }

    /// The share of the samples' bandwidth that the readings fill, at most 1.
    pub fn bandwidth(&self) -> f32 {
        (PERIOD_S / self.step_s.max(PERIOD_S)) as f32
    }
}

fn zip(mut a: Sample, b: Sample, join: impl Fn(f32, f32) -> f32) -> Sample {
    a.iter_mut().zip(b).for_each(|(a, b)| *a = join(*a, b));
    a
}

fn plausible(motion: &Motion) -> Option<Sample> {
    let within = |vector: [f32; 3], limit| vector.iter().all(|value| value.abs() <= limit);
    let ([ax, ay, az], [gx, gy, gz]) = (motion.accel_g, motion.gyro_rads);
    (within(motion.accel_g, Motion::MAX_ACCEL_G) && within(motion.gyro_rads, Motion::MAX_GYRO_RADS))
        .then_some([ax, ay, az, gx, gy, gz])
}
