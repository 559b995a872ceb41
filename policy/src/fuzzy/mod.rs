//! From four factors to a risk: a fuzzy system of 81 rules, or a network that has learnt it.

mod file;
mod model;
mod survey;
mod system;
#[cfg(test)]
mod tests;

pub use model::{Model, ModelError};
pub use survey::Survey;
pub use system::{Firing, System};

use serde::{Deserialize, Serialize};

/// What a request's risk is estimated from. Each runs from 0, the least risk, to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Factors {
    /// Duty hours, place and the session's live risk.
    pub context: f64,
    /// The resource's.
    pub sensitivity: f64,
    /// The action's.
    pub severity: f64,
    /// The user's challenges, holds and refusals.
    pub history: f64,
}

impl Factors {
    /// Their names, in the order of a rule.
    pub const NAMES: [&str; 4] = ["context", "sensitivity", "severity", "history"];

    /// Their values in that order. One that is not a number counts as the worst.
    pub fn values(self) -> [f64; 4] {
        let values = [self.context, self.sensitivity, self.severity, self.history];
        values.map(|value| {
            if value.is_nan() {
                1.0
            } else {
                value.clamp(0.0, 1.0)
            }
        })
    }
}

impl From<[f64; 4]> for Factors {
    fn from([context, sensitivity, severity, history]: [f64; 4]) -> Self {
        Self {
            context,
            sensitivity,
            severity,
            history,
        }
    }
}

/// How the rules make a risk.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Inference {
    /// Product conjunction and a weighted average. More risk in never gives less risk out.
    #[default]
    Monotone,
    /// The paper's: minimum conjunction, maximum aggregation and the centroid.
    Mamdani,
}

protocol::display_as_serialized!(Inference);

/// Whatever the configuration has chosen to estimate with.
#[derive(Clone, Debug, Default)]
pub struct Estimator {
    /// The sets and the rules.
    pub system: System,
    /// How they are applied.
    pub inference: Inference,
    /// If there is one, it takes their place.
    pub model: Option<Model>,
}

impl Estimator {
    /// The risk in [0, 1].
    pub fn risk(&self, factors: Factors) -> f64 {
        match &self.model {
            Some(model) => model.risk(factors),
            None => self.system.risk(factors, self.inference),
        }
    }
}
