//! Which of this device's frames goes with each of the companion's.

use super::clock::MAX_DRIFT;
use std::collections::VecDeque;

const KEPT_SECONDS: usize = 40;
/// What a second counts for beside the next. No line fits two walkers for so long.
const FADING: f32 = 0.97;
const DRIFTS_EACH_WAY: i32 = 12;
/// Once the drift is known, a stranger's slightly different pace cannot pass for it.
const LEAST_LEEWAY: f64 = 0.005;
/// What a second together, and one apart, does to the leeway.
const NARROWING: f64 = 0.9;
const WIDENING: f64 = 1.05;
const LEARNING: f64 = 0.2;

/// How alike one of the companion's seconds is to this device's frames, at each offset.
#[derive(Clone, Debug)]
pub struct Second {
    /// The number of the companion's frame in its middle.
    pub middle: i64,
    /// The offset of the first score.
    pub lowest: i64,
    pub scores: Vec<f32>,
}

/// An offset at one of the companion's frames, and how it changes with each frame.
#[derive(Clone, Copy)]
pub struct Line {
    at: i64,
    offset: i64,
    drift: f64,
}

impl Line {
    pub fn offset_at(&self, number: i64) -> i64 {
        self.offset + (self.drift * (number - self.at) as f64).round() as i64
    }
}

#[derive(Clone, Debug)]
pub struct Alignment {
    /// The latest first.
    seconds: VecDeque<Second>,
    drift: f64,
    leeway: f64,
}

impl Default for Alignment {
    fn default() -> Self {
        Self {
            seconds: VecDeque::new(),
            drift: 0.0,
            leeway: MAX_DRIFT,
        }
    }
}

impl Alignment {
    /// Takes the next second, and gives the line along which the recent ones are most alike.
    pub fn follow(&mut self, second: Second) -> Option<Line> {
        let (at, lowest, width) = (second.middle, second.lowest, second.scores.len());
        self.seconds.push_front(second);
        self.seconds.truncate(KEPT_SECONDS);
        let steps = (-DRIFTS_EACH_WAY..=DRIFTS_EACH_WAY).map(f64::from);
        let drifts = steps.map(|step| self.drift + self.leeway * step / f64::from(DRIFTS_EACH_WAY));
        let lines = drifts.flat_map(|drift| {
            let line = move |offset| Line { at, offset, drift };
            let totals = self.totals(line(lowest), width);
            totals.into_iter().zip((lowest..).map(line))
        });
        let best = lines.max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, line)| line)
    }

    /// The scores along a line, and along those that run next to it.
    fn totals(&self, lowest: Line, width: usize) -> Vec<f32> {
        let mut totals = vec![0.0; width];
        for (second, age) in self.seconds.iter().zip(0..) {
            let shift = lowest.offset_at(second.middle) - second.lowest;
            let scores = second.scores.iter().skip(shift.max(0) as usize);
            let weight = FADING.powi(age);
            for (total, score) in totals.iter_mut().skip(-shift.min(0) as usize).zip(scores) {
                *total += weight * score;
            }
        }
        totals
    }

    /// The devices moved together along this line.
    pub fn confirm(&mut self, line: Line) {
        self.drift += LEARNING * (line.drift.clamp(-MAX_DRIFT, MAX_DRIFT) - self.drift);
        self.leeway = (self.leeway * NARROWING).max(LEAST_LEEWAY);
    }

    /// They did not, and a wrong drift may be why.
    pub fn question(&mut self) {
        self.leeway = (self.leeway * WIDENING).min(MAX_DRIFT);
    }

    /// A gap may hide a jump of a device's clock, which then runs as fast as before.
    pub fn forget_offset(&mut self) {
        self.seconds.clear();
    }
}
