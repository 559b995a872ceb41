//! The `[lock]` table.

use super::values::{duration, duration_or_never, expecting, minutes};
use serde::{Deserialize, Deserializer};
use std::time::Duration;

const MAX_HELP_LEN: usize = 200;

/// When the device locks as a matter of course, and how the lock looks.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lock {
    /// After this long without input.
    #[serde(deserialize_with = "duration_or_never")]
    pub idle: Option<Duration>,
    /// After this much use since the last password.
    #[serde(deserialize_with = "duration_or_never")]
    pub overall: Option<Duration>,
    /// Before suspend.
    pub on_suspend: bool,
    /// What a hold's screen adds.
    #[serde(deserialize_with = "help")]
    pub help: String,
    /// When the lock screen switches the display off.
    #[serde(deserialize_with = "duration")]
    pub blank_after: Duration,
    /// Degrees clockwise, in place of the panel's own orientation.
    #[serde(deserialize_with = "rotation")]
    pub rotation: Option<u16>,
}

impl Default for Lock {
    fn default() -> Self {
        Self {
            idle: Some(minutes(15)),
            overall: Some(minutes(12 * 60)),
            on_suspend: true,
            help: String::new(),
            blank_after: minutes(1),
            rotation: None,
        }
    }
}

fn help<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let wanted = format!("text of at most {MAX_HELP_LEN} characters, in quotes");
    expecting(input, &wanted, |text: String| {
        (text.chars().count() <= MAX_HELP_LEN).then_some(text)
    })
}

fn rotation<'de, D: Deserializer<'de>>(input: D) -> Result<Option<u16>, D::Error> {
    expecting(input, "0, 90, 180 or 270", |degrees: u16| {
        matches!(degrees, 0 | 90 | 180 | 270).then_some(Some(degrees))
    })
}
