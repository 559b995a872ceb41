//! What `riskctl status` shows. It crosses the bus as JSON.

use crate::{Level, Mode, Reason, Signal, Uid, display_as_serialized};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The whole device, as far as the caller may see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Status {
    /// Whether `riskctl setup` has run.
    pub enabled: bool,
    /// Why the configuration file is not the one in use.
    pub config_error: Option<String>,
    /// Settings of the system that open a way round the lock.
    pub unprotected: Vec<String>,
    /// The directory, if one is configured.
    pub directory: Option<DirectoryStatus>,
    /// Every sensor that riskd looks for.
    pub sensors: Vec<SensorStatus>,
    /// Whoever is logged in, challenged or held.
    pub users: Vec<UserStatus>,
}

/// The link to the directory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DirectoryStatus {
    /// Whether a server answers.
    pub online: bool,
    /// The server in use, or why none answers.
    pub detail: String,
}

/// Whether a user could log in with no directory server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum OfflineStatus {
    /// It is a local account.
    Always,
    /// For this much longer.
    Seconds(u64),
    /// No, for this reason.
    Never(String),
}

/// One sensor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SensorStatus {
    /// Such as `motion` or `recording`.
    pub name: String,
    /// Whether it gives readings.
    pub state: SensorState,
    /// The device, or why it gives none.
    pub detail: String,
}

impl fmt::Display for SensorStatus {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let colon = if self.detail.is_empty() { "" } else { ": " };
        write!(out, "{} is {}{colon}{}", self.name, self.state, self.detail)
    }
}

/// Whether a sensor gives readings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SensorState {
    /// Nobody is being watched.
    Asleep,
    /// It does.
    Working,
    /// It has not been found.
    Absent,
    /// It worked and then stopped.
    Lost,
}

/// The name under which all keyboards are one sensor.
pub const KEYBOARD: &str = "keyboard";
/// The name under which the link to the companion is a sensor.
pub const COMPANION: &str = "companion";

/// One user's standing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UserStatus {
    /// The canonical name.
    pub name: String,
    /// The user id.
    pub uid: Uid,
    /// Whether decisions about this user are acted on.
    pub mode: Mode,
    /// Whether they can lift someone else's hold.
    pub supervisor: bool,
    /// The level.
    pub level: Level,
    /// Why the level is not low.
    pub reason: Option<Reason>,
    /// Wrong passwords until a challenge becomes a hold.
    pub tries_left: Option<u32>,
    /// Seconds until a hold takes the password again.
    pub wait_s: Option<u64>,
    /// What the signals say, if this user has the active local session.
    pub watch: Option<WatchStatus>,
}

/// What the signals say about the user at the device.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WatchStatus {
    /// The risk in [0, 1]. For administrators only.
    pub risk: Option<f64>,
    /// The signal that adds most to the risk. For administrators only.
    pub moved_by: Option<Signal>,
    /// Readings and keys scored since this user came to the device.
    pub readings: u64,
    /// Each signal that is on for this user.
    pub signals: Vec<SignalStatus>,
}

/// One signal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignalStatus {
    /// Which.
    pub name: Signal,
    /// Whether it judges yet.
    pub state: SignalState,
    /// How much of what it needs it has learnt, in [0, 1].
    pub learnt: f64,
    /// The risk in [0, 1] by this signal alone. For administrators only.
    pub risk: Option<f64>,
    /// Its latest log-likelihood ratio that the owner is present. For administrators only.
    pub evidence: Option<f64>,
    /// What it lacks, while it is inactive.
    pub why_inactive: Option<String>,
}

/// Whether a signal judges yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignalState {
    /// Nothing feeds it.
    Inactive,
    /// It has seen too little of the owner.
    Learning,
    /// It does.
    Active,
}

display_as_serialized!(SensorState, SignalState);
