//! Several detectors as one: the majority decides. One alone keeps its own scores.

use super::{Error, Model, Settings};
use crate::metrics::quantile;
use fastrand::Rng;
use ndarray::{ArrayView2, Axis, Slice};
use serde::{Deserialize, Serialize};

/// About this many rows show how far a member's usual score is from its threshold.
const SAMPLE: usize = 256;
/// Keeps the median finite where a density is 0.
const MAX_MARGIN: f64 = 1e9;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    model: Model,
    threshold: f64,
    /// The unit in which its margins compare with the others'.
    unit: f64,
}

pub fn fit(all: &[Settings], rows: ArrayView2<f64>, seed: u64) -> Result<Vec<Member>, Error> {
    if all.is_empty() {
        return Err(Error::Settings("name at least one detector"));
    }
    let step = rows.nrows().div_ceil(SAMPLE) as isize;
    let sample = rows.slice_axis(Axis(0), Slice::new(0, None, step));
    let member = |settings: &Settings| {
        let (model, threshold) = Model::fit(settings, rows, &mut Rng::with_seed(seed))?;
        let mut unit = 1.0;
        if all.len() > 1 {
            let usual = quantile(&mut model.scores(sample.as_standard_layout().view())?, 0.5)?;
            unit = (threshold - usual).abs().max(f64::EPSILON);
        }
        // A row just like the fitted ones must not fail by rounding.
        let threshold = threshold + 1e-9 * threshold.abs().max(1e-3);
        Some(Member {
            model,
            threshold,
            unit,
        })
    };
    let checked = all.iter().map(|settings| {
        settings.check().map_err(Error::Settings)?;
        member(settings).ok_or(Error::Value)
    });
    checked.collect()
}

/// The median of the members' margins, which is positive when most find a row suspicious.
pub fn scores(members: &[Member], rows: ArrayView2<f64>) -> Option<Vec<f64>> {
    if let [only] = members {
        return only.model.scores(rows);
    }
    let scores = members.iter().map(|member| member.model.scores(rows));
    let scores = scores.collect::<Option<Vec<_>>>()?;
    let median = |row: usize| {
        let margins = members.iter().zip(&scores).map(|(member, scores)| {
            let margin = (scores.get(row)? - member.threshold) / member.unit;
            Some(margin.clamp(-MAX_MARGIN, MAX_MARGIN))
        });
        quantile(&mut margins.collect::<Option<Vec<_>>>()?, 0.5)
    };
    (0..rows.nrows()).map(median).collect()
}

pub fn threshold(members: &[Member]) -> f64 {
    match members {
        [only] => only.threshold,
        _ => 0.0,
    }
}
