//! The `password` signal on files.

use super::keys;
use crate::terminal::warn;
use anyhow::{Context, ensure};
use signals::password::{Entry, Template};
use signals::recording::holds_entries;
use std::fs::File;
use std::path::{Path, PathBuf};

/// A file without an entry column is one entry, if it has no more keys than this.
const LONGEST_UNNUMBERED: usize = 32;

/// Returns what to tell the user once the profile is written.
pub fn enroll(template: &mut Template, files: &[PathBuf]) -> anyhow::Result<String> {
    let mut count = 0;
    for path in files {
        for entry in typed(path)? {
            template.learn(&entry);
            count += 1;
        }
    }
    Ok(format!("{count} entries"))
}

/// The mean evidence of a file's entries.
pub fn score(template: &Template, path: &Path) -> anyhow::Result<f64> {
    let entries = typed(path)?;
    let sum: Option<f64> = entries.iter().map(|entry| template.evidence(entry)).sum();
    let cause = "one is of touches and the other of keys, and each keyboard has its own rhythm";
    let sum =
        sum.with_context(|| format!("{} does not suit the profile: {cause}", path.display()))?;
    if sum == 0.0 {
        warn(&format!(
            "{}: no evidence; the profile has too few entries, or a password of another length",
            path.display()
        ));
    }
    Ok(sum / entries.len() as f64)
}

fn typed(path: &Path) -> anyhow::Result<Vec<Entry>> {
    let mut entries = keys::entries(path)?;
    if let [only] = entries.as_slice()
        && only.strokes.len() > LONGEST_UNNUMBERED
    {
        let is_numbered = File::open(path).is_ok_and(holds_entries);
        ensure!(
            is_numbered,
            "{}: it has no entry column, and looks like free typing",
            path.display()
        );
    }
    entries.retain(Entry::is_typed);
    ensure!(
        !entries.is_empty(),
        "{}: its keys are too fast or too even for a person",
        path.display()
    );
    Ok(entries)
}
