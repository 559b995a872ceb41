//! The motion signal on files.

use super::during;
use super::recording::Recording;
use crate::progress;
use crate::terminal::{say, warn};
use anyhow::ensure;
use signals::motion::{Judge, Population, Template};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Returns what to tell the user once the profile is written.
pub fn enroll(
    template: &mut Template,
    files: &[PathBuf],
    population: Arc<Population>,
) -> anyhow::Result<String> {
    let mut judge = Judge::new(std::mem::take(template), population);
    let mut windows = Vec::new();
    for recording in progress::map("Reading", files, |path| Recording::read(path)) {
        windows.extend(recording?.windows);
    }
    ensure!(
        !windows.is_empty(),
        "nothing to learn: the device is at rest, or no 3 s of readings are free of gaps"
    );
    during("Learning", || windows.iter().for_each(|w| judge.enroll(w)));
    *template = judge.template();
    if !judge.is_ready() {
        say!("The profile needs more movement before a device would act on it.")?;
    }
    let moving = windows.iter().filter(|window| window.is_moving()).count();
    Ok(format!(
        "{moving} moving and {} still windows",
        windows.len() - moving
    ))
}

/// Warns of a template that is still learning.
pub fn judge(template: &Template, population: Arc<Population>) -> Judge {
    let judge = Judge::new(template.clone(), population);
    if !judge.is_ready() {
        warn(
            "the profile has too little movement for a device to act on its evidence; \
             add more with `riskctl enroll`",
        );
    }
    judge
}

/// The mean evidence of a file's windows.
pub fn score(judge: &Judge, path: &Path) -> anyhow::Result<f64> {
    let windows = Recording::read_enough(path)?.windows;
    let sum = windows.iter().fold(0.0, |sum, w| sum + judge.evidence(w));
    Ok(sum / windows.len().max(1) as f64)
}
