//! The lock screen's messages.
//!
//! riskd describes the [`Screen`]. The warden, which is root, runs PAM and opens the lock.
//! `risklock` only draws and reads input: it gets [`Update`]s from the warden and sends back
//! [`Intent`]s, as [frames](crate::frame) on the socket that is its standard input.

use crate::{Reason, Secret, Signal};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// How `risklock` exits when it finds nothing to draw on, so that it is run again with `--text`.
pub const NO_GRAPHICS: u8 = 3;

/// The Sense HAT's joystick, whose press is Enter.
pub const JOYSTICK: &str = "Raspberry Pi Sense HAT Joystick";

/// What the lock screen shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    /// Whose session it covers.
    pub user: String,
    /// Their full name, which may be empty.
    pub real_name: String,
    /// Why it does.
    pub cause: Cause,
    /// Whether the directory is away, for a user who comes from it.
    pub offline: bool,
    /// Whether any group can lift a hold.
    pub has_supervisors: bool,
    /// Whether a heartbeat can help to end this hold.
    #[serde(default)]
    pub takes_heartbeat: bool,
    /// The site's help text, which may be empty.
    pub help: String,
    /// Degrees clockwise: 0, 90, 180 or 270. `None` follows the panel.
    pub rotation: Option<u16>,
    /// How long without input before the display is switched off.
    pub blank_after: Duration,
}

/// Why the screen is up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// The password is needed.
    Challenge {
        /// Why.
        reason: Reason,
        /// Whether a wrong password has been given.
        failed: bool,
        /// Wrong passwords until a hold.
        tries_left: u32,
    },
    /// Not even the password helps.
    Hold {
        /// Why.
        reason: Reason,
        /// When the wait ends, on `CLOCK_BOOTTIME`.
        until: Duration,
    },
    /// The user has not been told yet that these signals are measured. It needs no password.
    Notice(Vec<Signal>),
}

/// From the warden to `risklock`. The first is always a `Screen`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Update {
    /// Show this.
    Screen(Screen),
    /// Whether riskd is away. Then only [`Intent::Unlock`] works, even at a hold: for the owner
    /// of a local account, or for a local administrator.
    Unattended(bool),
    /// PAM or riskd has something to say.
    Message(String),
    /// PAM has a further question, which needs an [`Intent::Answer`] or an [`Intent::Cancel`].
    Prompt {
        /// Such as "New password: ".
        text: String,
        /// Whether the answer is hidden.
        secret: bool,
    },
    /// The last intent is over. If it opened the lock, `risklock` is about to be ended.
    Finished {
        /// Whether it did what was asked.
        succeeded: bool,
    },
}

/// From `risklock` to the warden. Each but `Answer` and `Cancel` ends in [`Update::Finished`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Intent {
    /// Open the session.
    Unlock {
        /// The owner or, while riskd is away, an administrator.
        user: String,
        /// What was typed.
        password: Secret,
        /// How it was typed.
        rhythm: Vec<Stroke>,
    },
    /// The answer to a prompt.
    Answer(Secret),
    /// There will be none.
    Cancel,
    /// Leave the session locked, and show the login screen.
    SwitchUser,
    /// Log the owner out, which closes their programs.
    EndShift(Secret),
    /// Lift the hold.
    Release {
        /// Who does.
        supervisor: String,
        /// Their own password.
        password: Secret,
    },
    /// End the hold with the password and a heartbeat, and open the session.
    Heartbeat {
        /// What was typed.
        password: Secret,
        /// How it was typed.
        rhythm: Vec<Stroke>,
    },
    /// The notice has been read.
    Acknowledge,
}

/// One press of a key while a password was typed. It does not name the key.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stroke {
    /// Milliseconds from the entry's first press, by the kernel's timestamps.
    pub down_ms: u32,
    /// The same for the release.
    pub up_ms: u32,
    /// What the key did.
    pub effect: Effect,
    /// `None` for a physical key.
    pub touch: Option<Touch>,
    /// A physical key's [`keyboard_model`].
    #[serde(default)]
    pub keyboard: u32,
}

/// Tells models of keyboard apart, by their USB or Bluetooth ids.
pub fn keyboard_model(vendor: u16, product: u16) -> u32 {
    u32::from(vendor) << 16 | u32::from(product)
}

impl Stroke {
    /// How many of an entry's strokes are kept.
    pub const MAX_PER_ENTRY: usize = 64;
}

/// What a key did to the entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// It added a character.
    Typed,
    /// It removed one or more.
    Erased,
    /// Shift, a change of page, or Enter.
    Other,
}

/// A finger on the on-screen keyboard. Each figure is in thousandths of its range.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Touch {
    /// From the keyboard's left edge.
    pub x: u16,
    /// From its top edge.
    pub y: u16,
    /// The contact's size, where the panel gives it.
    pub size: Option<u16>,
    /// Its pressure, where the panel gives it.
    pub pressure: Option<u16>,
}

/// The first-login notice, a sentence an item.
pub fn notice(signals: &[Signal]) -> Vec<String> {
    let mut measured: Vec<_> = signals.iter().map(|signal| signal.measures()).collect();
    let last = measured.pop().unwrap_or_default();
    let and = if measured.is_empty() { "" } else { " and " };
    vec![
        format!(
            "While you are logged in, this device measures {}{and}{last} to check that it is still you.",
            measured.join(", ")
        ),
        "If it seems to be someone else, it locks and asks for your password.".into(),
        "It keeps a profile of you on this device, not the readings themselves.".into(),
        "The profile expires when unused, and an administrator can erase it.".into(),
    ]
}
