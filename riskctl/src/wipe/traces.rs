//! What riskauth has stored on a device. No link is ever followed to erase something.

use anyhow::{Context, ensure};
use riskd::{Paths, disk};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The folders themselves stay, since their owners and modes are the package's.
const STORED: [&str; 3] = [
    "/var/lib/riskauth",
    "/var/lib/riskauth-companion",
    "/var/log/riskauth",
];
/// riskd's name among systemd's user services.
const SERVICE: &str = "org.riskauth.Riskd";
const MAX_RECORD_LEN: u64 = 1 << 20;

/// Files and folders that are reported in one line.
pub struct Trace {
    pub name: String,
    paths: Vec<PathBuf>,
}

impl Trace {
    pub fn erase(&self) -> anyhow::Result<()> {
        let remove = |path: &Path| match path.symlink_metadata()?.is_dir() {
            true => fs::remove_dir_all(path),
            false => fs::remove_file(path),
        };
        self.paths.iter().try_for_each(|path| {
            remove(path).with_context(|| format!("cannot erase {}", path.display()))
        })
    }
}

pub fn find(paths: &Paths, with_run: bool) -> anyhow::Result<Vec<Trace>> {
    let mut found = Vec::new();
    for folder in STORED {
        found.extend(inside(paths, folder)?);
    }
    if with_run {
        found.extend(inside(paths, "/run/riskauth")?);
        let sockets = inside(paths, "/run/systemd/userdb")?.into_iter();
        found.extend(sockets.filter(|socket| socket.ends_with(SERVICE)));
    }
    let mut traces = Vec::from_iter(found.into_iter().map(|path| Trace {
        name: path.display().to_string(),
        paths: vec![path],
    }));
    let records = our_records(inside(paths, "/etc/userdb")?);
    if !records.is_empty() {
        let folder = paths.at("/etc/userdb");
        traces.push(Trace {
            name: format!("riskauth's {} files in {}", records.len(), folder.display()),
            paths: records,
        });
    }
    Ok(traces)
}

/// A folder's entries, in order.
fn inside(paths: &Paths, folder: &str) -> anyhow::Result<Vec<PathBuf>> {
    let folder = paths.at(folder);
    let name = folder.display();
    ensure!(
        !folder.is_symlink(),
        "{name} is a link, and wipe follows none: use a bind mount in its place"
    );
    let real = match folder.canonicalize() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        real => real.with_context(|| format!("cannot read {name}"))?,
    };
    ensure!(
        real.starts_with(paths.root.canonicalize()?),
        "a link takes {name} out of {}",
        paths.root.display()
    );
    let entries: io::Result<BTreeSet<_>> =
        fs::read_dir(&folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    Ok(Vec::from_iter(
        entries.with_context(|| format!("cannot read {name}"))?,
    ))
}

/// The folder is shared. Our files name riskd as their service, or link to one that does.
fn our_records(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_record = |path: &&PathBuf| {
        let is_file = path.symlink_metadata().is_ok_and(|file| file.is_file());
        let bytes = is_file.then(|| disk::read(path, MAX_RECORD_LEN).ok().flatten());
        let record =
            serde_json::from_slice::<serde_json::Value>(&bytes.flatten().unwrap_or_default());
        path.ends_with(".riskauth-new")
            || record.is_ok_and(|record| record.get("service").is_some_and(|name| name == SERVICE))
    };
    let records: BTreeSet<_> = files.iter().filter(is_record).collect();
    let links = files.iter().filter(|path| {
        fs::read_link(path).is_ok_and(|target| records.contains(&path.with_file_name(target)))
    });
    // Links first: without its target, nothing shows that a link is ours.
    links.chain(records.iter().copied()).cloned().collect()
}
