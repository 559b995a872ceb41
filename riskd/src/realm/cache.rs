//! Everything that the device remembers of the directory.

use crate::Paths;
use crate::directory::{Group, Key, User};
use crate::disk::{self, Disk};
use crate::verifier::Verifier;
use parking_lot::Mutex;
use policy::Moment;
use protocol::{Secret, Uid};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// Groups that were asked for by themselves, not through a member.
const MAX_GROUPS: usize = 256;

/// A directory user whom this device has seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Known {
    pub user: User,
    pub groups: Vec<Group>,
    /// Gone from the directory, and kept only so that a running session still has a name.
    pub deleted: bool,
    pub verifier: Option<Verifier>,
    /// Set while the password lives on grace logins.
    pub grace_logins: Option<u32>,
    /// Whether the directory wants the password changed.
    pub must_change: bool,
    /// When they were first seen or last had a password accepted.
    pub seen: Moment,
    /// A password that the directory accepted, until its hash is ready.
    #[serde(skip)]
    pub unhashed: Option<Secret>,
}

impl Known {
    pub fn has_key(&self, key: &Key) -> bool {
        has_key(&self.user.name, Some(self.user.uid), key)
    }

    pub fn has_password(&self) -> bool {
        self.verifier.is_some() || self.unhashed.is_some()
    }

    /// Whether the directory has another password than the one that is kept.
    pub fn is_password_replaced(&self) -> bool {
        // Active Directory accepts the old one for a while, so only its hash can show that it is new.
        let is_renewed = self.unhashed.is_some() && self.user.primary_rid.is_none();
        let verifier = self.verifier.as_ref().filter(|_| !is_renewed);
        verifier.is_some_and(|verifier| {
            verifier.password_changed != self.user.validity.password_changed
        })
    }

    pub fn forget_password(&mut self) {
        (self.verifier, self.unhashed) = (None, None);
    }
}

pub fn has_key(name: &str, id: Option<u32>, key: &Key) -> bool {
    fn folded(text: &str) -> impl Iterator<Item = char> {
        text.chars().flat_map(char::to_lowercase)
    }
    match key {
        Key::Name(wanted) => folded(name).eq(folded(wanted)),
        Key::Id(wanted) => id == Some(*wanted),
    }
}

pub struct Cache {
    users: Mutex<BTreeMap<Uid, Known>>,
    groups: Mutex<Vec<Group>>,
    folder: PathBuf,
    /// Not the ledger's, so that a burst of look-ups cannot delay the record of a hold.
    pub disk: Disk,
}

impl Cache {
    pub fn open(paths: &Paths, disk: Disk) -> Self {
        let folder = paths.state("directory");
        let files = std::fs::read_dir(&folder).into_iter().flatten().flatten();
        let files = files.map(|file| file.path());
        let users = files
            .filter(|path| {
                path.extension()
                    .is_some_and(|extension| extension == "user")
            })
            .filter_map(|path| disk::load::<Known>(&path))
            .map(|known| (known.user.uid, known));
        Self {
            users: Mutex::new(users.collect()),
            groups: Mutex::new(disk::load(&folder.join("groups")).unwrap_or_default()),
            folder,
            disk,
        }
    }

    pub fn user(&self, key: &Key) -> Option<Known> {
        self.users
            .lock()
            .values()
            .find(|known| known.has_key(key))
            .cloned()
    }

    /// Something of each user.
    pub fn select<T>(&self, pick: impl Fn(&Known) -> Option<T>) -> Vec<T> {
        self.users.lock().values().filter_map(pick).collect()
    }

    /// Changes, adds or removes a user, and writes to disk only if that made a difference.
    pub fn edit<T>(&self, uid: Uid, change: impl FnOnce(&mut Option<Known>) -> T) -> T {
        let stored = |known: &Option<Known>| {
            known.clone().map(|known| Known {
                unhashed: None,
                ..known
            })
        };
        let mut users = self.users.lock();
        let mut known = users.remove(&uid);
        let before = stored(&known);
        let result = change(&mut known);
        let after = stored(&known);
        users.extend(known.map(|known| (uid, known)));
        if after != before {
            let path = self.folder.join(format!("{uid}.user"));
            match after {
                Some(known) => self.disk.save(path, &known),
                None => self.disk.put(path, None),
            }
        }
        result
    }

    /// Changes a user who is there.
    pub fn update(&self, uid: Uid, change: impl FnOnce(&mut Known)) {
        self.edit(uid, |known| known.as_mut().map(change));
    }

    pub fn group(&self, key: &Key) -> Option<Group> {
        let is_it = |group: &&Group| group.gid.is_some() && has_key(&group.name, group.gid, key);
        let users = self.users.lock();
        let of_users = users
            .values()
            .flat_map(|known| &known.groups)
            .find(is_it)
            .cloned();
        of_users.or_else(|| self.groups.lock().iter().find(is_it).cloned())
    }

    pub fn lone_groups(&self) -> Vec<Group> {
        self.groups.lock().clone()
    }

    /// Notes what the directory has for a key, and says whether that is news.
    pub fn set_group(&self, key: &Key, found: Option<&Group>) -> bool {
        let mut groups = self.groups.lock();
        if found.is_some_and(|group| groups.contains(group)) {
            return false;
        }
        let clashes =
            |old: &Group| found.is_some_and(|new| new.gid == old.gid || new.name == old.name);
        let before = groups.len();
        groups.retain(|old| !has_key(&old.name, old.gid, key) && !clashes(old));
        let changed = found.is_some() || groups.len() != before;
        if changed {
            groups.splice(..0, found.cloned());
            groups.truncate(MAX_GROUPS);
            self.disk.save(self.folder.join("groups"), &*groups);
        }
        changed
    }

    /// Erases the users who were last seen before a moment.
    pub fn expire(&self, before: Moment) {
        for uid in self.select(|known| (known.seen < before).then_some(known.user.uid)) {
            self.edit(uid, Option::take);
        }
    }
}
