//! Kernel density estimates, under the Chebyshev distance and scaled as scikit-learn scales them.

use super::distance::Metric;
use super::tree::Tree;
use crate::lanes::{Lanes, decay, map_rows};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::ln_gamma;
use std::f64::consts::{PI, TAU};

/// The logarithm of the least sum of kernels that is normal: one Gaussian's at four bandwidths.
/// For a window, that is any row at all.
const LEAST_NORMAL: f64 = -8.0;

/// The bump that each row adds to the density.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Kernel {
    /// A bell.
    Gaussian,
    /// Parzen's window.
    Tophat,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Density {
    tree: Tree,
    kernel: Kernel,
    bandwidth: f64,
    /// The logarithm of what turns a sum of kernels into a density.
    divisor: f64,
}

impl Density {
    pub fn fit(rows: ArrayView2<f64>, kernel: Kernel, bandwidth: f64) -> Self {
        let half = rows.ncols() as f64 / 2.0;
        let volume = match kernel {
            Kernel::Gaussian => half * TAU.ln(),
            Kernel::Tophat => half * PI.ln() - ln_gamma(half + 1.0),
        };
        Self {
            tree: Tree::new(rows, Metric::Chebyshev),
            kernel,
            bandwidth,
            divisor: volume + 2.0 * half * bandwidth.ln() + (rows.nrows() as f64).ln(),
        }
    }

    pub fn threshold(&self) -> f64 {
        self.divisor - LEAST_NORMAL
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let (mut nearest, falloff) = (Vec::new(), 0.5 / self.bandwidth.powi(2));
        map_rows(rows, |probe| {
            let log_sum = match self.kernel {
                Kernel::Tophat => (self.tree.count_within(probe, self.bandwidth) as f64).ln(),
                Kernel::Gaussian => {
                    // Relative to the nearest row, or far from them all the sum would be 0.
                    self.tree.nearest(probe, 1, &mut nearest);
                    let least = nearest.first().map_or(0.0, |row| row.distance().powi(2));
                    let kernels = self.tree.rows.iter().map(|block| {
                        let distances = Metric::Chebyshev.between(block, probe);
                        decay(distances * distances - least, falloff)
                    });
                    kernels.sum::<Lanes>().reduce_add().max(1.0).ln() - least * falloff
                }
            };
            self.divisor - log_sum
        })
    }
}
