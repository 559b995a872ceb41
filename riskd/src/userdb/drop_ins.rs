//! Records in `/etc/userdb`, by which known users resolve while riskd is not running.

use super::records::{self, SERVICE};
use crate::Paths;
use crate::directory::Bar;
use crate::disk::{self, Disk};
use crate::realm::Identity;
use anyhow::Context;
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

/// The users, and the groups that were looked up by themselves.
type Population = (Vec<Identity>, Vec<(String, u32)>);
type Files = BTreeMap<String, Content>;

#[derive(PartialEq)]
enum Content {
    Record(String),
    Link(String),
}

pub struct DropIns {
    folder: PathBuf,
    /// A thread of its own, so that a look-up never queues behind an fsync.
    disk: Disk,
    wanted: Mutex<Option<Box<dyn FnOnce() -> Population + Send>>>,
    written: Mutex<Option<Files>>,
}

impl DropIns {
    pub fn new(paths: &Paths) -> io::Result<Self> {
        let (folder, disk) = (paths.at("/etc/userdb"), Disk::start()?);
        Ok(Self {
            folder,
            disk,
            wanted: Mutex::default(),
            written: Mutex::default(),
        })
    }

    /// Makes the files match a population. Of several calls in a burst, the last one counts.
    pub fn publish(self: &Arc<Self>, population: impl FnOnce() -> Population + Send + 'static) {
        if self.wanted.lock().replace(Box::new(population)).is_some() {
            return;
        }
        let this = Arc::clone(self);
        self.disk.run(move || {
            let population = this.wanted.lock().take();
            let wanted = files(
                population
                    .map(|population| population())
                    .unwrap_or_default(),
            );
            this.write(wanted)
                .with_context(|| format!("cannot update {}", this.folder.display()))
        });
    }

    pub async fn flush(&self) {
        self.disk.flush().await;
    }

    /// Whether systemd will find this membership by itself.
    pub fn has_membership(&self, user: &str, group: &str) -> bool {
        self.folder.join(membership(user, group)).exists()
    }

    fn write(&self, mut wanted: Files) -> anyhow::Result<()> {
        let mut written = self.written.lock();
        // After a failure nothing is assumed, and the folder is read again.
        let ours = written
            .take()
            .unwrap_or_else(|| scan(&self.folder, &wanted));
        let mut stale: Vec<_> = ours
            .iter()
            .filter(|(name, _)| !wanted.contains_key(*name))
            .collect();
        // Links first: without its target, nothing shows that a link is ours.
        stale.sort_by_key(|(_, content)| matches!(content, Content::Record(_)));
        for (name, _) in stale {
            disk::remove(&self.folder.join(name))?;
        }
        let is_foreign = |name: &String| {
            !ours.contains_key(name) && self.folder.join(name).symlink_metadata().is_ok()
        };
        wanted.retain(|name, _| !is_foreign(name));
        for (name, content) in wanted
            .iter()
            .filter(|&(name, content)| ours.get(name) != Some(content))
        {
            disk::create_folder(&self.folder, 0o755)?;
            let path = self.folder.join(name);
            match content {
                Content::Record(text) => {
                    let mode = if name.ends_with("-privileged") {
                        0o600
                    } else {
                        0o644
                    };
                    disk::write_derived(&path, text.as_bytes(), mode)?;
                }
                Content::Link(target) => {
                    disk::remove(&path)?;
                    std::os::unix::fs::symlink(target, path)?;
                }
            }
        }
        *written = Some(wanted);
        Ok(())
    }
}

fn membership(user: &str, group: &str) -> String {
    format!("{user}:{group}.membership")
}

fn files((users, mut groups): Population) -> Files {
    let mut files = Files::new();
    let mut memberships = Files::new();
    let mut add = |name: &str, id: u32, kind: &str, record: Value| {
        let name = format!("{name}{kind}");
        files.insert(format!("{id}{kind}"), Content::Link(name.clone()));
        files.insert(name, Content::Record(record.to_string()));
    };
    for identity in users {
        let (name, uid) = (&identity.user.name, identity.user.uid);
        let mut record = records::user(&identity);
        // With riskd away, this is what makes pam_unix refuse their SSH key.
        if let Some(fields) = record
            .as_object_mut()
            .filter(|_| identity.bar().is_some_and(Bar::revokes))
        {
            fields.insert("locked".into(), true.into());
        }
        add(name, uid, ".user", record);
        add(
            name,
            uid,
            ".user-privileged",
            json!({ "privileged": records::privileged(), "service": SERVICE }),
        );
        // Only a membership's name counts. As a link it cannot be torn, and shows whose it is.
        let link = |group: &String| {
            (
                membership(name, group),
                Content::Link(format!("{name}.user")),
            )
        };
        memberships.extend(identity.memberships().map(link));
        groups.extend(identity.unix_groups);
    }
    for (name, gid) in BTreeMap::from_iter(groups) {
        add(&name, gid, ".group", records::group(&name, gid));
    }
    files.append(&mut memberships);
    files
}

/// The files that are ours: those that say so, and what a power cut left of those that we want.
fn scan(folder: &Path, wanted: &Files) -> Files {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let ours = entries.filter_map(|entry| {
        let (name, path) = (entry.file_name().into_string().ok()?, entry.path());
        let text = fs::read_to_string(&path).unwrap_or_default();
        let target = fs::read_link(&path)
            .ok()
            .map(|target| target.to_string_lossy().into_owned());
        let is_torn = text.is_empty()
            && matches!(
                wanted.get(target.as_ref().unwrap_or(&name)),
                Some(Content::Record(_))
            );
        (text.contains(SERVICE) || is_torn)
            .then(|| (name, target.map_or(Content::Record(text), Content::Link)))
    });
    ours.collect()
}
