//! The directory's users on this device: looked up, remembered, and checked online or off.

mod cache;
mod identity;
mod lookup;
mod offline;
mod passwords;
mod refresh;
mod upkeep;

pub(crate) use cache::Cache;
pub use identity::{Conflict, Identity};
pub(crate) use passwords::{Circumstances, Outcome};

use crate::directory::{Directory, Health, Key};
use crate::ledger::Ledger;
use crate::local::{Accounts, Local};
use crate::sessions::Sessions;
use crate::userdb::DropIns;
use cache::Known;
use policy::{Event, config};
use protocol::Uid;
use std::sync::Arc;
use std::time::Duration;
use tokio::sync::mpsc::UnboundedSender;
use tokio::task::JoinHandle;

/// How long someone whom the cache can serve waits for the directory.
const PATIENCE: Duration = Duration::from_secs(1);

/// What a realm shares with the rest of riskd, and with the realm that a reload replaces it by.
#[derive(Clone)]
pub(crate) struct Device {
    pub cache: Arc<Cache>,
    pub drop_ins: Arc<DropIns>,
    pub ledger: Arc<Ledger>,
    pub local: Arc<Local>,
    pub sessions: Arc<Sessions>,
    pub events: UnboundedSender<(Uid, Event)>,
}

pub(crate) struct Realm {
    pub directory: Directory,
    device: Device,
    recent: lookup::Recent,
    /// Told whenever a password has been hashed.
    hashed: tokio::sync::Notify,
}

impl Realm {
    pub fn new(settings: config::Directory, device: Device) -> Arc<Self> {
        let (directory, recent) = (Directory::new(settings), lookup::Recent::default());
        Arc::new(Self {
            directory,
            device,
            recent,
            hashed: Default::default(),
        })
    }

    /// A user, from memory.
    pub fn identity(&self, key: &Key) -> Option<Identity> {
        self.admit(&self.device.cache.user(key)?, &self.device.local.accounts())
    }

    /// Everyone in memory.
    pub fn identities(&self) -> Vec<Identity> {
        let local = self.device.local.accounts();
        self.device.cache.select(|known| self.admit(known, &local))
    }

    /// Rules are applied at each use, so a local account made later wins too.
    fn admit(&self, known: &Known, local: &Accounts) -> Option<Identity> {
        let identity = Identity::admit(&known.user, &known.groups, local, self.settings()).ok()?;
        Some(Identity {
            deleted: known.deleted,
            ..identity
        })
    }

    fn settings(&self) -> &config::Directory {
        &self.directory.settings
    }

    /// Brings the drop-in records in line with memory.
    fn publish(self: &Arc<Self>) {
        let realm = Arc::clone(self);
        self.device.drop_ins.publish(move || {
            let local = realm.device.local.accounts();
            let groups = realm.device.cache.lone_groups();
            let groups = groups
                .iter()
                .filter_map(|group| identity::unix_group(group, &local, realm.settings()));
            (realm.identities(), groups.collect())
        });
    }

    /// A task's result if the directory is prompt. The task goes on regardless.
    async fn promptly<T>(&self, task: &mut JoinHandle<T>, patience: Duration) -> Option<T> {
        if *self.directory.health().borrow() == Health::Slow {
            return None;
        }
        let result = tokio::time::timeout(patience, task).await;
        result
            .inspect_err(|_| self.directory.mark_slow())
            .ok()?
            .ok()
    }
}
