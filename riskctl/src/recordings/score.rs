//! `riskctl score`.

use super::rows::Sampling;
use super::stored::Models;
use super::{Signal, motion, password, progress, rows, typing};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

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
    let scores = match signal.or(learnt.first().copied()).unwrap_or(Signal::Motion) {
        Signal::Motion => {
            let judge = motion::judge(&profile.motion, population);
            progress::map("Scoring", files, |path| motion::score(&judge, path))
        }
        Signal::Password => progress::map("Scoring", files, |path| {
            password::score(&profile.password, path)
        }),
        Signal::Typing => {
            let judge = typing::judge(&profile.typing);
            progress::map("Scoring", files, |path| typing::score(&judge, path))
        }
        Signal::Rows => progress::map("Scoring", files, |path| {
            rows::score(&profile.rows, path, sampling)
        }),
    };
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
