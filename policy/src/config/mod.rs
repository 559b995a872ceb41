//! `riskauth.toml`. Every setting has a default, so an empty file works.

mod access;
mod companion;
mod directory;
mod heart;
mod layers;
mod lock;
mod preset;
mod rows;
#[cfg(test)]
mod tests;
mod values;

pub use access::{Access, Bands, Network, Resource};
pub use companion::Companion;
pub use directory::{Directory, Offline, ServerUri};

pub use heart::Heart;
pub use layers::{Layers, Mistake};
pub use lock::Lock;
pub use preset::Preset;
pub use rows::Rows;

use crate::WatchSettings;
use crate::request::Shift;
use protocol::{Mode, Signal};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;
use values::{between, duration, fraction, minutes, speed};

/// The whole configuration, checked.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// Shipped settings, in place of the defaults.
    pub preset: Option<Preset>,
    /// Whether decisions are acted on.
    pub mode: Mode,
    /// The signals that are measured.
    pub signals: Vec<Signal>,
    /// Groups whose members can lift someone else's hold.
    pub supervisors: Vec<String>,
    /// Where risk becomes a challenge or a hold.
    #[serde(deserialize_with = "values::checked")]
    pub risk: Risk,
    /// Challenges.
    pub challenge: Challenge,
    /// Holds.
    #[serde(deserialize_with = "values::checked")]
    pub hold: Hold,
    /// The lock screen.
    pub lock: Lock,
    /// Profiles.
    pub learning: Learning,
    /// The `rows` signal.
    #[serde(deserialize_with = "values::checked")]
    pub rows: Rows,
    /// Where readings come from.
    pub sensors: Sensors,
    /// The `companion` signal.
    pub companion: Companion,
    /// The ECG sensor.
    pub heart: Heart,
    /// The audit files.
    pub audit: Audit,
    /// Exceptions by group.
    pub groups: BTreeMap<String, Exception>,
    /// Exceptions by user.
    pub users: BTreeMap<String, Exception>,
    /// The rules for each request, if there are any.
    pub access: Option<Access>,
    /// The directory, if there is one.
    pub directory: Option<Directory>,
}

/// Where risk becomes a challenge or a hold.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Risk {
    /// The risk that brings a challenge.
    #[serde(deserialize_with = "fraction")]
    pub medium: f64,
    /// The risk that each agreeing signal must reach for a hold.
    #[serde(deserialize_with = "fraction")]
    pub high: f64,
    /// How many signals must agree.
    #[serde(deserialize_with = "between::<_, 1, 10>")]
    pub signals_to_hold: u32,
}

/// Challenges.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Challenge {
    /// Wrong passwords that turn a challenge into a hold.
    #[serde(deserialize_with = "between::<_, 1, 100>")]
    pub tries: u32,
    /// Use without evidence for the owner or a password that brings a challenge.
    #[serde(deserialize_with = "duration")]
    pub unconfirmed_after: Duration,
}

/// Holds.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Hold {
    /// The first hold's wait.
    #[serde(deserialize_with = "duration")]
    pub wait: Duration,
    /// Where doubling stops.
    #[serde(deserialize_with = "duration")]
    pub longest_wait: Duration,
}

/// Profiles.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Learning {
    /// How long readings teach after a verified password.
    #[serde(deserialize_with = "duration")]
    pub after_password: Duration,
    /// How long an unused profile is kept.
    #[serde(deserialize_with = "duration")]
    pub expire_after: Duration,
    /// A motion model from `riskctl fit`, in place of the shipped one.
    pub population: Option<PathBuf>,
}

/// Where readings come from.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Sensors {
    /// The Sense HAT's bus.
    pub i2c_bus: PathBuf,
    /// A recording to play in place of the Sense HAT.
    pub recording: Option<PathBuf>,
    /// How many times faster than real time it plays.
    #[serde(deserialize_with = "speed")]
    pub speed: f64,
}

/// The audit files.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Audit {
    /// The most that they take on disk.
    #[serde(deserialize_with = "between::<_, 1, 4096>")]
    pub max_megabytes: u32,
    /// How long a record is kept.
    #[serde(deserialize_with = "duration")]
    pub keep: Duration,
}

/// What differs for one user or group.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Exception {
    mode: Option<Mode>,
    signals: Option<Vec<Signal>>,
    pub(crate) duty: Option<Vec<Shift>>,
    pub(crate) networks: Option<Vec<String>>,
}

/// A mistake in the file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {remedy}")]
pub struct Error {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong, and what would be right.
    pub remedy: String,
}

impl Error {
    pub(crate) fn at(text: &str, offset: usize, remedy: String) -> Self {
        let newlines = text.bytes().take(offset).filter(|&byte| byte == b'\n');
        Self {
            line: newlines.count() + 1,
            remedy,
        }
    }

    pub(crate) fn of_toml(text: &str, error: &toml::de::Error) -> Self {
        Self::at(
            text,
            error.span().map_or(0, |span| span.start),
            error.message().into(),
        )
    }
}

impl Config {
    /// The most bytes, in one file or in all together.
    pub const MAX_LEN: u64 = 1 << 20;

