//! `riskctl fit`.

use super::recording::Recording;
use super::{Signal, dataset, stored};
use crate::terminal::say;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// What the recordings hold
    #[arg(long)]
    signal: Signal,
    /// Where to write the model
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Holds PERSON/RECORDING.csv
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    anyhow::ensure!(
        options.signal == Signal::Motion,
        "that signal has no population model"
    );
    let people = dataset::read(&options.folder, &[], Recording::read)?;
    let bytes = dataset::fit(&people)?.to_bytes();
    stored::write(&options.output, &bytes, stored::PUBLIC)?;
    let (people, size, path) = (people.len(), bytes.len(), options.output.display());
    say!("Fitted {people} people, and wrote {size} bytes to {path}.")
}
