//! Where the QRS complexes are. Places count samples of a cleaned wave, 4 ms each.

use super::filter::Wave;
use super::{median, steps};

/// Any lower, and a tall T wave passes for a beat.
const QRS_HZ: [f64; 2] = [8.0, 20.0];
const SMOOTHING_HZ: f64 = 5.0;
/// No heart beats twice in 200 ms.
const REFRACTORY: usize = 50;
/// Any 2 s hold a beat.
const BLOCK: usize = 500;
const BLOCKS_EACH_SIDE: usize = 3;
/// The least height of a clear beat, as a share of the usual one nearby.
const CLEAR_HEIGHT: f64 = 0.33;
/// Wide ectopic beats are faint in this band. They count where the rhythm has room for them: this
/// share of the usual interval on each side.
const FAINT_HEIGHT: f64 = 0.15;
const ROOM: f64 = 0.55;
const INTERVALS_EACH_SIDE: usize = 4;
/// Within 360 ms of a beat, what is lower than this share of it is its P or T wave.
const WAVE_WITHIN: usize = 90;
const WAVE_HEIGHT: f64 = 0.8;

/// The amplitude in the band of the QRS complex.
pub fn envelope(wave: &Wave) -> Vec<f64> {
    let [low, high] = QRS_HZ;
    let band = wave.clone().above(low).below(high).values;
    let energy = Wave::new(band.into_iter().map(|value| value * value).collect());
    let smooth = energy.below(SMOOTHING_HZ).values.into_iter();
    smooth.map(|energy| energy.max(0.0).sqrt()).collect()
}

pub fn find(envelope: &[f64]) -> Vec<usize> {
    let highest = |block: &[f64]| block.iter().copied().fold(0.0, f64::max);
    let blocks: Vec<_> = envelope.chunks(BLOCK).map(highest).collect();
    let usual = |at: usize| median(around(&blocks, at / BLOCK, BLOCKS_EACH_SIDE).copied());
    let is_top = |at, height, reach| around(envelope, at, reach).all(|other| *other <= height);
    let mut tops: Vec<_> = (envelope.iter().copied().enumerate())
        .filter(|&(at, height)| is_top(at, height, 1) && is_top(at, height, REFRACTORY))
        .filter(|&(at, height)| height > FAINT_HEIGHT * usual(at))
        .collect();
    tops.dedup_by(|later, earlier| later.0 - earlier.0 <= REFRACTORY);
    let beats = tops.iter().enumerate().filter(|&(index, &(at, height))| {
        !around(&tops, index, 1)
            .any(|&(near, other)| near.abs_diff(at) < WAVE_WITHIN && height < WAVE_HEIGHT * other)
    });
    let (clear, faint): (Vec<_>, Vec<_>) = beats
        .map(|(_, top)| *top)
        .partition(|&(at, height)| height > CLEAR_HEIGHT * usual(at));
    let [clear, faint] = [clear, faint].map(|tops| tops.into_iter().map(|(at, _)| at).collect());
    fill_gaps(clear, faint)
}

fn fill_gaps(clear: Vec<usize>, faint: Vec<usize>) -> Vec<usize> {
    let intervals: Vec<_> = steps(&Vec::from_iter(clear.iter().map(|at| *at as f64))).collect();
    let mut found = Vec::new();
    for at in faint {
        let next = clear.partition_point(|beat| *beat < at);
        let room = ROOM * median(around(&intervals, next, INTERVALS_EACH_SIDE).copied());
        let is_far = |beat: &usize| beat.abs_diff(at) as f64 > room;
        let is_between = (1..clear.len()).contains(&next);
        if is_between && around(&clear, next, 1).chain(found.last()).all(is_far) {
            found.push(at);
        }
    }
    found.extend(clear);
    found.sort_unstable();
    found
}

fn around<T>(values: &[T], at: usize, reach: usize) -> impl Iterator<Item = &T> {
    let near = at.saturating_sub(reach)..values.len().min(at + reach + 1);
    values.get(near).unwrap_or_default().iter()
}
