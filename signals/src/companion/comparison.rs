//! Whether two recordings were made together.

use super::likeness::{Likeness, likeness};
use super::track::Track;
use super::walking::Lift;
use super::{SECOND, Weights};
use crate::{MOTION_RATE_HZ, Reading};
use std::ops::{Range, RangeInclusive};

const WINDOW: i64 = 8 * SECOND;
const SHORTEST: i64 = 3 * SECOND;
const LONGEST_S: f64 = 4.0 * 3600.0;
/// How far a window's lag may be from the one expected: 0.2 s.
const SLACK: i64 = SECOND / 5;
/// How many windows of one recording are looked for in the other.
const PROBES: usize = 8;
/// With less movement, a search would often find a better offset than the clocks' by chance.
const DOUBTS_CLOCKS_S: f64 = 20.0;
/// A window that is this alike has found its lag, and the next one starts from there.
const FOUND: f32 = 1.5;

/// Why a recording cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum TraceError {
    /// Its clock jumps backwards.
    #[error("its time goes back to {0} s, and a comparison needs one run of one clock")]
    Backwards(f64),
    /// It spans too much time.
    #[error("it spans more than 4 hours, which is the most that is compared")]
    Long,
    /// It has too little motion.
    #[error("it holds less than 3 s of motion")]
    Short,
}

/// A recording that is ready to be compared.
#[derive(Clone, Debug)]
pub struct Trace(Track);

impl Trace {
    /// Takes 3 s to 4 hours of motion. It may have gaps.
    pub fn new(readings: &[Reading]) -> Result<Self, TraceError> {
        let mut track = Track::default();
        let timed = readings.iter().filter(|reading| reading.t_s.is_finite());
        for (t_s, motion) in timed.filter_map(|reading| Some((reading.t_s, reading.motion?))) {
            if track.lead_s(t_s) < -Reading::MAX_DISORDER_S {
                return Err(TraceError::Backwards(t_s));
            }
            if t_s - track.start_s.unwrap_or(t_s) > LONGEST_S {
                return Err(TraceError::Long);
            }
            track.push(t_s, &motion);
        }
        let measured = (0..track.end()).filter_map(|at| track.at(at)).count();
        (measured as i64 >= SHORTEST)
            .then_some(Self(track))
            .ok_or(TraceError::Short)
    }
}

/// How alike two recordings are. [`Weights`] turn it into evidence.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The mean over the windows in which either moves.
    pub(super) likeness: Option<Likeness>,
    /// The evidence that a search for the offset is expected to find by chance.
    pub(super) luck: f64,
    /// What the second recording's clock shows when the first one's shows 0.
    pub offset_s: f64,
    /// How much time was compared, without that in which both lie still.
    pub moving_s: f64,
}

impl Comparison {
    /// Goes by the recordings' clocks if they share 3 s. Where they do not, or long recordings
    /// disagree by them, it searches for the offset.
    pub fn new(a: &Trace, b: &Trace) -> Self {
        let tracks = Tracks(&a.0, &b.0);
        let by_clocks = (-tracks.apart_s() * MOTION_RATE_HZ).round();
        let by_clocks = by_clocks.clamp(-a.0.end() as f64, b.0.end() as f64) as i64;
        let shared = tracks.shared(by_clocks);
        let searched = || {
            let (from, offset) = tracks.search().unwrap_or_default();
            let choices = (a.0.end() + b.0.end()) as f64 / (2 * SLACK) as f64;
            tracks.compare(from, offset, choices)
        };
        if shared.end - shared.start < SHORTEST {
            return searched();
        }
        let timed = tracks.compare(shared.start, by_clocks, 1.0);
        let is_together = |comparison: &Self| Weights::SHIPPED.evidence(comparison) > 0.0;
        if is_together(&timed) || timed.moving_s < DOUBTS_CLOCKS_S {
            return timed;
        }
        // Two recorders that each count from 0 share no clock, though their times overlap.
        Some(searched())
            .filter(|found| is_together(found) && 2.0 * found.moving_s > timed.moving_s)
            .unwrap_or(timed)
    }
}

/// An offset is what to add to the number of the first one's frame to get the second one's.
struct Tracks<'a>(&'a Track, &'a Track);

impl Tracks<'_> {
    fn apart_s(&self) -> f64 {
        self.1.start_s.unwrap_or_default() - self.0.start_s.unwrap_or_default()
    }

    fn shared(&self, offset: i64) -> Range<i64> {
        (-offset).max(0)..self.0.end().min(self.1.end() - offset)
    }

    /// Follows the lag both ways from a frame at which the offset is known, since clocks drift.
    fn compare(&self, from: i64, offset: i64, choices: f64) -> Comparison {
        let shared = self.shared(offset);
        let (later, earlier): (Vec<_>, Vec<_>) = windows(shared).partition(|w| w.end > from);
        let (mut sum, mut frames) = (Likeness::zeros(), 0.0);
        for windows in [later, earlier.into_iter().rev().collect()] {
            let mut offset = offset;
            for window in windows {
                let moves = is_moving(self.0, &window, 0) || is_moving(self.1, &window, offset);
                let best = self.best(&window, offset - SLACK..=offset + SLACK);
                if let Some((alike, found)) = best.filter(|_| moves) {
                    let length = (window.end - window.start) as f32;
                    (sum, frames) = (sum + alike * length, frames + length);
                    offset = if alike.sum() > FOUND { found } else { offset };
                }
            }
        }
        Comparison {
            likeness: (frames > 0.0).then(|| sum / frames),
            luck: choices.ln() / (f64::from(frames) / WINDOW as f64).max(1.0),
            offset_s: self.apart_s() + offset as f64 / MOTION_RATE_HZ,
            moving_s: f64::from(frames) / MOTION_RATE_HZ,
        }
    }

    /// The frame and the offset at which a window of the shorter track best fits the longer.
    fn search(&self) -> Option<(i64, i64)> {
        if self.0.end() > self.1.end() {
            let (from, offset) = Tracks(self.1, self.0).search()?;
            return Some((from + offset, -offset));
        }
        let moving = Vec::from_iter(windows(0..self.0.end()).filter(|w| is_moving(self.0, w, 0)));
        let probes = moving.iter().step_by(moving.len().div_ceil(PROBES).max(1));
        let fits = probes.filter_map(|window| {
            let (alike, offset) = self.best(window, -window.end..=self.1.end() - window.start)?;
            Some((alike.sum(), (window.start, offset)))
        });
        let best = fits.max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, place)| place)
    }

    fn best(&self, window: &Range<i64>, offsets: RangeInclusive<i64>) -> Option<(Likeness, i64)> {
        let fits = offsets.filter_map(|offset| {
            let moment = |at| (self.0.at(at), self.1.at(at + offset));
            Some((likeness(window.clone().map(moment))?, offset))
        });
        fits.max_by(|a, b| a.0.sum().total_cmp(&b.0.sum()))
    }
}

/// Equal parts of about a window each.
fn windows(Range { start, end }: Range<i64>) -> impl Iterator<Item = Range<i64>> {
    let count = ((end - start + WINDOW / 2) / WINDOW).max(1);
    let edge = move |at| start + (end - start) * at / count;
    (0..count).map(move |at| edge(at)..edge(at + 1))
}

fn is_moving(track: &Track, window: &Range<i64>, offset: i64) -> bool {
    Lift::of(window.clone().map(|at| track.at(at + offset))).is_moving()
}
