//! The rows that a network learns from: the fuzzy system's answers, and the administrator's own.

use anyhow::{Context, ensure};
use fastrand::Rng;
use ndarray::{Array1, Array2, Axis};
use policy::fuzzy::{Factors, Model};
use signals::recording::Fault;
use signals::recording::table::{Column, read_table};
use std::fs::File;
use std::path::Path;

const MAX_CASES: usize = 1000;
/// A corrected case speaks for the factors this near to it.
const REACH: f64 = 0.15;
/// Beyond those, it is trained on as often as this share of the rows; or all of them together so often.
const EXTRA_SHARE: (f64, f64) = (0.01, 0.2);

pub type Case = (Factors, f64);

/// Rows as a network takes them.
pub struct Set {
    pub inputs: Array2<f64>,
    pub risks: Array2<f64>,
}

impl Set {
    pub fn of(cases: &[Case]) -> Self {
        let (factors, risks): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
        Self {
            inputs: Model::inputs(&factors),
            risks: Array1::from(risks).insert_axis(Axis(1)),
        }
    }
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Case>> {
    let names = [
        "context uc",
        "sensitivity rs",
        "severity as",
        "history rh",
        "risk outputrisk",
    ];
    let read = || {
        let cases = read_table(File::open(path)?, names.map(Column::needed), |cells| {
            let [a, b, c, d, risk] = cells.map(|cell| match cell.number()? {
                value @ 0.0..=1.0 => Ok(value),
                _ => Err(Fault::Other("factors and risks run from 0 to 1")),
            });
            Ok(([a?, b?, c?, d?].into(), risk?))
        })?;
        ensure!(
            (1..=MAX_CASES).contains(&cases.len()),
            "it has {} cases, and 1 to {MAX_CASES} are taken",
            cases.len()
        );
        Ok(cases)
    };
    read().with_context(|| path.display().to_string())
}

/// Random factors and their risks: 60% to train on, 20% to validate and 20% to test.
///
/// A few corrections would be lost among so many rows. So each takes the place of the rows around
/// it, and is trained on as often as there were.
pub fn split(
    rows: usize,
    risk: impl Fn(Factors) -> f64,
    corrections: &[Case],
    rng: &mut Rng,
) -> [Set; 3] {
    let fifth = rows / 5;
    [(rows - 2 * fifth, true), (fifth, false), (fifth, false)].map(|(count, is_trained_on)| {
        let mut cases = Vec::new();
        for _ in 0..count {
            let factors = Factors::from(std::array::from_fn(|_| rng.f64()));
            let distance = |(other, _): &Case| {
                let gaps = other.values().into_iter().zip(factors.values());
                gaps.map(|(a, b)| (a - b).powi(2)).sum::<f64>()
            };
            let near = corrections
                .iter()
                .filter(|case| distance(case) < REACH.powi(2));
            let nearest = near.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            cases.extend(nearest.map_or(Some((factors, risk(factors))), |case| {
                is_trained_on.then_some(*case)
            }));
        }
        let share = EXTRA_SHARE.0.min(EXTRA_SHARE.1 / corrections.len() as f64);
        let repeats = usize::from(is_trained_on) * (share * count as f64).ceil() as usize;
        cases.extend(corrections.repeat(repeats));
        rng.shuffle(&mut cases);
        Set::of(&cases)
    })
}
