//! The `heart` signal on files.

use super::dataset;
use crate::progress;
use crate::terminal::warn;
use anyhow::{Context, ensure};
use signals::heart::{Beats, Population, Template, Trace};
use signals::recording::read_heart;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The evidence of a trace without a heartbeat: lower than any stranger's.
pub const NO_HEARTBEAT: f64 = -100.0;

pub fn read(path: &Path) -> anyhow::Result<Trace> {
    let read = || read_heart(File::open(path)?);
    read().with_context(|| path.display().to_string())
}

/// Returns what to tell the user once the profile is written, such as "20 s of heartbeat".
pub fn enroll(template: &mut Template, files: &[PathBuf]) -> anyhow::Result<String> {
    let mut seconds = 0.0;
    for (path, trace) in files
        .iter()
        .zip(progress::map("Reading", files, |path| read(path)))
    {
        let trace = trace?;
        template.enroll(&Beats::find(&trace).with_context(|| path.display().to_string())?);
        seconds += trace.seconds();
    }
    Ok(format!("{seconds:.0} s of heartbeat"))
}

/// The evidence of a whole file.
pub fn score(template: &Template, path: &Path) -> anyhow::Result<f64> {
    ensure!(
        template.is_enrolled(),
        "{}: the profile has no heartbeat; `riskctl enroll --signal heart` adds one",
        path.display()
    );
    Ok(match Beats::find(&read(path)?) {
        Ok(beats) => template.evidence(&beats),
        Err(cause) => {
            warn(&format!("{}: {cause}", path.display()));
            NO_HEARTBEAT
        }
    })
}

/// A population model of a folder, and how many people that holds.
pub fn fit(folder: &Path) -> anyhow::Result<(usize, Vec<u8>)> {
    let people = dataset::read(folder, &[], read)?;
    let population = Population::fit(people.iter().map(|person| person.recordings.as_slice()))?;
    Ok((people.len(), population.to_bytes()))
}
