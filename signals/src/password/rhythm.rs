//! PLACEHOLDER

use crate::keys::Keystroke;
use serde::{Deserialize, Serialize};

/// How one person types one password on one keyboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rhythm(Vec<f64>);

impl Rhythm {
    /// The log-likelihood ratio that the owner typed this entry.
    pub fn evidence(&self, entry: &[Keystroke]) -> f64 {
        self.0
            .last()
            .filter(|_| self.0.len() >= 3)
            .map_or(0.0, |own| 5.0 - 30.0 * (hold(entry) - own).abs())
    }

    /// Learns an entry.
    pub fn learn(&mut self, entry: &[Keystroke]) {
        self.0.push(hold(entry));
    }

    /// How many entries it has learnt.
    pub fn entries(&self) -> usize {
        self.0.len()
    }
}

fn hold(entry: &[Keystroke]) -> f64 {
    (entry
        .iter()
        .map(|each| each.up_ms - each.down_ms)
        .sum::<f64>()
        / entry.len() as f64)
        .ln()
}
