//! The R peaks that are found, against annotated beats.

use super::trials::mean;
use crate::progress;
use crate::recordings::evaluate::report::{Report, Unit};
use crate::recordings::{dataset, heart};
use anyhow::Context;
use std::path::{Path, PathBuf};

const WITHIN_S: f64 = 0.15;

#[derive(serde::Deserialize)]
struct Annotation {
    t_s: f64,
}

/// Each `X.csv` of a folder that has an `X-beats.csv`, with that file.
pub fn annotated(folder: &Path) -> anyhow::Result<Vec<[PathBuf; 2]>> {
    let pairs = dataset::entries(folder)?.into_iter().filter_map(|beats| {
        let stem = dataset::name(&beats).strip_suffix("-beats.csv")?.to_owned();
        Some([folder.join(stem + ".csv"), beats])
    });
    Ok(pairs.filter(|[trace, _]| trace.is_file()).collect())
}

pub fn evaluate(folder: &Path, records: &[[PathBuf; 2]]) -> anyhow::Result<Report> {
    let counts = progress::map("Finding peaks", records, |[trace, beats]| {
        let found = heart::read(trace)?.r_peaks_s();
        let beats = read_times(beats)
            .with_context(|| format!("cannot read {} as a column t_s", beats.display()))?;
        anyhow::Ok((matches(&beats, &found), beats.len(), found.len()))
    });
    let counts = counts.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    let figure = |key, label, wrong, all: fn(&(usize, usize, usize)) -> usize| {
        let hits = counts
            .iter()
            .map(|each| (0..all(each)).map(|at| f64::from(at < each.0)).collect());
        let mut figure = mean(key, label, Unit::FineShare, hits.collect());
        let errors: usize = counts.iter().map(|each| all(each) - each.0).sum();
        figure.counts.push((wrong, errors as f64));
        figure
    };
    Ok(Report {
        title: format!("R peaks: {}", folder.display()),
        method: vec![format!(
            "In {} records, a peak is right if it is within {} ms of an annotated beat that has \
             no other. Intervals resample the records.",
            records.len(),
            WITHIN_S * 1000.0
        )],
        figures: vec![
            figure("sensitivity", "Sensitivity", "missed", |each| each.1),
            figure("precision", "Precision", "false", |each| each.2),
        ],
        ..Report::default()
    })
}

fn read_times(path: &Path) -> anyhow::Result<Vec<f64>> {
    let mut csv = csv::ReaderBuilder::new()
        .trim(csv::Trim::All)
        .from_path(path)?;
    let rows = csv
        .deserialize()
        .map(|row| row.map(|Annotation { t_s }| t_s));
    let mut times = rows.collect::<Result<Vec<_>, _>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times)
}

fn matches(beats: &[f64], found: &[f64]) -> usize {
    let mut found = found.iter().peekable();
    let hits = beats.iter().filter(|beat| {
        while found.next_if(|peak| **peak < *beat - WITHIN_S).is_some() {}
        found.next_if(|peak| **peak <= *beat + WITHIN_S).is_some()
    });
    hits.count()
}
