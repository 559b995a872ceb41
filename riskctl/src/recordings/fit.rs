//! `riskctl fit`.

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
    let Signal::Motion = options.signal;
    let people = dataset::read(&options.folder)?;
    let bytes = dataset::fit(&people)?.to_bytes();
    stored::write(&options.output, &bytes, stored::PUBLIC)?;
    let (people, size, path) = (people.len(), bytes.len(), options.output.display());
    say!("Fitted {people} people, and wrote {size} bytes to {path}.")
}
