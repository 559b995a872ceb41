//! `riskctl enroll`.

use super::recording::Recording;
use super::stored::{self, Models};
use super::{Signal, progress};
use crate::terminal::say;
use anyhow::ensure;
use signals::motion::Judge;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// What the recordings hold
    #[arg(long)]
    signal: Signal,
    #[command(flatten)]
    models: Models,
    /// Recordings of the profile's owner
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (Signal::Motion, models) = (options.signal, &options.models);
    let mut profile = models.profile()?.unwrap_or_default();
    let mut judge = Judge::new(profile.motion, models.population.load()?);
    let mut windows = Vec::new();
    for recording in progress::map("Reading", &options.files, |path| Recording::read(path)) {
        windows.extend(recording?.windows);
    }
    ensure!(
        !windows.is_empty(),
        "nothing to learn: the device is at rest, or no 3 s of readings are free of gaps"
    );
    windows.iter().for_each(|window| judge.enroll(window));
    profile.motion = judge.template();
    stored::write(&models.profile, &profile.to_bytes(), stored::PRIVATE)?;

    let moving = windows.iter().filter(|window| window.is_moving()).count();
    let (still, path) = (windows.len() - moving, models.profile.display());
    say!("Added {moving} moving and {still} still windows to {path}.")?;
    if !judge.is_ready() {
        say!("It needs more movement before a device would act on it.")?;
    }
    Ok(())
}
