//! One feature, followed through the remembered entries.

use detectors::metrics::quantile;

/// In entries.
const HALF_LIFE: f64 = 40.0;
/// One entry pulls the centre no harder than an error of this many typical spreads.
const MAX_PULL: f64 = 2.5;
/// The centre starts at the median of this many values.
const FIRST: usize = 5;

/// Where a feature stands now, and how well it could be foretold so far.
pub struct Track {
    pub centre: f64,
    /// For each entry, newest first: its weight and its error. A gap weighs nothing.
    pub errors: Vec<(f64, f64)>,
    /// How many entries had the feature.
    pub count: f64,
}

impl Track {
    /// The centre is the mean at first, and later moves by `gain` of each error.
    pub fn follow(history: &[Option<f32>], gain: f64, spread: f64) -> Option<Self> {
        let mut first: Vec<_> = values(history).take(FIRST).collect();
        let (mut centre, mut count) = (quantile(&mut first, 0.5)?, 0.0);
        let limit = MAX_PULL * spread;
        let mut step = |value: f32| {
            let error = f64::from(value) - centre;
            count += 1.0;
            centre += gain.max(1.0 / (count + 1.0)) * error.min(limit).max(-limit);
            error
        };
        let errors: Vec<_> = history.iter().map(|value| value.map(&mut step)).collect();
        let weighted = errors.into_iter().rev().zip(weights());
        let errors = weighted.map(|(error, weight)| error.map_or((0.0, 0.0), |e| (weight, e)));
        Some(Self {
            centre,
            errors: errors.collect(),
            count,
        })
    }

    pub fn weight(&self) -> f64 {
        self.errors.iter().map(|(weight, _)| weight).sum()
    }

    /// The weighted sum of the errors' sizes, each up to `limit`.
    pub fn deviation(&self, limit: f64) -> f64 {
        let size = |(weight, error): &(f64, f64)| weight * error.abs().min(limit);
        self.errors.iter().map(size).sum()
    }

    /// The errors up to `limit` as a unit vector, so that a dot product is a correlation.
    pub fn direction(&self, limit: f64) -> Vec<f64> {
        let part = |(weight, error): &(f64, f64)| weight.sqrt() * error.min(limit).max(-limit);
        let parts: Vec<_> = self.errors.iter().map(part).collect();
        let norm = super::chain::dot(&parts, &parts).sqrt().max(1e-9);
        parts.into_iter().map(|part| part / norm).collect()
    }
}

/// The sizes of the changes from one entry to the next.
pub fn steps(history: &[Option<f32>]) -> impl Iterator<Item = f64> {
    let pairs = values(history).zip(values(history).skip(1));
    pairs.map(|(before, after)| (after - before).abs())
}

fn values(history: &[Option<f32>]) -> impl Iterator<Item = f64> {
    history.iter().flatten().copied().map(f64::from)
}

fn weights() -> impl Iterator<Item = f64> {
    let decay = 0.5f64.powf(1.0 / HALF_LIFE);
    std::iter::successors(Some(1.0), move |weight| Some(weight * decay))
}
