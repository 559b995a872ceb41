//! Runs the access rules for the comparison with fuzzylite in `tests/bench/access.py`.
//!
//! It reads four factors from each line, and prints the Mamdani risks and some times as JSON.

use policy::Config;
use policy::fuzzy::{Estimator, Factors, Inference};
use policy::request::Situation;
use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

const HOSPITAL: &str = include_str!("../../packaging/examples/hospital.toml");
const TURNS: usize = 10;

/// The seconds that one of the rows takes, in the best of several turns.
fn time<T>(rows: &[Factors], mut work: impl FnMut(Factors) -> T) -> f64 {
    let turn = |_| {
        let start = Instant::now();
        rows.iter()
            .for_each(|row| drop(black_box(work(black_box(*row)))));
        start.elapsed().as_secs_f64() / rows.len() as f64
    };
    (0..TURNS).map(turn).fold(f64::INFINITY, f64::min)
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = std::io::read_to_string(std::io::stdin())?;
    let values = text
        .split_whitespace()
        .map(str::parse)
        .collect::<Result<Vec<f64>, _>>()?;
    let rows: Vec<_> = values
        .as_chunks()
        .0
        .iter()
        .copied()
        .map(Factors::from)
        .collect();
    let (config, estimator) = (Config::parse(HOSPITAL)?, Estimator::default());
    let mamdani = |row| estimator.system.risk(row, Inference::Mamdani);
    let mut situation = Situation {
        groups: vec!["nurses".into()],
        origins: vec![vec!["10.20.3.4".parse()?]],
        ..Situation::default()
    };
    let whole = time(&rows, |row| {
        situation.time =
            jiff::Timestamp::from_second(1_800_000_000 + (row.severity * 3e7) as i64).ok();
        (situation.live_risk, situation.history) = (row.context / 2.0, row.history);
        situation.assess("patient-record", None, &config, &estimator)
    });
    let figures = serde_json::json!({
        "risks": rows.iter().copied().map(mamdani).collect::<Vec<_>>(),
        "mamdani": time(&rows, mamdani),
        "monotone": time(&rows, |row| estimator.risk(row)),
        "whole": whole,
    });
    println!("{figures}");
    Ok(())
}
