//! How people type in general: a factor model of the cells' means, and nobody's own timings.

use super::sums::Sums;
use super::timing::CELLS;
use nalgebra::{SMatrix, SVector};
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

const MAGIC: &[u8] = b"riskauth typing population 1\n";

pub(super) const FACTORS: usize = 10;
/// The share of a quirk's variance that changes from day to day.
const DAILY_QUIRK: f64 = 0.3;

pub(super) type Vector = SVector<f64, FACTORS>;
pub(super) type Matrix = SMatrix<f64, FACTORS, FACTORS>;

/// The model that every template is judged against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Population {
    pub(super) cells: Vec<Cell>,
    /// The covariance of one person's factors from day to day. Among people it is the identity.
    pub(super) daily: [[f64; FACTORS]; FACTORS],
    /// From the model's log-likelihood ratio to evidence: a constant and a slope.
    pub(super) calibration: [f64; 2],
}

/// A timing is `mean + loadings · the typist's factors + their quirk in this cell + noise`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Cell {
    pub mean: f64,
    pub loadings: [f64; FACTORS],
    /// Variances.
    pub quirk: f64,
    pub noise: f64,
}

/// What is expected of a typist, whether that is anyone or someone known.
#[derive(Clone, Debug)]
pub(super) struct Typist {
    cells: Vec<Cell>,
    /// The inverse covariance of their factors.
    precision: Matrix,
    log_determinant: f64,
}

/// The factors that explain some typing.
pub(super) struct Explanation {
    pub factors: Vector,
    pub covariance: Matrix,
    /// Less a constant that is the same for all typists.
    pub log_likelihood: f64,
}

impl Population {
    /// The one that comes with riskauth.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Population> = LazyLock::new(|| {
            Population::from_bytes(include_bytes!("../../models/typing.bin")).unwrap_or_default()
        });
        &SHIPPED
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Writing numbers to memory cannot fail.
        postcard::serialize_with_flavor(self, MAGIC.to_vec()).unwrap_or_default()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let population = postcard::from_bytes::<Self>(bytes.strip_prefix(MAGIC)?).ok();
        population.filter(|population| population.cells.len() == CELLS)
    }

    pub(super) fn anyone(&self) -> Typist {
        Typist::new(self.cells.clone(), Matrix::identity())
    }

    /// Whoever typed this, on another day.
    pub(super) fn typist_of(&self, sums: &Sums) -> Typist {
        let known = self.anyone().explain(sums);
        let cell = |(cell, (count, mean)): (&Cell, _)| {
            let expected = cell.expected(&known.factors);
            let trust = cell.weight(count) * cell.quirk;
            Cell {
                mean: expected + trust * (mean - expected),
                quirk: cell.quirk * (1.0 - trust + DAILY_QUIRK),
                ..*cell
            }
        };
        let cells = self.cells.iter().zip(sums.means()).map(cell).collect();
        Typist::new(cells, known.covariance + Matrix::from(self.daily))
    }

    pub(super) fn evidence(&self, log_ratio: f64) -> f64 {
        let [constant, slope] = self.calibration;
        constant + slope * log_ratio
    }
}

impl Cell {
    pub fn expected(&self, factors: &Vector) -> f64 {
        self.mean + factors.dot(&Vector::from(self.loadings))
    }

    /// The inverse variance of the mean of `count` timings, given the factors.
    pub fn weight(&self, count: f64) -> f64 {
        count / (count * self.quirk + self.noise)
    }
}

impl Typist {
    fn new(cells: Vec<Cell>, covariance: Matrix) -> Self {
        let (precision, log_determinant) = invert(covariance);
        Self {
            cells,
            precision,
            log_determinant,
        }
    }

    /// Integrates the factors out, so that a stranger is as likely as the people who type like them.
    pub fn explain(&self, sums: &Sums) -> Explanation {
        let (mut precision, mut pull, mut misfit) = (self.precision, Vector::zeros(), 0.0);
        let cells = self.cells.iter().zip(sums.means());
        for (cell, (count, mean)) in cells.filter(|(_, (count, _))| *count > 0.0) {
            let (weight, residual) = (cell.weight(count), mean - cell.mean);
            let loadings = Vector::from(cell.loadings);
            precision.ger(weight, &loadings, &loadings, 1.0);
            pull += loadings * (weight * residual);
            misfit += weight * residual * residual - weight.ln();
        }
        let (covariance, log_determinant) = invert(precision);
        let factors = covariance * pull;
        misfit += log_determinant + self.log_determinant - factors.dot(&pull);
        Explanation {
            factors,
            covariance,
            log_likelihood: -misfit / 2.0,
        }
    }
}

/// A positive definite matrix's inverse, and the logarithm of its own determinant.
pub(super) fn invert(matrix: Matrix) -> (Matrix, f64) {
    let root = matrix.cholesky();
    root.map_or((Matrix::identity(), 0.0), |root| {
        (root.inverse(), root.ln_determinant())
    })
}
