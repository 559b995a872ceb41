//! One person's rows, and the estimator that is fitted to them.

use super::{Columns, Detectors, Estimator, Row};
use detectors::novelty::Error;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

/// What the `rows` signal has learnt of one person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template {
    /// Shuffled, so that they tell no story. A refit needs them.
    rows: Vec<Row>,
    detectors: Detectors,
    estimator: Option<Estimator>,
}

impl Template {
    /// Beyond this many rows, a random choice of them is kept.
    pub const MAX_ROWS: usize = 5000;
    /// With fewer, a device does not act on it.
    pub const ENOUGH_ROWS: usize = 60;

    /// How many rows it holds.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// What it was last fitted with.
    pub fn detectors(&self) -> &Detectors {
        &self.detectors
    }

    /// Adds rows, if there are any, and fits again. After an error it is as it was.
    pub fn learn(&mut self, new: &[Row], detectors: &Detectors) -> Result<(), Error> {
        let mut rows = [&self.rows, new].concat();
        Rng::with_seed(rows.len() as u64).shuffle(&mut rows);
        rows.truncate(Self::MAX_ROWS);
        let estimator = Estimator::fit(&detectors.defaults(), Columns::of(&rows), &rows, &rows)?;
        *self = Self {
            rows,
            detectors: detectors.clone(),
            estimator: Some(estimator),
        };
        Ok(())
    }

    /// The rows' [margins](Estimator::margins), by the columns that they share with the learnt ones.
    /// `None` if they share none.
    pub fn margins(&self, rows: &[Row]) -> Option<Vec<f64>> {
        let estimator = self.estimator.as_ref()?;
        let shared = estimator.columns.and(Columns::of(rows));
        let margins = match shared == estimator.columns {
            true => estimator.margins(rows),
            false => Estimator::fit(&self.detectors.defaults(), shared, &self.rows, &self.rows)
                .ok()?
                .margins(rows),
        };
        margins.ok().filter(|margins| !margins.is_empty())
    }
}
