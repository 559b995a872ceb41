//! `riskctl fit`.

use super::recording::Recording;
use super::{Signal, dataset, during, heart, stored, typing};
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
    /// Holds PERSON/RECORDING.csv; for typing, a file of user,log,key1,key2,values_ms
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (people, bytes) = during("Fitting", || match options.signal {
        Signal::Motion => {
            let people = dataset::read(&options.folder, &[], Recording::read)?;
            Ok((people.len(), dataset::fit(&people)?.to_bytes()))
        }
        Signal::Typing => typing::fit(&options.folder),
        Signal::Heart => heart::fit(&options.folder),
        _ => anyhow::bail!("that signal has no population model"),
    })?;
    stored::write(&options.output, &bytes, stored::PUBLIC)?;
    let (size, path) = (bytes.len(), options.output.display());
    say!("Fitted {people} people, and wrote {size} bytes to {path}.")
}