    /// Reads and checks a configuration.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let config = Layers::merge(&[text]).and_then(|layers| layers.config());
        config.map_err(|mistake| mistake.error)
    }

    /// A user's or a group's setting that would do nothing: its keys, and the remedy.
    fn stray_setting(&self) -> Option<([&str; 3], String)> {
        let is_named = |name: &&String| {
            self.access
                .as_ref()
                .is_some_and(|access| access.networks.contains_key(*name))
        };
        for (table, exceptions) in [("users", &self.users), ("groups", &self.groups)] {
            for (who, Exception { duty, networks, .. }) in exceptions {
                if let Some(name) = networks.iter().flatten().find(|name| !is_named(name)) {
                    let remedy = format!("there is no {name:?} in [access.networks]");
                    return Some(([table, who, "networks"], remedy));
                }
                if duty.is_some() && self.access.is_none() {
                    let remedy = "duty hours count only with an [access] table; add one";
                    return Some(([table, who, "duty"], remedy.into()));
                }
            }
        }
        None
    }

    /// A user's mode. Their own setting wins; among their groups, `enforce` does.
    pub fn mode_for(&self, user: &str, groups: &[String]) -> Mode {
        let modes = self.exceptions(user, groups, |exception| exception.mode.as_ref());
        match modes.as_slice() {
            [] => self.mode,
            modes if modes.contains(&&Mode::Enforce) => Mode::Enforce,
            _ => Mode::Report,
        }
    }

    /// How a user is watched. Their own signals win; their groups' add up.
    pub fn watch_for(&self, user: &str, groups: &[String]) -> WatchSettings {
        let mut lists = self.exceptions(user, groups, |exception| exception.signals.as_ref());
        if lists.is_empty() {
            lists.push(&self.signals);
        }
        WatchSettings {
            signals: Signal::ALL
                .into_iter()
                .filter(|signal| lists.iter().any(|list| list.contains(signal)))
                .collect(),
            medium: self.risk.medium,
            high: self.risk.high,
            signals_to_hold: self.risk.signals_to_hold as usize,
            teach_for: self.learning.after_password,
            rows: self.rows.clone(),
            companion_grace: self.companion.grace,
        }
    }

    /// Whether any of these signals is on for anyone.
    pub fn is_anywhere_on(&self, signals: &[Signal]) -> bool {
        let exceptions = self.users.values().chain(self.groups.values());
        let lists = exceptions.filter_map(|exception| exception.signals.as_ref());
        lists
            .chain([&self.signals])
            .flatten()
            .any(|signal| signals.contains(signal))
    }

    /// Whether a member of `groups` can lift someone else's hold.
    pub fn is_supervisor(&self, groups: &[String]) -> bool {
        self.supervisors.iter().any(|name| is_among(name, groups))
    }

    /// A user's own setting or, if they have none, each of their groups'.
    pub(crate) fn exceptions<T>(
        &self,
        user: &str,
        groups: &[String],
        setting: impl Fn(&Exception) -> Option<&T>,
    ) -> Vec<&T> {
        let among = |names: &[String], table| {
            BTreeMap::<String, Exception>::iter(table)
                .filter(|(name, _)| is_among(name, names))
                .filter_map(|(_, exception)| setting(exception))
                .collect::<Vec<_>>()
        };
        let own = among(&[user.to_owned()], &self.users);
        if own.is_empty() {
            among(groups, &self.groups)
        } else {
            own
        }
    }
}

/// Whether `name` is one of `names`. Directories ignore letter case, so the configuration does.
pub fn is_among(name: &str, names: &[String]) -> bool {
    let name = name.to_lowercase();
    names.iter().any(|other| other.to_lowercase() == name)
}

impl values::Check for Risk {
    fn check(&self) -> Result<(), &'static str> {
        (self.medium <= self.high)
            .then_some(())
            .ok_or("`medium` is above `high`: lower the one or raise the other")
    }
}

impl values::Check for Hold {
    fn check(&self) -> Result<(), &'static str> {
        (self.wait <= self.longest_wait)
            .then_some(())
            .ok_or("`wait` is longer than `longest_wait`: shorten the one or lengthen the other")
    }
}

impl Default for Config {
    fn default() -> Self {
        Self {
            preset: None,
            mode: Mode::Enforce,
            signals: Signal::DEFAULT.into(),
            supervisors: Vec::new(),
            risk: Risk::default(),
            challenge: Challenge::default(),
            hold: Hold::default(),
            lock: Lock::default(),
            learning: Learning::default(),
            rows: Rows::default(),
            sensors: Sensors::default(),
            companion: Companion::default(),
            heart: Heart::default(),
            audit: Audit::default(),
            groups: BTreeMap::new(),
            users: BTreeMap::new(),
            access: None,
            directory: None,
        }
    }
}

impl Default for Risk {
    fn default() -> Self {
        Self {
            medium: 0.6,
            high: 0.9,
            signals_to_hold: 2,
        }
    }
}

impl Default for Challenge {
    fn default() -> Self {
        Self {
            tries: 5,
            unconfirmed_after: minutes(60),
        }
    }
}

impl Default for Hold {
    fn default() -> Self {
        Self {
            wait: minutes(5),
            longest_wait: minutes(60),
        }
    }
}

impl Default for Learning {
    fn default() -> Self {
        Self {
            after_password: minutes(3),
            expire_after: minutes(90 * 24 * 60),
            population: None,
        }
    }
}

impl Default for Sensors {
    fn default() -> Self {
        Self {
            i2c_bus: "/dev/i2c-1".into(),
            recording: None,
            speed: 1.0,
        }
    }
}

impl Default for Audit {
    fn default() -> Self {
        Self {
            max_megabytes: 32,
            keep: minutes(30 * 24 * 60),
        }
    }
}
