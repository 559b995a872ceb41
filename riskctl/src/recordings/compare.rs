//! `riskctl companion compare`: whether two recordings were made together.

use super::during;
use crate::terminal::{print_json, say};
use anyhow::Context;
use serde_json::json;
use signals::companion::{Comparison, Trace, Weights};
use signals::recording::read_motion;
use std::fs::File;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// One device's recording of motion
    a: PathBuf,
    /// The other device's
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let compare = || anyhow::Ok(Comparison::new(&read(&options.a)?, &read(&options.b)?));
    let comparison = during("Comparing", compare)?;
    let evidence = Weights::SHIPPED.evidence(&comparison);
    let (offset_s, moving_s) = (comparison.offset_s, comparison.moving_s);
    if options.json {
        print_json(&json!({ "evidence": evidence, "offset_s": offset_s, "moving_s": moving_s }))
    } else if moving_s > 0.0 {
        let verdict = if evidence > 0.0 { "together" } else { "apart" };
        say!(
            "Evidence {evidence:.2}: {verdict}, by {moving_s:.1} s of movement \
             at a clock offset of {offset_s:.2} s."
        )
    } else {
        say!("Evidence 0.00: neither device moves in the time that the recordings share.")
    }
}

fn read(path: &Path) -> anyhow::Result<Trace> {
    let read = || anyhow::Ok(Trace::new(&read_motion(&mut File::open(path)?)?)?);
    read().with_context(|| path.display().to_string())
}
