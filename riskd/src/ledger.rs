//! What must outlive a crash and a reboot: levels, failure counts, and the clock they run on.

mod copies;

use crate::Paths;
use crate::clock::{self, Clock};
use crate::disk::{self, Disk};
use copies::Copies;
use jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use policy::request::Histories;
use policy::{Engine, Guesses, Moment, Restriction};
use protocol::{Signal, Uid};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

/// A power cut adds at most this to a hold's wait.
const CHECKPOINT_WHILE_HELD: Duration = Duration::from_secs(30);
const CHECKPOINT: Duration = Duration::from_secs(10 * 60);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entries {
    clock: Clock,
    pub engine: Engine,
    pub guesses: Guesses,
    pub histories: Histories,
    /// The heartbeats that have been judged since each user's last password on the device.
    pub heart_tries: BTreeMap<Uid, u32>,
    /// Everyone who has been watched on this device.
    pub people: BTreeMap<Uid, Person>,
    /// The signals that each user has had the notice of.
    pub notices: BTreeMap<Uid, BTreeSet<Signal>>,
    /// Whether the lock screen has been up since the last password on the device.
    pub left_locked: bool,
    /// Whether every copy was unusable, until whoever is logged in has been challenged for that.
    pub was_lost: bool,
    #[serde(skip)]
    saved: Option<Moment>,
}

#[derive(Serialize, Deserialize)]
pub struct Person {
    /// Tells when a uid has passed to someone else.
    pub name: String,
    pub last_watched: Moment,
}

pub struct Ledger {
    entries: Mutex<Entries>,
    copies: Copies,
    /// Each appears once the clock has been synchronised, and lasts until the next boot.
    synchronised: [PathBuf; 2],
    disk: Disk,
}

impl Entries {
    pub fn now(&self) -> Moment {
        self.clock.now(clock::uptime())
    }
}

impl Ledger {
    pub fn open(paths: &Paths, disk: Disk) -> Self {
        let copies = Copies::new(paths);
        let mut entries = copies.load().unwrap_or_else(|| {
            let was_lost = copies.have_existed();
            if was_lost {
                log::error!("the record of holds is lost, so everyone must give their password");
            }
            Entries {
                was_lost,
                left_locked: was_lost,
                ..Entries::default()
            }
        });
        let boot_id = std::fs::read_to_string("/proc/sys/kernel/random/boot_id");
        let boot_id = boot_id.unwrap_or_default().trim().to_owned();
        entries.clock.resume(boot_id, clock::uptime());
        let entries = Mutex::new(entries);
        Self {
            entries,
            copies,
            synchronised: [
                paths.at("/run/systemd/timesync/synchronized"),
                paths.at("/run/riskauth-clock/synchronised"),
            ],
            disk,
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, Entries> {
        self.entries.lock()
    }

    pub fn now(&self) -> Moment {
        self.lock().now()
    }

    /// Moves the clock on to a moment that other files show to have passed.
    pub fn catch_up(&self, passed: Moment) {
        self.lock().clock.catch_up(clock::uptime(), passed);
    }

    /// The time of day, once the clock has been synchronised since the boot.
    pub fn wall_time(&self) -> Option<Timestamp> {
        let was_synchronised = self.lock().clock.was_synchronised();
        (was_synchronised || self.is_announced()).then(Timestamp::now)
    }

    fn is_announced(&self) -> bool {
        self.synchronised.iter().any(|file| file.exists())
    }

    pub fn restriction(&self, uid: Uid) -> Option<Restriction> {
        self.lock().engine.restriction(uid)
    }

    /// Changes the failure counts, and saves them if `change` says that it did.
    pub fn count(&self, change: impl FnOnce(&mut Guesses, Moment) -> bool) {
        let now = self.now();
        let changed = change(&mut self.lock().guesses, now);
        if changed {
            self.save();
        }
    }

    pub fn set_left_locked(&self, locked: bool) {
        let was_locked = std::mem::replace(&mut self.lock().left_locked, locked);
        if was_locked != locked {
            self.save();
        }
    }

    pub fn save(&self) {
        let mut entries = self.lock();
        entries.clock.advance(clock::uptime(), None);
        entries.saved = Some(entries.now());
        let copies = self.copies.clone();
        match disk::encode(&*entries) {
            Ok(bytes) => (self.disk).change(copies.main.clone(), move |_| copies.write(&bytes)),
            Err(error) => log::error!("cannot encode the ledger: {error}"),
        }
    }

    /// Keeps the clock, and checkpoints it when that is due.
    pub fn tick(&self) {
        let mut entries = self.lock();
        // Once a boot, so that a date set by hand later on is never believed.
        let is_news = !entries.clock.was_synchronised() && self.is_announced();
        let wall = is_news.then(SystemTime::now);
        entries.clock.advance(clock::uptime(), wall);
        let now = entries.now();
        let anyone_held = entries
            .engine
            .restricted()
            .any(|(_, state)| state.wait(now).is_some());
        let interval = if anyone_held {
            CHECKPOINT_WHILE_HELD
        } else {
            CHECKPOINT
        };
        let due = entries
            .saved
            .is_none_or(|saved| now.saturating_sub(saved) >= interval);
        drop(entries);
        if due {
            self.save();
        }
    }
}
