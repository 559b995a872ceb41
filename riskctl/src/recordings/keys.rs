//! Files of keys.

use anyhow::Context;
use signals::keys::{Keystroke, Sieve};
use signals::password::Entry;
use signals::recording::{read_entries, read_keys};
use std::fs::File;
use std::path::Path;

/// Every key of a file, a machine's too.
pub fn all(path: &Path) -> anyhow::Result<Vec<Keystroke>> {
    let read = || read_keys(File::open(path)?);
    read().with_context(|| path.display().to_string())
}

/// The keys that a person typed.
pub fn typed(path: &Path) -> anyhow::Result<Vec<Keystroke>> {
    let (mut sieve, mut typed) = (Sieve::default(), Vec::new());
    all(path)?
        .into_iter()
        .for_each(|stroke| typed.extend(sieve.push(stroke)));
    typed.extend(sieve.finish());
    Ok(typed)
}

/// A file's entries of a password.
pub fn entries(path: &Path) -> anyhow::Result<Vec<Entry>> {
    let read = || read_entries(File::open(path)?);
    let entries = read().with_context(|| path.display().to_string())?;
    Ok(entries
        .into_iter()
        .map(|strokes| Entry::new(0, strokes))
        .collect())
}
