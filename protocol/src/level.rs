//! The words that every part of riskauth uses for a user's standing.

use serde::{Deserialize, Serialize};

/// How far a user is trusted now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Nothing is asked.
    #[default]
    Low,
    /// A challenge: the device is locked until the password is given on it.
    Medium,
    /// A hold: even the right password is refused.
    High,
}

/// Whether decisions are acted on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Challenge and hold.
    #[default]
    Enforce,
    /// Score and log only.
    Report,
}

/// A source of evidence about who holds the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Signal {
    /// How the device moves.
    Motion,
    /// Sudden changes of pressure and humidity.
    Surroundings,
    /// The rhythm in which the password is typed.
    Password,
    /// The rhythm of all other typing.
    Typing,
    /// Single rows of orientation and weather, as the main paper judges them.
    Rows,
    /// Whether the device moves with its companion.
    Companion,
}

/// Why a level changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The motion signal points to someone else.
    Motion,
    /// The rhythm of the typing points to someone else.
    Typing,
    /// The rows signal points to someone else.
    Rows,
    /// The device does not move with its companion.
    Parted,
    /// The companion has fallen silent.
    CompanionLost,
    /// The device was torn away, and carried off at a run.
    Snatch,
    /// Several signals point to someone else.
    SignalsAgree,
    /// A working sensor vanished.
    SensorLost,
    /// Long use brought neither evidence for the owner nor a password.
    Unconfirmed,
    /// The user or an administrator asked for the lock.
    Requested,
    /// Nobody has touched the device for a while.
    Idle,
    /// The device was suspended.
    Suspend,
    /// The last password is older than the overall limit.
    TimeLimit,
    /// Someone else went to log in.
    SwitchedUser,
    /// The directory disabled or deleted the account.
    Revoked,
    /// The directory rejected a password that had been accepted from the cache.
    PasswordRejected,
    /// Too many wrong passwords at a challenge.
    WrongPasswords,
    /// A hold's wait ran out.
    WaitOver,
    /// Root or a supervisor lifted a hold.
    Released,
    /// The password was given on the device.
    Password,
}

impl Signal {
    /// Every signal, in the order that `status` lists them.
    pub const ALL: [Self; 6] = [
        Self::Motion,
        Self::Surroundings,
        Self::Password,
        Self::Typing,
        Self::Rows,
        Self::Companion,
    ];
    /// Those that are on unless the configuration says otherwise. A companion must be paired too.
    pub const DEFAULT: [Self; 5] = [
        Self::Motion,
        Self::Surroundings,
        Self::Password,
        Self::Typing,
        Self::Companion,
    ];

    /// The reason given when it alone raises the level.
    pub fn reason(self) -> Reason {
        match self {
            Self::Motion | Self::Surroundings => Reason::Motion,
            Self::Password | Self::Typing => Reason::Typing,
            Self::Rows => Reason::Rows,
            Self::Companion => Reason::Parted,
        }
    }

    /// What it measures, as its user is told.
    pub fn measures(self) -> &'static str {
        match self {
            Self::Motion => "how you move",
            Self::Surroundings => "sudden changes in the air",
            Self::Password => "the rhythm of your password",
            Self::Typing => "the rhythm of your typing",
            Self::Companion => "whether it stays with its companion device",
            Self::Rows => "how the device is tilted, and the air around it",
        }
    }
}

impl Reason {
    /// Whether it comes in the ordinary course of a day, and casts no doubt on anyone.
    pub fn is_routine(self) -> bool {
        matches!(
            self,
            Self::Idle | Self::Suspend | Self::TimeLimit | Self::SwitchedUser
        )
    }

    /// Whether it came of the signals, or of their silence.
    pub fn is_from_signals(self) -> bool {
        matches!(
            self,
            Self::Motion
                | Self::Typing
                | Self::Rows
                | Self::Parted
                | Self::CompanionLost
                | Self::Snatch
                | Self::SignalsAgree
                | Self::SensorLost
                | Self::Unconfirmed
        )
    }

    /// The reason as a person is told it.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Motion => "the device is not moving as it does with its owner",
            Self::Typing => "the typing is not like its owner's",
            Self::Rows => "the device is not held as its owner holds it, or not in the same air",
            Self::Parted => "the device seems to have left its companion",
            Self::CompanionLost => "the companion device has stopped answering",
            Self::Snatch => "the device seems to have been snatched",
            Self::SignalsAgree => "several signs point to someone else",
            Self::SensorLost => "a sensor stopped working",
            Self::Unconfirmed => "it has been a while since the last password",
            Self::Requested => "the device was locked on request",
            Self::Idle => "the device was left idle",
            Self::Suspend => "the device was asleep",
            Self::TimeLimit => "the session has reached its time limit",
            Self::SwitchedUser => "someone else went to log in",
            Self::Revoked => "the directory no longer allows this account",
            Self::PasswordRejected => "the directory no longer accepts the last password",
            Self::WrongPasswords => "too many wrong passwords",
            Self::WaitOver => "the wait is over",
            Self::Released => "the hold was lifted",
            Self::Password => "the password was given",
        }
    }
}

/// Displays a value under its serialised name, so that text and JSON cannot drift apart.
#[macro_export]
macro_rules! display_as_serialized {
    ($($name:ty),+) => {$(
        impl ::std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                ::serde::Serialize::serialize(self, formatter)
            }
        }
    )+};
}

display_as_serialized!(Level, Mode, Signal, Reason);
