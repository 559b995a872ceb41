//! The `[rows]` table.

use super::values::{Check, duration, expecting, minutes};
use serde::{Deserialize, Deserializer};
use signals::rows::{Detectors, SAMPLE_EVERY};
use std::time::Duration;

const LONGEST_PERIOD: Duration = minutes(60);

/// The `rows` signal.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rows {
    /// What judges each row.
    pub detector: Detectors,
    /// The paper's Ts.
    #[serde(deserialize_with = "duration")]
    pub sample_every: Duration,
    /// The paper's T_RS.
    #[serde(deserialize_with = "duration")]
    pub estimate_every: Duration,
    /// The paper's A: the risk when every row is suspicious.
    #[serde(deserialize_with = "accuracy")]
    pub accuracy: f64,
}

impl Default for Rows {
    fn default() -> Self {
        Self {
            detector: Detectors::default(),
            sample_every: SAMPLE_EVERY,
            estimate_every: minutes(2),
            accuracy: 0.997,
        }
    }
}

impl Check for Rows {
    fn check(&self) -> Result<(), &'static str> {
        (self.sample_every..=LONGEST_PERIOD)
            .contains(&self.estimate_every)
            .then_some(())
            .ok_or("`estimate_every` must be at least `sample_every`, and at most an hour")
    }
}

fn accuracy<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let wanted = "a number above 0 and at most 1, such as 0.997";
    expecting(input, wanted, |x: f64| (x > 0.0 && x <= 1.0).then_some(x))
}
