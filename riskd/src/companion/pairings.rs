//! The keys that pairing has left on a device.

use crate::{Paths, disk};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// The secret that one handheld and one companion share.
pub type Key = [u8; 32];

/// The other device.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// A companion's `HOST:PORT`, or the address that a handheld had when it paired.
    pub address: String,
    /// Who wears this companion. Without a user it is for everyone who has none of their own.
    pub user: Option<String>,
    /// What proves each to the other.
    pub key: Key,
}

/// One file of pairings.
pub struct Pairings {
    path: PathBuf,
    mode: u32,
    /// Oldest first.
    pub all: Vec<Pairing>,
}

impl Pairings {
    /// On a handheld. It has a folder of its own, since riskd writes in the one above.
    pub fn of_companions(paths: &Paths) -> anyhow::Result<Self> {
        Self::read(paths.state("companions/paired.json"), 0o600)
    }

    /// On a companion. The folder gives the file the group of the service, which cannot write it.
    pub fn of_handhelds(paths: &Paths) -> anyhow::Result<Self> {
        Self::read(
            paths.at("/var/lib/riskauth-companion/handhelds.json"),
            0o640,
        )
    }

    fn read(path: PathBuf, mode: u32) -> anyhow::Result<Self> {
        let all = disk::try_load(&path)?.unwrap_or_default();
        Ok(Self { path, mode, all })
    }

    /// Replaces the file.
    pub fn write(&self) -> anyhow::Result<()> {
        disk::write(&self.path, &disk::encode(&self.all)?, self.mode)
    }
}
