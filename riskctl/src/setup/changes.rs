//! What setup has changed: a line for each thing, as it happens.

use crate::terminal::say;
use protocol::Secret;
use riskd::disk;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

#[derive(Default)]
pub struct Changes {
    count: usize,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn tell(&mut self, change: &str) -> anyhow::Result<()> {
        self.count += 1;
        say!("{change}")
    }

    /// Writes a file, unless it has this content and mode.
    pub fn write(&mut self, path: &Path, content: &[u8], mode: u32) -> anyhow::Result<()> {
        let old = disk::read(path, content.len() as u64).ok().flatten();
        let is_same = old
            .map(Secret::from)
            .is_some_and(|old| old.expose() == content);
        if is_same && path.metadata()?.permissions().mode() & 0o777 == mode {
            return Ok(());
        }
        disk::write(path, content, mode)?;
        self.tell(&format!("Wrote {}.", path.display()))
    }
}
