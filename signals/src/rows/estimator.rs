//! Min-max scaling, a detector's verdict on each row, and the risk that they make.

use super::{Columns, Row};
use detectors::novelty::{Detector, Error, Kind, Settings};
use detectors::scaling::Scaling;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

const SEED: u64 = 1;

/// One detector, or the ensemble of several. It is written `bgmm`, or `bgmm+lof+ocsvm`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Detectors(Vec<Kind>);

/// A name that is no detector's.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0:?} is no detector; write one of {names}, or several joined by +", names = Kind::NAMES.join(", "))]
pub struct UnknownDetector(String);

impl Detectors {
    /// In the order of the paper's tables.
    pub fn kinds(&self) -> &[Kind] {
        &self.0
    }

    /// The paper's hyperparameters for each.
    pub fn defaults(&self) -> Vec<Settings> {
        self.0.iter().map(|kind| kind.defaults()).collect()
    }
}

/// The paper's best.
impl Default for Detectors {
    fn default() -> Self {
        Kind::Bgmm.into()
    }
}

impl From<Kind> for Detectors {
    fn from(kind: Kind) -> Self {
        Self(vec![kind])
    }
}

impl FromStr for Detectors {
    type Err = UnknownDetector;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let kind = |name: &str| {
            name.trim()
                .parse()
                .map_err(|_| UnknownDetector(name.into()))
        };
        let mut kinds = text
            .split(['+', ','])
            .map(kind)
            .collect::<Result<Vec<Kind>, _>>()?;
        kinds.sort();
        kinds.dedup();
        Ok(Self(kinds))
    }
}

impl TryFrom<String> for Detectors {
    type Error = UnknownDetector;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Detectors> for String {
    fn from(detectors: Detectors) -> Self {
        let names: Vec<&str> = detectors.0.iter().map(Into::into).collect();
        names.join("+")
    }
}

impl fmt::Display for Detectors {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&String::from(self.clone()))
    }
}

/// A detector that is fitted to scaled rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimator {
    /// The columns that it judges by.
    pub columns: Columns,
    scaling: Scaling,
    detector: Detector,
}

impl Estimator {
    /// Fits the rows, scaled by the range of `range`. On a device that is the same rows.
    pub fn fit(
        settings: &[Settings],
        columns: Columns,
        rows: &[Row],
        range: &[Row],
    ) -> Result<Self, Error> {
        let scaling = Scaling::min_max(columns.table(range).view());
        let detector = Detector::fit(
            settings,
            scaling.apply(columns.table(rows).view()).view(),
            SEED,
        )?;
        Ok(Self {
            columns,
            scaling,
            detector,
        })
    }

    /// How far inside the threshold each row is. A suspicious row's margin is negative.
    ///
    /// Rows that lack a column are left out.
    pub fn margins(&self, rows: &[Row]) -> Result<Vec<f64>, Error> {
        let scores = self
            .detector
            .scores(self.scaling.apply(self.columns.table(rows).view()).view())?;
        let threshold = self.detector.threshold();
        // A Parzen window's density can be 0, and its score infinite.
        Ok(scores
            .into_iter()
            .map(|score| (threshold - score).max(-1e15))
            .collect())
    }
}

/// The paper's equation 2: the share of suspicious rows, times the detector's accuracy.
pub fn risk(margins: &[f64], accuracy: f64) -> f64 {
    let suspicious = margins.iter().filter(|margin| **margin < 0.0).count();
    accuracy * suspicious as f64 / margins.len().max(1) as f64
}
