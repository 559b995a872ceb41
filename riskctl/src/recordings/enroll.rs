//! `riskctl enroll`.

use super::rows::Sampling;
use super::stored::{self, Models};
use super::{Signal, heart, motion, password, rows, typing};
use crate::terminal::say;
use anyhow::ensure;
use signals::rows::Detectors;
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
    /// What judges rows: a detector, or an ensemble such as bgmm+lof+ocsvm [default: the
    /// profile's, or bgmm]
    #[arg(long, value_name = "NAME", help_heading = "Rows")]
    detector: Option<Detectors>,
    #[command(flatten)]
    sampling: Sampling,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let Options {
        signal,
        models,
        files,
        detector,
        sampling,
    } = options;
    ensure!(
        detector.is_none() || *signal == Signal::Rows,
        "--detector is for --signal rows"
    );
    let mut profile = models.profile()?.unwrap_or_default();
    let added = match signal {
        Signal::Motion => motion::enroll(&mut profile.motion, files, models.population.load()?)?,
        Signal::Password => password::enroll(&mut profile.password, files)?,
        Signal::Typing => typing::enroll(&mut profile.typing, files)?,
        Signal::Heart => heart::enroll(&mut profile.heart, files)?,
        Signal::Rows => rows::enroll(&mut profile.rows, files, detector.as_ref(), sampling)?,
    };
    stored::write(&models.profile, &profile.to_bytes(), stored::PRIVATE)?;
    say!("Added {added} to {}.", models.profile.display())
}
