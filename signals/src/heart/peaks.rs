//! Where the QRS complexes are. Places count samples of a cleaned wave, 4 ms each.

use super::filter::Wave;
use super::median;

/// Low enough for the wide complexes of paced and ectopic beats.
const QRS_HZ: [f64; 2] = [5.0, 20.0];
const SMOOTHING_HZ: f64 = 5.0;
/// No heart beats twice in 200 ms.
const REFRACTORY: usize = 50;
/// Any 2 s hold a beat.
const BLOCK: usize = 500;
const BLOCKS_EACH_SIDE: usize = 3;
/// The least height of a beat, as a share of the usual one nearby.
const LEAST_HEIGHT: f64 = 0.3;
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
        .filter(|&(at, height)| height > LEAST_HEIGHT * usual(at))
        .collect();
    tops.dedup_by(|later, earlier| later.0 - earlier.0 <= REFRACTORY);
    let beats = tops.iter().enumerate().filter(|&(index, &(at, height))| {
        !around(&tops, index, 1)
            .any(|&(near, other)| near.abs_diff(at) < WAVE_WITHIN && height < WAVE_HEIGHT * other)
    });
    beats.map(|(_, (at, _))| *at).collect()
}

fn around<T>(values: &[T], at: usize, reach: usize) -> impl Iterator<Item = &T> {
    let near = at.saturating_sub(reach)..values.len().min(at + reach + 1);
    values.get(near).unwrap_or_default().iter()
}
