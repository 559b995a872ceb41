//! Shipped sets of settings, which lie under those that the file gives.

use serde::Deserialize;
use toml::{Table, Value};

/// A shipped set of settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The main paper's mechanism.
    Paper,
}

impl Preset {
    pub(super) fn text(self) -> &'static str {
        match self {
            Self::Paper => include_str!("../../presets/paper.toml"),
        }
    }
}

/// Lays `upper` over `lower`. Tables merge, and any other value replaces.
pub fn overlay(lower: &mut Table, upper: Table) {
    for (key, value) in upper {
        match (lower.get_mut(&key), value) {
            (Some(Value::Table(lower)), Value::Table(upper)) => overlay(lower, upper),
            (_, value) => drop(lower.insert(key, value)),
        }
    }
}
