//! Two devices' readings as they arrive, and the doubt that they are still together.

use super::alignment::{Alignment, Second};
use super::device::Device;
use super::height::Height;
use super::likeness::likeness;
use super::walking::Lift;
use super::{SECOND, Weights};
use crate::{MOTION_RATE_HZ, Reading};

const WINDOW: i64 = 4 * SECOND;
/// A step reaches a wrist and a pocket up to this many frames from the usual lag.
const SLIP: i64 = 2;
/// A turn or a landing breaks the rhythm, but does not end a walk.
const WALK_LASTS_S: u8 = 3;
/// How much earlier, and later, the companion's frames may be than their arrival suggests.
const EARLIER: i64 = 3 * SECOND;
const LATER: i64 = SECOND / 2;
/// The evidence that leaves the doubt as it is. It is below 0, as most of the time is together.
const NEUTRAL: f64 = -3.5;
const DOUBT_PER_EVIDENCE: f64 = 0.05;
/// The most that one second changes the doubt by: a challenge takes five.
const STEP: f64 = 0.13;
/// A lesser doubt fades while nobody walks, or a day's stray seconds would add up to a challenge.
const FADES_BELOW: f64 = 0.5;
const FADING_PER_S: f64 = 0.005;

/// The seconds of moving together that end an excuse.
const REUNION_S: u8 = 5;
/// A clock that is behind for this long has stood still, as in a suspend.
const LONGEST_LATE_S: f64 = 10.0;

/// Judges whether this device and its companion are together, once a second.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    own: Device,
    other: Device,
    alignment: Alignment,
    height: Height,
    /// The first of the companion's frames that is not judged yet.
    next: i64,
    walks_for_s: u8,
    doubt: f64,
    latest_evidence: Option<f64>,
    reunion_in_s: u8,
    /// When a reading of the companion last came on time.
    on_time_s: f64,
}

impl Pair {
    /// Takes a reading of this device. `arrived_s` is on one monotonic clock for both devices.
    pub fn own(&mut self, reading: &Reading, arrived_s: f64) {
        if self.own.hear(reading, arrived_s) {
            self.alignment.forget_offset();
        }
        self.judge(arrived_s);
    }

    /// Takes a reading of the companion.
    pub fn other(&mut self, reading: &Reading, arrived_s: f64) {
        if !self.other.clock.is_late {
            self.on_time_s = arrived_s;
        } else if arrived_s - self.on_time_s > LONGEST_LATE_S {
            (self.other, self.alignment, self.next) = Default::default();
        }
        if self.other.hear(reading, arrived_s) {
            self.alignment.forget_offset();
            self.next = self.next.min(self.other.track.end());
        }
        self.judge(arrived_s);
    }

    /// The risk that the two are apart, from 0 to 1.
    pub fn doubt(&self) -> f64 {
        self.doubt
    }

    /// The log-likelihood ratio that the two were together in the last second that was judged.
    pub fn latest_evidence(&self) -> Option<f64> {
        self.latest_evidence
    }

    /// Clears the doubt and accepts the difference in height. It keeps the clocks' alignment.
    pub fn acquit(&mut self) {
        self.doubt = 0.0;
        self.height.accept();
    }

    /// The owner has left the companion behind: no doubt arises until they move together again.
    pub fn excuse(&mut self) {
        self.reunion_in_s = REUNION_S;
    }

    /// Whether it is waiting for that.
    pub fn is_excused(&self) -> bool {
        self.reunion_in_s > 0
    }

    fn judge(&mut self, now_s: f64) {
        if (self.height).differs(&self.own.barometer, &self.other.barometer, now_s) {
            self.add(STEP);
        }
        let Some((own_s, other_s)) = self.own.start_s().zip(self.other.start_s()) else {
            return;
        };
        let expected = ((other_s - own_s) * MOTION_RATE_HZ) as i64;
        let is_late = self.own.clock.is_late || self.other.clock.is_late;
        let ready = (self.other.track.end()).min(self.own.track.end() - expected - LATER);
        if ready >= self.next + SECOND {
            self.next = ready;
            let change = (!is_late).then(|| self.judge_motion(ready, expected));
            self.add(change.flatten().unwrap_or_default());
        }
    }

    /// The change in doubt for the second before the companion's frame `end`.
    fn judge_motion(&mut self, end: i64, expected: i64) -> Option<f64> {
        let line = self.alignment.follow(self.second(end, expected))?;
        let numbers = end - WINDOW..end;
        let own = |slip| {
            let track = &self.own.track;
            (numbers.clone()).map(move |at| track.at(at + line.offset_at(at) + slip))
        };
        let other = numbers.clone().map(|at| self.other.track.at(at));
        let fits = (-SLIP..=SLIP).filter_map(|slip| likeness(own(slip).zip(other.clone())));
        let evidence = fits.map(|alike| Weights::SHIPPED.weigh(&alike));
        self.latest_evidence = evidence.reduce(f64::max);
        let change = DOUBT_PER_EVIDENCE * (NEUTRAL - self.latest_evidence?);
        let lifts = [Lift::of(own(0)), Lift::of(other)];
        self.walks_for_s = match lifts.iter().any(Lift::is_walking) {
            true => WALK_LASTS_S,
            false => self.walks_for_s.saturating_sub(1),
        };
        let both_move = lifts.iter().all(Lift::is_moving);
        if both_move && change <= -STEP {
            self.alignment.confirm(line);
            self.reunion_in_s = self.reunion_in_s.saturating_sub(1);
            Some(-STEP)
        } else if self.walks_for_s == 0 {
            (self.doubt < FADES_BELOW).then_some(-FADING_PER_S)
        } else if both_move {
            if change > 0.0 {
                self.alignment.question();
            }
            Some(change.min(STEP))
        } else {
            lifts.iter().any(Lift::is_moving).then_some(STEP)
        }
    }

    fn second(&self, end: i64, expected: i64) -> Second {
        let (numbers, lowest) = (end - SECOND..end, expected - EARLIER);
        let other = Vec::from_iter(numbers.clone().map(|at| self.other.track.at(at)));
        let own = numbers.start + lowest..end + expected + LATER;
        let own = Vec::from_iter(own.map(|at| self.own.track.at(at)));
        let scores = own.windows(other.len()).map(|own| {
            let moments = own.iter().copied().zip(other.iter().copied());
            likeness(moments).map_or(0.0, |alike| alike.sum())
        });
        Second {
            middle: end - SECOND / 2,
            lowest,
            scores: scores.collect(),
        }
    }

    fn add(&mut self, change: f64) {
        let most = if self.is_excused() { self.doubt } else { 1.0 };
        self.doubt = (self.doubt + change).clamp(0.0, most);
    }
}
