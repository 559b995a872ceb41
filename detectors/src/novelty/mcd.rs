//! The minimum covariance determinant, by Rousseeuw and Van Driessen's FAST-MCD.

use super::gaussian::{Gaussian, Moments};
use crate::lanes::{Blocks, Lanes, pack, unpack};
use fastrand::Rng;
use ndarray::{ArrayView2, Axis};
use statrs::distribution::{ChiSquared, ContinuousCDF};

/// Up to this many rows, every start sees them all. Beyond, there are more starts on fewer rows.
const FEW_ROWS: usize = 500;
const MAX_STEPS: usize = 30;
/// The share of a Gaussian that the final estimate is made from.
const KEPT: f64 = 0.975;

/// Some of the rows, and how many of those an estimate must cover.
struct Sample {
    rows: Blocks,
    covered: usize,
}

pub fn fit(rows: ArrayView2<f64>, rng: &mut Rng) -> Option<Gaussian> {
    let (count, width) = rows.dim();
    let share = ((count + width + 1).div_ceil(2) as f64 / count as f64).min(1.0);
    let mut sample = |size: usize| {
        let chosen = rows.select(Axis(0), &rng.choose_multiple(0..count, size.min(count)));
        let covered = (share * chosen.nrows() as f64 - 1e-9).ceil() as usize;
        Sample {
            rows: Blocks::new(chosen.view(), 0.0),
            covered,
        }
    };
    let (parts, size) = if count <= FEW_ROWS {
        (1, count)
    } else {
        (10, 300)
    };
    let parts: Vec<_> = (0..parts).map(|_| sample(size)).collect();
    let (merged, all) = (sample(1500), sample(count));

    let mut candidates = Vec::new();
    for part in parts {
        let starts = (0..30)
            .filter_map(|_| part.nearest((0..part.rows.count()).map(|_| rng.f64()).collect()));
        candidates.extend(part.best(starts.collect(), 2, 10));
    }
    let raw = all
        .best(merged.best(candidates, MAX_STEPS, 10), MAX_STEPS, 1)
        .pop()?;

    let chi_squared = ChiSquared::new(width as f64).ok()?;
    let limit = chi_squared.inverse_cdf(KEPT) * consistency(width, share)?;
    let kept: Vec<_> = all
        .distances(&raw)
        .iter()
        .map(|each| f64::from(*each < limit))
        .collect();
    let moments = Moments::of(&all.rows, &pack(&kept, 0.0));
    Gaussian::new(
        &moments.mean,
        moments.covariance * consistency(width, KEPT)?,
    )
}

/// What the covariance of a Gaussian's innermost `share` falls short by.
fn consistency(width: usize, share: f64) -> Option<f64> {
    let edge = ChiSquared::new(width as f64)
        .ok()?
        .inverse_cdf(share.min(1.0 - 1e-12));
    Some(share / ChiSquared::new(width as f64 + 2.0).ok()?.cdf(edge))
}

impl Sample {
    /// The `count` tightest estimates that the starts lead to.
    fn best(&self, starts: Vec<Gaussian>, steps: usize, count: usize) -> Vec<Gaussian> {
        let mut ends: Vec<_> = starts
            .iter()
            .filter_map(|start| self.concentrate(start, steps))
            .collect();
        ends.sort_by(|a, b| a.log_determinant.total_cmp(&b.log_determinant));
        ends.truncate(count);
        ends.dedup();
        ends
    }

    /// Refits on the rows nearest to the estimate, which never widens it.
    fn concentrate(&self, start: &Gaussian, steps: usize) -> Option<Gaussian> {
        let mut estimate = self.nearest(self.distances(start))?;
        for _ in 1..steps {
            match self.nearest(self.distances(&estimate)) {
                Some(next) if next.log_determinant < estimate.log_determinant - 1e-9 => {
                    estimate = next
                }
                _ => break,
            }
        }
        Some(estimate)
    }

    fn distances(&self, estimate: &Gaussian) -> Vec<f64> {
        let mut scratch = vec![Lanes::ZERO; self.rows.width()];
        let lanes: Vec<_> = self
            .rows
            .iter()
            .map(|block| estimate.distances(block, &mut scratch))
            .collect();
        unpack(&lanes)
            .iter()
            .take(self.rows.count())
            .copied()
            .collect()
    }

    /// The estimate from the rows with the least distances.
    fn nearest(&self, distances: Vec<f64>) -> Option<Gaussian> {
        // Distances are not negative, so their bits sort as they do, and faster.
        let mut bits: Vec<_> = distances.iter().map(|each| each.to_bits()).collect();
        let limit = *bits.select_nth_unstable(self.covered.checked_sub(1)?).1;
        let kept: Vec<_> = distances
            .iter()
            .map(|each| f64::from(each.to_bits() <= limit))
            .collect();
        let moments = Moments::of(&self.rows, &pack(&kept, 0.0));
        Gaussian::new(&moments.mean, moments.covariance)
    }
}
