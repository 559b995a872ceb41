//! Detectors: models of one class of rows, which say how strange another row is.

mod density;
mod distance;
mod ensemble;
mod forest;
mod gaussian;
mod kmeans;
mod leaves;
mod mcd;
mod mixture;
mod nearness;
mod neural;
mod settings;
mod svm;
mod tree;

pub use density::Kernel;
pub use distance::Metric;
pub use nearness::Pooling;
pub use settings::{Kind, Settings};

use crate::metrics::quantile;
use fastrand::Rng;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// The most rows that are fitted.
pub const MAX_ROWS: usize = distance::MAX_ROWS;
/// The most columns.
pub const MAX_COLUMNS: usize = 256;
/// No value is further from 0, so that no square overflows.
const MAX_VALUE: f64 = 1e30;
const VERSION: u8 = 1;

/// Why rows cannot be fitted or scored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// There are none, or too many.
    #[error("a detector takes 1 to {MAX_ROWS} rows of 1 to {MAX_COLUMNS} columns, not {0} of {1}")]
    Size(usize, usize),
    /// They have other columns than those that were fitted.
    #[error("the detector takes {0} columns, not {1}")]
    Width(usize, usize),
    /// One holds a NaN, an infinity or the like.
    #[error("a value is not a number between -{MAX_VALUE:e} and {MAX_VALUE:e}")]
    Value,
    /// The settings make no sense.
    #[error("{0}")]
    Settings(&'static str),
    /// The stored form is not this release's, or not whole.
    #[error("the saved detector is damaged, or of a later release")]
    Damaged,
}

/// A fitted detector of any kind.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Detector {
    width: usize,
    members: Vec<ensemble::Member>,
}

/// The order of the variants is part of the stored form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Model {
    Svm(svm::Svm),
    Lof(nearness::Lof),
    Knn(nearness::Knn),
    Svdd(neural::Svdd),
    Density(density::Density),
    Mixture(mixture::Mixture),
    Forest(forest::Forest),
    Mcd(gaussian::Gaussian),
    Autoencoder(neural::Autoencoder),
}

impl Detector {
    /// Fits one detector, or with several settings their ensemble. The same seed gives the same fit.
    pub fn fit(settings: &[Settings], rows: ArrayView2<f64>, seed: u64) -> Result<Self, Error> {
        let (count, width) = rows.dim();
        if !(1..=MAX_ROWS).contains(&count) || !(1..=MAX_COLUMNS).contains(&width) {
            return Err(Error::Size(count, width));
        }
        check_values(rows)?;
        // A copy in one layout, because the order of sums, and so their rounding, follows it.
        let rows = Array2::from_shape_vec((count, width), rows.iter().copied().collect());
        let rows = rows.map_err(|_| Error::Size(count, width))?;
        let members = ensemble::fit(settings, rows.view(), seed)?;
        Ok(Self { width, members })
    }

    /// How strange each row is. `docs/detectors.md` says in which unit.
    pub fn scores(&self, rows: ArrayView2<f64>) -> Result<Vec<f64>, Error> {
        if rows.ncols() != self.width {
            return Err(Error::Width(self.width, rows.ncols()));
        }
        check_values(rows)?;
        ensemble::scores(&self.members, rows.as_standard_layout().view()).ok_or(Error::Damaged)
    }

    /// A row that scores more than this is suspicious.
    pub fn threshold(&self) -> f64 {
        ensemble::threshold(&self.members)
    }

    /// Whether each row is suspicious.
    pub fn verdicts(&self, rows: ArrayView2<f64>) -> Result<Vec<bool>, Error> {
        let (scores, threshold) = (self.scores(rows)?, self.threshold());
        Ok(scores.into_iter().map(|score| score > threshold).collect())
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Writing to memory cannot fail.
        postcard::serialize_with_flavor(self, vec![VERSION]).unwrap_or_default()
    }

    /// Loads the stored form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let body = bytes.strip_prefix(&[VERSION]).ok_or(Error::Damaged)?;
        postcard::from_bytes_exact(body).map_err(|_| Error::Damaged)
    }
}

impl Model {
    /// The model and its threshold.
    fn fit(settings: &Settings, rows: ArrayView2<f64>, rng: &mut Rng) -> Option<(Self, f64)> {
        let cut =
            |mut scores: Vec<f64>, contamination: f64| quantile(&mut scores, 1.0 - contamination);
        let cut_at = |model: Self, contamination: f64| {
            let threshold = cut(model.scores(rows)?, contamination)?;
            Some((model, threshold))
        };
        match *settings {
            Settings::Ocsvm { nu, gamma } => {
                Some((Self::Svm(svm::Svm::fit(rows, nu, gamma)), svm::THRESHOLD))
            }
            Settings::Lof { neighbours, metric } => {
                let model = nearness::Lof::fit(rows, neighbours, metric);
                Some((Self::Lof(model), nearness::LOF_THRESHOLD))
            }
            Settings::Knn {
                neighbours,
                metric,
                pooling,
                contamination,
            } => {
                let (model, scores) = nearness::Knn::fit(rows, neighbours, metric, pooling);
                Some((Self::Knn(model), cut(scores, contamination)?))
            }
            Settings::DeepSvdd {
                hidden,
                contamination,
            } => cut_at(
                Self::Svdd(neural::Svdd::fit(rows, hidden, rng)?),
                contamination,
            ),
            Settings::Kde { kernel, bandwidth } => {
                let model = density::Density::fit(rows, kernel, bandwidth);
                let threshold = model.threshold();
                Some((Self::Density(model), threshold))
            }
            Settings::Bgmm {
                components,
                contamination,
            } => cut_at(
                Self::Mixture(mixture::Mixture::fit(rows, components, rng)?),
                contamination,
            ),
            Settings::IsolationForest {
                trees,
                contamination,
            } => cut_at(
                Self::Forest(forest::Forest::fit(rows, trees, rng)),
                contamination,
            ),
            Settings::Mcd { contamination } => {
                cut_at(Self::Mcd(mcd::fit(rows, rng)?), contamination)
            }
            Settings::Autoencoder {
                hidden,
                contamination,
            } => {
                let model = neural::Autoencoder::fit(rows, hidden, rng)?;
                cut_at(Self::Autoencoder(model), contamination)
            }
        }
    }

    fn scores(&self, rows: ArrayView2<f64>) -> Option<Vec<f64>> {
        match self {
            Self::Svm(model) => Some(model.scores(rows)),
            Self::Lof(model) => Some(model.scores(rows)),
            Self::Knn(model) => Some(model.scores(rows)),
            Self::Svdd(model) => model.scores(rows),
            Self::Density(model) => Some(model.scores(rows)),
            Self::Mixture(model) => Some(model.scores(rows)),
            Self::Forest(model) => Some(model.scores(rows)),
            Self::Mcd(model) => Some(model.scores(rows)),
            Self::Autoencoder(model) => model.scores(rows),
        }
    }
}

fn check_values(rows: ArrayView2<f64>) -> Result<(), Error> {
    let are_sound = rows.fold(true, |so_far, value| so_far & (value.abs() <= MAX_VALUE));
    are_sound.then_some(()).ok_or(Error::Value)
}
