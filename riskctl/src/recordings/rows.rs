//! The `rows` signal on files.

use super::during;
use crate::progress;
use crate::terminal::say;
use anyhow::{Context, ensure};
use detectors::metrics::quantile;
use signals::recording::Reader;
use signals::rows::{Detectors, Row, SAMPLE_EVERY, Sampler, Template};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
#[group(id = "sampling")]
#[command(next_help_heading = "Rows")]
pub struct Sampling {
    /// The time between rows, such as 20ms [default: 2s]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    sample_every: Option<Duration>,
}

impl Sampling {
    pub fn period(&self) -> Duration {
        self.sample_every.unwrap_or(SAMPLE_EVERY)
    }

    /// A file's rows. Only they are kept in memory.
    pub fn read(&self, path: &Path) -> anyhow::Result<Vec<Row>> {
        let read = || {
            let (mut sampler, mut rows) = (Sampler::default(), Vec::new());
            for reading in Reader::new(File::open(path)?)? {
                rows.extend(sampler.push(&reading?, self.period()));
            }
            ensure!(
                !rows.is_empty(),
                "rows need orientation (roll_deg,pitch_deg,yaw_deg), pressure_hpa, humidity_pct \
                 or temperature_c, and it has none of them"
            );
            Ok(rows)
        };
        read().with_context(|| path.display().to_string())
    }
}

/// Returns what to tell the user once the profile is written.
pub fn enroll(
    template: &mut Template,
    files: &[PathBuf],
    detectors: Option<&Detectors>,
    sampling: &Sampling,
) -> anyhow::Result<String> {
    let rows = progress::map("Reading", files, |path| sampling.read(path));
    let by_file = rows.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    let rows = by_file.concat();
    let detectors = detectors.unwrap_or(template.detectors()).clone();
    let learnt = during("Learning", || template.learn(&rows, &detectors));
    learnt.context("the recordings and the profile have no column in common")?;
    for (path, rows) in files.iter().zip(&by_file) {
        during("Checking", || margins(template, rows, path))?;
    }
    if template.count() < Template::ENOUGH_ROWS {
        say!(
            "A device acts on a profile of {} rows or more.",
            Template::ENOUGH_ROWS
        )?;
    }
    Ok(format!("{} rows, judged by {detectors},", rows.len()))
}

/// The median margin, which is negative when most rows are suspicious.
pub fn score(template: &Template, path: &Path, sampling: &Sampling) -> anyhow::Result<f64> {
    let mut margins = margins(template, &sampling.read(path)?, path)?;
    Ok(quantile(&mut margins, 0.5).unwrap_or_default())
}

pub fn margins(template: &Template, rows: &[Row], path: &Path) -> anyhow::Result<Vec<f64>> {
    let cause = || {
        format!(
            "{}: it has no column in common with the profile",
            path.display()
        )
    };
    template.margins(rows).with_context(cause)
}
