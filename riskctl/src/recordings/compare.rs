//! `riskctl companion compare`: whether two recordings were made together.

use super::recording;
use crate::terminal::{print_json, say};
use signals::companion::Pair;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// One device's recording
    a: PathBuf,
    /// The other device's recording
    b: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let a = recording::readings(&options.a, true)?;
    let b = recording::readings(&options.b, true)?;
    let mut pair = Pair::default();
    for (own, other) in a.iter().zip(&b) {
        pair.own(own, own.t_s);
        pair.other(other, own.t_s);
    }
    let evidence = -pair.doubt();
    match options.json {
        true => print_json(&serde_json::json!({ "evidence": evidence })),
        false => say!("{evidence:.2}"),
    }
}
