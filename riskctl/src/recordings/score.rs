//! `riskctl score`.

use super::progress;
use super::recording::Recording;
use super::stored::Models;
use signals::motion::Judge;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    models: Models,
    /// Recordings of 3 s or more
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

pub fn run(Options { models, files }: &Options) -> anyhow::Result<()> {
    let (profile, population) = models.load()?;
    let judge = Judge::new(profile.motion, population);
    let scores = progress::map("Scoring", files, |path| {
        let windows = Recording::read_enough(path)?.windows;
        let sum = windows.iter().fold(0.0, |sum, w| sum + judge.evidence(w));
        anyhow::Ok(sum / windows.len().max(1) as f64)
    });
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record(["file", "evidence"])?;
    for (path, evidence) in files.iter().zip(scores) {
        csv.write_record([as_text(path), format!("{:.6}", evidence?)])?;
    }
    Ok(io::stdout().write_all(&csv.into_inner()?)?)
}

/// The same path, spelt so that a spreadsheet takes it for neither a formula nor a number.
fn as_text(path: &Path) -> String {
    let name = path.to_string_lossy();
    if name.starts_with(['=', '+', '-', '@', '\t', '\r']) || name.parse::<f64>().is_ok() {
        return format!("./{name}");
    }
    name.into()
}
