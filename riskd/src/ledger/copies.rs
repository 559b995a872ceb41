//! The ledger's files: two on the card, and one in memory while the card takes no writes.

use crate::{Paths, disk};
use serde::de::DeserializeOwned;
use std::io;
use std::path::PathBuf;

#[derive(Clone)]
pub struct Copies {
    /// Outlives riskd, but not the boot. A folder has one writer, since it has one staging file.
    in_memory: PathBuf,
    pub main: PathBuf,
    spare: PathBuf,
}

impl Copies {
    pub fn new(paths: &Paths) -> Self {
        Self {
            in_memory: paths.at("/run/riskauth/unsaved/ledger.json"),
            main: paths.state("ledger.json"),
            spare: paths.state("ledger-spare.json"),
        }
    }

    /// The newest that is whole.
    pub fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let newest_first = [&self.in_memory, &self.main, &self.spare];
        newest_first.into_iter().find_map(|path| disk::load(path))
    }

    /// Whether this device has had a ledger, usable or not.
    pub fn have_existed(&self) -> bool {
        [&self.main, &self.spare]
            .into_iter()
            .any(|path| path.exists() || disk::set_aside(path).exists())
    }

    pub fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        match self.write_main(bytes) {
            Ok(()) => {
                disk::remove(&self.in_memory)?;
                disk::write(&self.spare, bytes, 0o600)
            }
            Err(error) => disk::write(&self.in_memory, bytes, 0o600).and(Err(error)),
        }
    }

    /// On a full card the spare gives up its room, and then takes that of the old main file.
    fn write_main(&self, bytes: &[u8]) -> anyhow::Result<()> {
        let write = || disk::write(&self.main, bytes, 0o600);
        write().or_else(|error| match error.downcast_ref().map(io::Error::kind) {
            Some(io::ErrorKind::StorageFull) if self.main.exists() => {
                disk::remove(&self.spare).and_then(|()| write())
            }
            _ => Err(error),
        })
    }
}
