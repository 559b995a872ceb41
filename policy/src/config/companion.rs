//! The `[companion]` table.

use super::values::duration;
use serde::Deserialize;
use std::time::Duration;

/// The `companion` signal. Which device that is, `riskctl companion pair` settles.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Companion {
    /// How long it may be silent before that is a challenge.
    #[serde(deserialize_with = "duration")]
    pub grace: Duration,
}

impl Default for Companion {
    fn default() -> Self {
        Self {
            grace: Duration::from_secs(30),
        }
    }
}
