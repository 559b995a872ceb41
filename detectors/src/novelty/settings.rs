//! The detectors' names and hyperparameters.

use super::{Kernel, Metric, Pooling};
use serde::{Deserialize, Serialize};
use std::fmt;
use strum::{Display, EnumString, IntoStaticStr, VariantArray, VariantNames};

/// The contamination that the paper gives its novelty detectors: next to none.
const CLEAN: f64 = 0.00001;
/// And its outlier detectors.
const DIRTY: f64 = 0.1;

/// The eleven detectors. The order is part of stored profiles.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    IntoStaticStr,
    VariantArray,
    VariantNames,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Kind {
    /// One-class support vector machine.
    Ocsvm,
    /// Local outlier factor.
    Lof,
    /// Distance to the k-th nearest row.
    Knn,
    /// Deep support vector data description.
    DeepSvdd,
    /// Density under a Gaussian kernel.
    GaussianKde,
    /// Density under a Parzen window.
    ParzenKde,
    /// Variational Bayesian Gaussian mixture.
    Bgmm,
    /// Isolation forest.
    IsolationForest,
    /// Minimum covariance determinant.
    Mcd,
    /// Reconstruction error.
    Autoencoder,
    /// Median distance to the nearest rows.
    KnnOutlier,
}

/// A method and its hyperparameters, which mean what they do in scikit-learn and PyOD.
///
/// `contamination` is the share of the fitted rows that the threshold leaves suspicious.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "they are named as in the literature")]
pub enum Settings {
    Ocsvm {
        nu: f64,
        gamma: f64,
    },
    Lof {
        neighbours: usize,
        metric: Metric,
    },
    Knn {
        neighbours: usize,
        metric: Metric,
        pooling: Pooling,
        contamination: f64,
    },
    DeepSvdd {
        hidden: [usize; 2],
        contamination: f64,
    },
    Kde {
        kernel: Kernel,
        bandwidth: f64,
    },
    Bgmm {
        components: usize,
        contamination: f64,
    },
    IsolationForest {
        trees: usize,
        contamination: f64,
    },
    Mcd {
        contamination: f64,
    },
    /// `hidden` is the encoder, which the decoder mirrors.
    Autoencoder {
        hidden: [usize; 2],
        contamination: f64,
    },
}

impl Kind {
    /// All of them, in the order of the paper's tables.
    pub const ALL: &[Self] = <Self as VariantArray>::VARIANTS;
    /// Their names.
    pub const NAMES: &[&str] = <Self as VariantNames>::VARIANTS;

    /// Whether it expects some of the rows that it is fitted on to be abnormal.
    pub fn expects_outliers(self) -> bool {
        self >= Self::IsolationForest
    }

    /// The paper's Table 1.
    pub fn defaults(self) -> Settings {
        self.tuned(Step::Same, Step::Same)
    }

    /// What a search of hyperparameters tries, the defaults first.
    pub fn grid(self) -> Vec<Settings> {
        let (steps, mut grid) = ([Step::Same, Step::Less, Step::More], Vec::new());
        for settings in steps.iter().flat_map(|a| steps.map(|b| self.tuned(*a, b))) {
            if !grid.contains(&settings) {
                grid.push(settings);
            }
        }
        grid
    }

