//! A mean and a covariance, and distances by them.

use crate::lanes::{Blocks, Lanes, map_blocks};
use nalgebra::{DMatrix, DVector};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

/// The weighted mean and covariance of some rows.
pub struct Moments {
    pub weight: f64,
    pub mean: DVector<f64>,
    pub covariance: DMatrix<f64>,
}

impl Moments {
    /// The total weight and the mean. `weights` has a value for each row, and 0 for the padding.
    pub fn mean(rows: &Blocks, weights: &[Lanes]) -> (f64, DVector<f64>) {
        let weight = weights
            .iter()
            .copied()
            .sum::<Lanes>()
            .reduce_add()
            .max(f64::EPSILON);
        let mut sums = vec![Lanes::ZERO; rows.width()];
        for (block, weights) in rows.iter().zip(weights) {
            for (sum, values) in sums.iter_mut().zip(block) {
                *sum = values.mul_add(*weights, *sum);
            }
        }
        let means = sums.iter().map(|sum| sum.reduce_add() / weight);
        (weight, DVector::from_iterator(rows.width(), means))
    }

    pub fn of(rows: &Blocks, weights: &[Lanes]) -> Self {
        let (width, (weight, mean)) = (rows.width(), Self::mean(rows, weights));
        let mut centred = vec![Lanes::ZERO; width];
        let mut products = vec![Lanes::ZERO; width * (width + 1) / 2];
        for (block, weights) in rows.iter().zip(weights) {
            centre(block, mean.as_slice(), &mut centred);
            let mut rest = products.as_mut_slice();
            for (count, a) in (1..).zip(&centred) {
                let weighted = *a * *weights;
                for (product, b) in rest
                    .split_off_mut(..count)
                    .unwrap_or_default()
                    .iter_mut()
                    .zip(&centred)
                {
                    *product = weighted.mul_add(*b, *product);
                }
            }
        }
        let covariance = DMatrix::from_fn(width, width, |a, b| {
            let product = products.get(a.max(b) * (a.max(b) + 1) / 2 + a.min(b));
            product.map_or(0.0, |product| product.reduce_add() / weight)
        });
        Self {
            weight,
            mean,
            covariance,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gaussian {
    mean: Vec<f64>,
    /// The inverse of the covariance's Cholesky factor: its lower triangle, row by row.
    sphering: Vec<f64>,
    pub log_determinant: f64,
}

impl Gaussian {
    /// A trace of variance is added, so that a constant or a repeated column does no harm.
    pub fn new(mean: &DVector<f64>, mut covariance: DMatrix<f64>) -> Option<Self> {
        let floor = covariance.diagonal().zip_map(mean, |variance, mean| {
            variance * (1.0 + 1e-10) + 1e-18 * (1.0 + mean * mean)
        });
        covariance.set_diagonal(&floor);
        let factor = covariance.cholesky()?.unpack();
        let inverse = factor.solve_lower_triangular(&DMatrix::identity(mean.len(), mean.len()))?;
        let rows = inverse.row_iter().zip(1..);
        Some(Self {
            mean: mean.as_slice().into(),
            sphering: rows
                .flat_map(|(row, count)| row.into_iter().take(count).copied())
                .collect(),
            log_determinant: 2.0 * factor.diagonal().map(f64::ln).sum(),
        })
    }

    /// Squared Mahalanobis distances. `scratch` is as wide as the block.
    pub fn distances(&self, block: &[Lanes], scratch: &mut [Lanes]) -> Lanes {
        centre(block, &self.mean, scratch);
        let (mut rest, mut sum) = (self.sphering.as_slice(), Lanes::ZERO);
        for count in 1..=scratch.len() {
            let row = rest
                .split_off(..count)
                .unwrap_or_default()
                .iter()
                .zip(&*scratch);
            let along = row.fold(Lanes::ZERO, |sum, (factor, value)| {
                value.mul_add(Lanes::splat(*factor), sum)
            });
            sum = along.mul_add(along, sum);
        }
        sum
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut scratch = vec![Lanes::ZERO; rows.ncols()];
        map_blocks(rows, |block| self.distances(block, &mut scratch))
    }
}

fn centre(block: &[Lanes], mean: &[f64], centred: &mut [Lanes]) {
    for ((centred, values), mean) in centred.iter_mut().zip(block).zip(mean) {
        *centred = *values - *mean;
    }
}
