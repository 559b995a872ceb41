//! Timings summed by cell. This is all that is kept of any typing, in memory or on disk.

use super::timing::{CELLS, MAX_VALUE, Timing};
use crate::keys::Keystroke;
use serde::{Deserialize, Serialize};

/// A [`Collector`] gives a block for every so many keys.
pub const BLOCK_KEYS: usize = 25;
/// The evidence is calibrated for a window of so many blocks.
pub const WINDOW_BLOCKS: usize = 3;
/// Above this, adding 1 to an `f32` changes nothing.
const MAX_COUNT: f32 = 16_777_216.0;

/// A stretch of typing, without its order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sums {
    keys: f32,
    /// Each cell's count, and the sum of its values.
    cells: Vec<(f32, f32)>,
}

impl Default for Sums {
    fn default() -> Self {
        Self {
            keys: 0.0,
            cells: vec![(0.0, 0.0); CELLS],
        }
    }
}

impl Sums {
    /// Of keys in the order of their presses.
    pub fn of(strokes: &[Keystroke]) -> Self {
        let mut collector = Collector::default();
        strokes.iter().for_each(|stroke| collector.add(stroke));
        collector.block
    }

    /// How many keys they stand for, less what has been forgotten.
    pub fn keys(&self) -> usize {
        self.keys as usize
    }

    /// Adds another stretch.
    pub fn add(&mut self, other: &Self) {
        self.keys += other.keys;
        for (own, other) in self.cells.iter_mut().zip(&other.cells) {
            *own = (own.0 + other.0, own.1 + other.1);
        }
    }

    pub(super) fn of_timings(timings: impl Iterator<Item = Timing>) -> Self {
        let mut sums = Self::default();
        timings.for_each(|timing| sums.add_timing(timing));
        sums
    }

    /// Each cell's count and mean. Without a count the mean is 0.
    pub(super) fn means(&self) -> impl Iterator<Item = (f64, f64)> {
        let mean = |&(count, sum): &(f32, f32)| (count, sum / count.max(f32::MIN_POSITIVE));
        let means = self.cells.iter().map(mean);
        means.map(|(count, mean)| (count.into(), mean.into()))
    }

    pub(super) fn fade(&mut self, share: f32) {
        self.keys *= share;
        for cell in &mut self.cells {
            *cell = (cell.0 * share, cell.1 * share);
        }
    }

    pub(super) fn is_sound(&self) -> bool {
        let is_count = |count: f64| (0.0..=MAX_COUNT.into()).contains(&count);
        let is_value = |mean: f64| (0.0..=MAX_VALUE.into()).contains(&mean);
        self.cells.len() == CELLS
            && is_count(self.keys.into())
            && self.means().all(|(n, mean)| is_count(n) && is_value(mean))
    }

    fn add_timing(&mut self, Timing { cell, value }: Timing) {
        if let Some((count, sum)) = self.cells.get_mut(cell) {
            *count += 1.0;
            *sum += value;
        }
    }
}

impl<'a> std::iter::Sum<&'a Sums> for Sums {
    fn sum<I: Iterator<Item = &'a Self>>(stretches: I) -> Self {
        let mut all = Self::default();
        stretches.for_each(|stretch| all.add(stretch));
        all
    }
}

/// Sums keys as they come. It remembers only the last.
#[derive(Clone, Debug, Default)]
pub struct Collector {
    last: Option<Keystroke>,
    block: Sums,
}

impl Collector {
    /// Takes the next key, and gives the block that it completes.
    pub fn push(&mut self, stroke: &Keystroke) -> Option<Sums> {
        self.add(stroke);
        (self.block.keys() >= BLOCK_KEYS).then(|| std::mem::take(&mut self.block))
    }

    fn add(&mut self, stroke: &Keystroke) {
        self.block.keys += 1.0;
        Timing::of(stroke, self.last.replace(*stroke))
            .for_each(|timing| self.block.add_timing(timing));
    }
}