    /// The middle values are the defaults.
    fn tuned(self, first: Step, second: Step) -> Settings {
        let contamination = match self.expects_outliers() {
            true => second.of(0.05, DIRTY, 0.15),
            false => second.of(0.001, CLEAN, 0.01),
        };
        let metric = second.of(Metric::Manhattan, Metric::Chebyshev, Metric::Chebyshev);
        match self {
            Self::Ocsvm => Settings::Ocsvm {
                nu: second.of(0.001, 0.01, 0.05),
                gamma: first.of(0.01, 0.07, 1.0),
            },
            Self::Lof => Settings::Lof {
                neighbours: first.of(10, 20, 40),
                metric,
            },
            Self::Knn => Settings::Knn {
                neighbours: first.of(2, 5, 10),
                metric: Metric::Chebyshev,
                pooling: Pooling::Largest,
                contamination,
            },
            Self::DeepSvdd => Settings::DeepSvdd {
                hidden: first.of([8, 4], [8, 4], [16, 8]),
                contamination,
            },
            Self::GaussianKde => Settings::Kde {
                kernel: Kernel::Gaussian,
                bandwidth: first.of(0.03, 0.1, 0.2),
            },
            Self::ParzenKde => Settings::Kde {
                kernel: Kernel::Tophat,
                bandwidth: first.of(0.1, 0.4, 0.6),
            },
            Self::Bgmm => Settings::Bgmm {
                components: first.of(1, 4, 8),
                contamination,
            },
            Self::IsolationForest => Settings::IsolationForest {
                trees: first.of(30, 90, 150),
                contamination,
            },
            Self::Mcd => Settings::Mcd { contamination },
            Self::Autoencoder => Settings::Autoencoder {
                hidden: first.of([8, 2], [16, 8], [16, 8]),
                contamination,
            },
            Self::KnnOutlier => Settings::Knn {
                neighbours: first.of(10, 20, 40),
                metric: Metric::Manhattan,
                pooling: Pooling::Median,
                contamination,
            },
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Less,
    Same,
    More,
}

impl Step {
    fn of<T>(self, less: T, same: T, more: T) -> T {
        match self {
            Self::Less => less,
            Self::Same => same,
            Self::More => more,
        }
    }
}

impl Settings {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let counts_are_sound = match *self {
            Self::Lof {
                neighbours: count, ..
            }
            | Self::Knn {
                neighbours: count, ..
            }
            | Self::Bgmm {
                components: count, ..
            }
            | Self::IsolationForest { trees: count, .. } => (1..=1000).contains(&count),
            Self::DeepSvdd { hidden, .. } | Self::Autoencoder { hidden, .. } => {
                hidden.iter().all(|units| (1..=1000).contains(units))
            }
            Self::Ocsvm { .. } | Self::Kde { .. } | Self::Mcd { .. } => true,
        };
        let is_scale = |scale: f64| (1e-9..=1e6).contains(&scale);
        match *self {
            _ if !counts_are_sound => {
                Err("neighbours, components, trees and units run from 1 to 1000")
            }
            Self::Ocsvm { nu, .. } if !(nu > 0.0 && nu <= 1.0) => {
                Err("nu is above 0 and at most 1")
            }
            Self::Ocsvm { gamma: scale, .. }
            | Self::Kde {
                bandwidth: scale, ..
            } if !is_scale(scale) => Err("gamma and bandwidth run from 1e-9 to 1e6"),
            _ if self
                .contamination()
                .is_some_and(|share| !(0.0..=0.5).contains(&share)) =>
            {
                Err("contamination runs from 0 to 0.5")
            }
            _ => Ok(()),
        }
    }

    fn contamination(&self) -> Option<f64> {
        match *self {
            Self::Ocsvm { .. } | Self::Lof { .. } | Self::Kde { .. } => None,
            Self::Knn { contamination, .. }
            | Self::DeepSvdd { contamination, .. }
            | Self::Bgmm { contamination, .. }
            | Self::IsolationForest { contamination, .. }
            | Self::Mcd { contamination }
            | Self::Autoencoder { contamination, .. } => Some(contamination),
        }
    }
}

/// The hyperparameters that a search varies.
impl fmt::Display for Settings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = match *self {
            Self::Ocsvm { nu, gamma } => Some(format!("nu {nu}, gamma {gamma}")),
            Self::Lof { neighbours, metric }
            | Self::Knn {
                neighbours, metric, ..
            } => Some(format!("{neighbours} neighbours, {metric:?}")),
            Self::DeepSvdd { hidden, .. } | Self::Autoencoder { hidden, .. } => {
                Some(format!("units {hidden:?}"))
            }
            Self::Kde { bandwidth, .. } => Some(format!("bandwidth {bandwidth}")),
            Self::Bgmm { components, .. } => Some(format!("components {components}")),
            Self::IsolationForest { trees, .. } => Some(format!("{trees} trees")),
            Self::Mcd { .. } => None,
        };
        let contamination = self
            .contamination()
            .map(|share| format!("contamination {share}"));
        out.write_str(
            &own.into_iter()
                .chain(contamination)
                .collect::<Vec<_>>()
                .join(", "),
        )
    }
}
