//! The bio-key: a trace's inter-beat intervals. It tells recordings apart, not people.

use super::steps;
use serde::{Deserialize, Serialize};

const TICKS_PER_S: f64 = 10_000.0;
/// About ten minutes.
const MOST_INTERVALS: usize = 750;
/// Fresh noise changes an interval by at most this many ticks, and on average by the second.
const JITTER: u32 = 25;
const MEAN_JITTER: u32 = 8;
/// A replay repeats at least this many intervals, and at least 4.5 s of them unless a key is shorter.
const FEWEST_REPEATED: usize = 4;
const SHORTEST_REPEAT: u32 = 45_000;
/// The paper counts an interval in samples at this rate.
const PAPER_RATE_HZ: f64 = 360.0;

/// The intervals between a trace's beats, in ticks of 0.1 ms.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BioKey(Vec<u16>);

impl BioKey {
    /// The bits that each interval gives.
    pub const BITS_PER_INTERVAL: usize = 9;

    pub(super) fn of(times_s: &[f64]) -> Self {
        let ticks: Vec<_> = times_s.iter().map(|s| (s * TICKS_PER_S).round()).collect();
        let intervals = steps(&ticks).take(MOST_INTERVALS);
        Self(intervals.map(|ticks| ticks as u16).collect())
    }

    /// The paper's form: each interval's Gray code, joined.
    pub fn bits(&self) -> Vec<bool> {
        let codes = self.0.iter().flat_map(|ticks| {
            let samples = (f64::from(*ticks) / TICKS_PER_S * PAPER_RATE_HZ).round() as u16;
            let gray = samples ^ (samples >> 1);
            let places = (0..Self::BITS_PER_INTERVAL).rev();
            places.map(move |place| gray >> place & 1 == 1)
        });
        codes.collect()
    }

    /// The Hamming distance, as a share of the bits that both keys have.
    pub fn distance(&self, other: &Self) -> f64 {
        let (own, other) = (self.bits(), other.bits());
        let differing = own.iter().zip(&other).filter(|(a, b)| a != b).count();
        differing as f64 / own.len().min(other.len()).max(1) as f64
    }

    /// The Shannon entropy of one of its bits, from 0 to 1.
    pub fn entropy(&self) -> f64 {
        let bits = self.bits();
        let ones = bits.iter().filter(|bit| **bit).count() as f64 / bits.len().max(1) as f64;
        let shares = [ones, 1.0 - ones].into_iter().filter(|share| *share > 0.0);
        shares.map(|share| -share * share.log2()).sum()
    }

    /// Whether some seconds of its beats fall just as those of `seen` did, wherever either starts.
    pub fn repeats(&self, seen: &Self) -> bool {
        let needed = SHORTEST_REPEAT.min(self.ticks()).min(seen.ticks());
        let needed = needed.saturating_sub(JITTER);
        tails(&self.0).any(|own| tails(&seen.0).any(|seen| coincide(own, seen, needed)))
    }

    fn ticks(&self) -> u32 {
        self.0
            .iter()
            .copied()
            .map(u32::from)
            .fold(0, u32::saturating_add)
    }
}

fn tails(intervals: &[u16]) -> impl Iterator<Item = &[u16]> {
    let starts = 0..(intervals.len() + 1).saturating_sub(FEWEST_REPEATED);
    starts.filter_map(|start| intervals.get(start..))
}

/// Whether two runs of intervals start alike and stay in step for `needed` ticks. Two neighbouring
/// intervals may stand for one, since noise can add or hide a beat.
fn coincide(one: &[u16], other: &[u16], needed: u32) -> bool {
    let [mut one, mut other] = [one, other].map(|run| run.iter().copied().map(u32::from));
    let (mut repeated, mut length, mut jitter) = (0, 0, 0);
    while let (Some(mut a), Some(mut b)) = (one.next(), other.next()) {
        if repeated > 0 && a.abs_diff(b) > JITTER {
            match a < b {
                true => a += one.next().unwrap_or_default(),
                false => b += other.next().unwrap_or_default(),
            }
        }
        if a.abs_diff(b) > JITTER {
            return false;
        }
        (repeated, length) = (repeated + 1, length + a);
        jitter += a.abs_diff(b);
        if repeated >= FEWEST_REPEATED && length >= needed {
            return jitter <= MEAN_JITTER * repeated as u32;
        }
    }
    false
}
