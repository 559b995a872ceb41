//! One user's profile on disk. The password's rhythm is kept apart, encrypted.

use crate::Paths;
use crate::disk::{self, Disk};
use crate::sealed::{seal, unseal};
use anyhow::Context;
use protocol::{Secret, Uid};
use signals::{Profile, password};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use tokio::sync::oneshot;
use zeroize::Zeroizing;

const HEADER: &[u8] = b"riskauth rhythm\n\x01";

pub struct Store {
    path: PathBuf,
    disk: Disk,
    /// What the rhythm is encrypted under, once the password has been typed.
    key: Option<Secret>,
    /// Digests of the two parts as they are on disk, so that only one that has changed is written.
    written: [u64; 2],
}

impl Store {
    pub fn new(uid: Uid, paths: &Paths, disk: &Disk) -> Self {
        Self {
            path: paths.profile(uid),
            disk: disk.clone(),
            key: None,
            written: [0; 2],
        }
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// All but the rhythm.
    pub fn load(&mut self) -> Profile {
        self.disk.flush_blocking();
        let profile = disk::load_with(&self.path, |bytes| Ok(Profile::from_bytes(bytes)?));
        let profile = profile.unwrap_or_default();
        self.written[0] = digest(&profile.to_bytes());
        profile
    }

    /// The rhythm, unless this key has opened it already. Another password's key finds a blank one.
    pub fn open_rhythm(&mut self, key: Secret) -> Option<password::Template> {
        if self.key.as_ref() == Some(&key) {
            return None;
        }
        self.disk.flush_blocking();
        let opened = disk::load_with(&self.rhythm_path(), |bytes| {
            let sealed = bytes
                .strip_prefix(HEADER)
                .context("it has another format")?;
            let plain = unseal(&key, sealed);
            Ok(plain.map(|plain| Profile::from_bytes(&plain)).transpose()?)
        });
        let profile = opened.flatten().unwrap_or_default();
        (self.key, self.written[1]) = (Some(key), digest(&profile.to_bytes()));
        Some(profile.password)
    }

    pub fn save(&mut self, mut profile: Profile) {
        let password = std::mem::take(&mut profile.password);
        let (open, secret) = (
            profile.to_bytes(),
            Zeroizing::new(
                Profile {
                    password,
                    ..Profile::default()
                }
                .to_bytes(),
            ),
        );
        let digests = [digest(&open), digest(&secret)];
        let written = std::mem::replace(&mut self.written, digests);
        if digests[0] != written[0] {
            self.disk.put(self.path.clone(), Some(open));
        }
        let key = self.key.as_ref().filter(|_| digests[1] != written[1]);
        if let Some(sealed) = key.and_then(|key| seal(key, &secret)) {
            self.disk
                .put(self.rhythm_path(), Some([HEADER, &sealed].concat()));
        }
    }

    /// Writes all but the rhythm, and tells `done` how that went.
    pub fn replace(self, profile: &Profile, done: oneshot::Sender<anyhow::Result<()>>) {
        let (path, bytes) = (self.path, profile.to_bytes());
        self.disk.run(move || {
            let _ = done.send(disk::write(&path, &bytes, 0o600));
            Ok(())
        });
    }

    pub fn erase(self) {
        let salt = self.path.with_extension("salt");
        for path in [
            disk::set_aside(&self.path),
            self.rhythm_path(),
            salt,
            self.path,
        ] {
            self.disk.put(path, None);
        }
    }

    fn rhythm_path(&self) -> PathBuf {
        self.path.with_extension("rhythm")
    }
}

fn digest(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}
