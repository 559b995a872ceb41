//! A jerk, and then running.

use super::Sample;
use ndarray::aview1;

/// In samples: 2 s before the jerk, 0.2 s of it, and 1.4 s after.
const BEFORE: usize = 100;
const JERK: usize = 10;
const AFTER: usize = 70;
/// The jerk lasts longer than this, so looking no more often misses none.
const LOOK_EVERY: usize = 5;

const JERK_G: f32 = 2.5;
/// The spread of the acceleration's magnitude at a run.
const RUNNING_G: f32 = 0.65;
/// How far the jerk and the run must exceed what went before. An owner speeds up over several steps.
const SUDDEN_JERK: f32 = 1.5;
const SUDDEN_RUN: f32 = 1.7;

/// The last few seconds of the acceleration's magnitude.
#[derive(Clone, Debug, Default)]
pub struct Snatch(Vec<f32>);

impl Snatch {
    /// Takes the next sample, and says whether it completes a snatch.
    pub fn push(&mut self, &[x, y, z, ..]: &Sample) -> bool {
        self.0.push((x * x + y * y + z * z).sqrt());
        if self.0.len() < BEFORE + JERK + AFTER {
            return false;
        }
        let (before, rest) = self.0.split_at(BEFORE);
        let (jerk, after) = rest.split_at(JERK);
        let peak = |forces: &[f32]| forces.iter().copied().fold(0.0, f32::max);
        let spread = |forces: &[f32]| aview1(forces).std(0.0);
        // In both halves: a device that is dropped jolts, and then lies still.
        let run = || {
            after
                .chunks(AFTER / 2)
                .map(spread)
                .fold(f32::INFINITY, f32::min)
        };
        let is_snatch = peak(jerk) >= JERK_G
            && peak(jerk) >= SUDDEN_JERK * peak(before)
            && run() >= RUNNING_G.max(SUDDEN_RUN * spread(before));
        self.0
            .drain(..if is_snatch { self.0.len() } else { LOOK_EVERY });
        is_snatch
    }
}
