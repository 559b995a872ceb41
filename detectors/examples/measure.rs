//! Runs the detectors for the comparison with their peers in `tests/peers`.
//!
//! It takes a JSON request on each line and answers with a JSON line.

use detectors::novelty::{Detector, Kind};
use ndarray::{Array2, Axis};
use nix::time::ClockId;
use serde::Deserialize;
use serde_json::json;
use std::error::Error;
use std::io::{self, BufRead};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    Fit {
        detector: Kind,
        rows: Table,
        seed: u64,
    },
    /// Times each batch of this many rows.
    Score { rows: Table, batch: usize },
}

/// A file of little-endian doubles, row by row.
#[derive(Deserialize)]
struct Table {
    path: PathBuf,
    width: usize,
}

impl Table {
    fn read(&self) -> Result<Array2<f64>, Box<dyn Error>> {
        let bytes = std::fs::read(&self.path)?;
        let values: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f64::from_le_bytes)
            .collect();
        Ok(Array2::from_shape_vec(
            (values.len() / self.width, self.width),
            values,
        )?)
    }
}

/// Unlike the time of day, it does not count what other programs do.
fn cpu_time() -> nix::Result<Duration> {
    ClockId::CLOCK_THREAD_CPUTIME_ID.now().map(Duration::from)
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut fitted = None;
    for line in io::stdin().lock().lines() {
        let (mut seconds, mut scores) = (Vec::new(), Vec::new());
        match serde_json::from_str(&line?)? {
            Request::Fit {
                detector,
                rows,
                seed,
            } => {
                let (rows, start) = (rows.read()?, cpu_time()?);
                fitted = Some(Detector::fit(&[detector.defaults()], rows.view(), seed)?);
                seconds.push((cpu_time()? - start).as_secs_f64());
            }
            Request::Score { rows, batch } => {
                let detector = fitted.as_ref().ok_or("nothing is fitted")?;
                for batch in rows.read()?.axis_chunks_iter(Axis(0), batch) {
                    let start = cpu_time()?;
                    let found = detector.scores(batch)?;
                    seconds.push((cpu_time()? - start).as_secs_f64());
                    scores.extend(found);
                }
            }
        }
        // An infinite score is written as null.
        println!("{}", json!({ "seconds": seconds, "scores": scores }));
    }
    Ok(())
}
