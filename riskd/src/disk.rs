//! Storage on an SD card that loses power: atomic, versioned, and off the event loop.

mod queue;

pub(crate) use queue::Disk;

use anyhow::{Context, bail, ensure};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

/// The version of every JSON file in the state folder.
const VERSION: u32 = 1;
const MAX_STATE_LEN: u64 = 16 << 20;
/// Starts each file's last field: a checksum of all before it. Release 0.1.0 wrote none.
const CHECK: &str = r#","check":"#;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    data: T,
}

/// Replaces a file so that a power cut leaves the old content or the new.
pub fn write(path: &Path, content: &[u8], mode: u32) -> anyhow::Result<()> {
    let replace = || {
        let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
        create_folder(folder, if mode & 0o077 == 0 { 0o700 } else { 0o755 })?;
        stage(path, content, mode)?.sync_all()?;
        fs::rename(staging(path), path)?;
        File::open(folder)?.sync_all()
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// As [`write`] without waiting for the card, for files that riskd rebuilds when it starts.
pub(crate) fn write_derived(path: &Path, content: &[u8], mode: u32) -> io::Result<()> {
    stage(path, content, mode)?;
    fs::rename(staging(path), path)
}

fn stage(path: &Path, content: &[u8], mode: u32) -> io::Result<File> {
    let mut options = File::options();
    options.write(true).create(true).truncate(true).mode(mode);
    let mut file = options.open(staging(path))?;
    file.set_permissions(Permissions::from_mode(mode))?;
    // Half a file would keep the last of a full card's room.
    file.write_all(content)
        .inspect_err(|_| drop(fs::remove_file(staging(path))))?;
    Ok(file)
}

/// One name per folder, so that crashes cannot pile up temporary files.
fn staging(path: &Path) -> PathBuf {
    path.with_file_name(".riskauth-new")
}

/// Creates a folder with exactly this mode, unless it is there.
pub(crate) fn create_folder(path: &Path, mode: u32) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    DirBuilder::new().recursive(true).mode(mode).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(mode))
}

/// Removes a file, if it is there.
pub(crate) fn remove(path: &Path) -> anyhow::Result<()> {
    // A read-only card refuses even to remove what is not there.
    match path.symlink_metadata().and_then(|_| fs::remove_file(path)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Reads a file of at most `limit` bytes, if it is there.
pub fn read(path: &Path, limit: u64) -> anyhow::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => bail!("cannot read {}: {error}", path.display()),
        Ok(length) if length as u64 > limit => {
            bail!("{} is longer than {limit} bytes", path.display())
        }
        Ok(_) => Ok(Some(bytes)),
    }
}

/// Reads what [`Disk::save`] wrote.
pub(crate) fn load<T: DeserializeOwned>(path: &Path) -> Option<T> {
    load_with(path, decode)
}

/// As [`load`], but a file that makes no sense is an error, and stays where it is.
pub(crate) fn try_load<T: DeserializeOwned>(path: &Path) -> anyhow::Result<Option<T>> {
    let decoded = read(path, MAX_STATE_LEN)?
        .as_deref()
        .map(decode)
        .transpose();
    decoded.with_context(|| format!("{} is unusable until it is removed", path.display()))
}

pub(crate) fn encode(data: &impl Serialize) -> serde_json::Result<Vec<u8>> {
    let mut text = serde_json::to_string(&Versioned {
        version: VERSION,
        data,
    })?;
    text.pop();
    Ok(format!("{text}{CHECK}{}}}", checksum(&text)).into())
}

fn checksum(text: &str) -> u32 {
    murmur3::murmur3_32(&mut text.as_bytes(), 0).unwrap_or_default()
}

fn decode<T: DeserializeOwned>(bytes: &[u8]) -> anyhow::Result<T> {
    let Versioned::<IgnoredAny> { version, .. } = serde_json::from_slice(bytes)?;
    ensure!(version == VERSION, "it has format version {version}");
    // One flipped bit can leave good JSON, with a hold under another uid.
    if let Some((text, check)) = str::from_utf8(bytes)?.rsplit_once(CHECK)
        && let Some(Ok(check)) = check.strip_suffix('}').map(str::parse::<u32>)
    {
        ensure!(check == checksum(text), "its checksum is wrong");
    }
    Ok(serde_json::from_slice::<Versioned<T>>(bytes)?.data)
}

/// Reads a state file. One that makes no sense is set aside, never overwritten.
pub(crate) fn load_with<T>(path: &Path, decode: impl Fn(&[u8]) -> anyhow::Result<T>) -> Option<T> {
    let loaded =
        read(path, MAX_STATE_LEN).and_then(|bytes| bytes.as_deref().map(decode).transpose());
    loaded.unwrap_or_else(|error| {
        let aside = set_aside(path);
        log::error!(
            "{} is unusable ({error:#}); keeping it as {}",
            path.display(),
            aside.display()
        );
        let _ = fs::rename(path, aside);
        None
    })
}

/// Where an unusable file is kept.
pub(crate) fn set_aside(path: &Path) -> PathBuf {
    path.with_extension("unusable")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_save_is_what_loads_and_only_root_may_read_it() {
        let folder = tempfile::tempdir().unwrap();
        let (disk, path) = (Disk::start().unwrap(), folder.path().join("a/state.json"));
        (0..100).for_each(|count| disk.save(path.clone(), &count));
        disk.flush_blocking();
        assert_eq!(load(&path), Some(99));
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn no_flipped_bit_changes_what_is_read_and_a_file_without_a_checksum_opens() {
        let bytes = encode(&[20001, 300]).unwrap();
        for bit in 0..bytes.len() * 8 {
            let mut damaged = bytes.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            let read = decode::<[u32; 2]>(&damaged).ok();
            assert!(read.is_none_or(|read| read == [20001, 300]), "bit {bit}");
        }
        assert_eq!(decode::<u32>(br#"{"version":1,"data":7}"#).unwrap(), 7);
    }

    #[test]
    fn a_damaged_or_newer_file_is_set_aside_whole() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state.json");
        for content in [r#"{"version":1,"da"#, r#"{"version":2,"data":7}"#] {
            fs::write(&path, content).unwrap();
            assert_eq!(load::<u32>(&path), None);
            assert_eq!(fs::read_to_string(set_aside(&path)).unwrap(), content);
        }
    }
}
