//! `riskctl score`.

use super::rows::Sampling;
use super::stored::Models;
use super::{Signal, heart, motion, password, rows, typing};
use crate::progress;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    models: Models,
    /// What to judge by [default: what the profile has learnt]
    #[arg(long)]
    signal: Option<Signal>,
    /// Recordings
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sampling: Sampling,
}

pub fn run(
    Options {
        models,
        signal,
        files,
        sampling,
    }: &Options,
) -> anyhow::Result<()> {
    let (profile, population) = models.load()?;
    let learnt = Signal::learnt(&profile);
    anyhow::ensure!(
        signal.is_none_or(|signal| learnt.contains(&signal)),
        "the profile has learnt nothing of that signal; `riskctl enroll` teaches it"
    );
    let (judge, typist) = (OnceLock::new(), OnceLock::new());
    let scores = progress::map("Scoring", files, |path| {
        match signal.unwrap_or_else(|| Signal::of(path, &learnt)) {
            Signal::Motion => motion::score(
                judge.get_or_init(|| motion::judge(&profile.motion, Arc::clone(&population))),
                path,
            ),
            Signal::Password => password::score(&profile.password, path),
            Signal::Typing => {
                typing::score(typist.get_or_init(|| typing::judge(&profile.typing)), path)
            }
            Signal::Heart => heart::score(&profile.heart, path),
            Signal::Rows => rows::score(&profile.rows, path, sampling),
        }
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
