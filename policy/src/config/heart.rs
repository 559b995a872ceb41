//! The `[heart]` table.

use super::values::between;
use serde::Deserialize;
use std::path::PathBuf;

/// The ECG sensor.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Heart {
    /// Its serial port. There is no default, since another port may be a document reader's.
    pub port: Option<PathBuf>,
    /// The samples that it sends each second. No more fit into 115,200 baud.
    #[serde(deserialize_with = "between::<_, 125, 1900>")]
    pub rate_hz: u32,
}

impl Default for Heart {
    fn default() -> Self {
        Self {
            port: None,
            rate_hz: 360,
        }
    }
}
