//! Shipped sets of settings, which lie under those that the file gives.

use serde::Deserialize;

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
