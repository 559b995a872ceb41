//! Whether a device is carried by someone on the move.

use super::SECOND;
use super::frame::Frame;
use std::ops::RangeInclusive;

/// A lift of less is the sensor's noise, or a hand's tremor.
const CALM_G: f32 = 0.015;
/// A careful walk lifts a device by more, for most of each second.
const STEP_G: f32 = 0.025;
/// A step or a stride, in frames.
const PERIODS: RangeInclusive<usize> = 17..=75;
/// How well steps repeat, as a correlation.
const RHYTHM: f32 = 0.35;

/// The lift of some seconds of frames.
pub struct Lift(Vec<f32>);

impl Lift {
    pub fn of(frames: impl Iterator<Item = Option<Frame>>) -> Self {
        Self(
            frames
                .map(|f| f.map_or(0.0, |frame| frame.lift_g))
                .collect(),
        )
    }

    pub fn is_moving(&self) -> bool {
        dot(&self.0, &self.0) > CALM_G.powi(2) * self.0.len() as f32
    }

    /// Taps are too brief to pass, and gestures too irregular.
    pub fn is_walking(&self) -> bool {
        let is_strong = |second: &[f32]| {
            2 * second.iter().filter(|lift| lift.abs() > STEP_G).count() > second.len()
        };
        let repeats = |period| {
            let later = self.0.get(period..).unwrap_or_default();
            let earlier = self.0.get(..later.len()).unwrap_or_default();
            dot(earlier, later) > RHYTHM * (dot(earlier, earlier) * dot(later, later)).sqrt()
        };
        self.0.chunks(SECOND as usize).all(is_strong) && PERIODS.into_iter().any(repeats)
    }
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
