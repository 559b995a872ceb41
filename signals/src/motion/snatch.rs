//! A jerk, and then running.

use super::Sample;
use ndarray::{ArrayView2, Axis, aview2, s};

/// In samples: 2 s before the jerk, 0.2 s of it, and 1.4 s after.
const BEFORE: usize = 100;
const JERK: usize = 10;
const AFTER: usize = 70;
/// The jerk lasts longer than this, so looking no more often misses none.
const LOOK_EVERY: usize = 3;

const JERK_G: f32 = 2.5;
/// A heel that strikes a stair is as sharp as a jerk. So a jerk must also pull this hard for its
/// whole length, or be this many times anything before it.
const PULL_G: f32 = 1.6;
const SUDDEN_JERK: f32 = 2.4;
/// The spread of the acceleration's magnitude at a run, and how far that exceeds what went before.
const RUNNING_G: f32 = 0.65;
const SUDDEN_RUN: f32 = 1.3;

/// The last few seconds of acceleration, each with its magnitude.
#[derive(Clone, Debug, Default)]
pub struct Snatch(Vec<[f32; 4]>);

impl Snatch {
    /// Takes the next sample, and says whether it completes a snatch.
    pub fn push(&mut self, &[x, y, z, ..]: &Sample) -> bool {
        self.0.push([x, y, z, (x * x + y * y + z * z).sqrt()]);
        if self.0.len() < BEFORE + JERK + AFTER {
            return false;
        }
        let (before, rest) = aview2(&self.0).split_at(Axis(0), BEFORE);
        let (jerk, after) = rest.split_at(Axis(0), JERK);
        let peak = |part: ArrayView2<f32>| part.column(3).fold(0.0, |peak, &force| force.max(peak));
        let spread = |part: ArrayView2<f32>| part.column(3).std(0.0);
        let mean =
            |part: ArrayView2<f32>| part.slice(s![.., ..3]).sum_axis(Axis(0)) / part.nrows() as f32;
        let pull = || (mean(jerk) - mean(before)).pow2().sum().sqrt();
        // In both halves: a device that is dropped jolts, and then lies still.
        let run = || {
            after
                .axis_chunks_iter(Axis(0), AFTER / 2)
                .map(spread)
                .fold(f32::INFINITY, f32::min)
        };
        let is_snatch = peak(jerk) >= JERK_G
            && (peak(jerk) >= SUDDEN_JERK * peak(before) || pull() >= PULL_G)
            && run() >= RUNNING_G.max(SUDDEN_RUN * spread(before));
        self.0
            .drain(..if is_snatch { self.0.len() } else { LOOK_EVERY });
        is_snatch
    }
}
