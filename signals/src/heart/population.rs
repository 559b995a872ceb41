//! The population model: what turns the likeness of two beats into evidence.

use super::space::{Shapes, Space};
use super::{Beats, PROBE_S, Trace, quantile};
use detectors::logistic;
use ndarray::arr2;
use serde::{Deserialize, Serialize};
use std::sync::LazyLock;

const MAGIC: &[u8] = b"riskauth heart population 1\n";
/// Nobody counts for more probes than this, however often they were recorded.
const MOST_PROBES: usize = 16;
const FOLDS: usize = 4;
const STRANGERS_ACCEPTED: f64 = 0.01;

/// The model that every template is judged against. It holds nobody's own beat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Population {
    space: Option<Space>,
    /// From a cosine to evidence: a constant and a slope.
    calibration: [f64; 2],
    threshold: f64,
}

/// Why no model can be fitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a population model needs {} people, each with 20 s of heartbeat", 2 * FOLDS)]
pub struct TooFewPeople;

impl Population {
    /// The one that comes with riskauth.
    pub fn shipped() -> &'static Self {
        static SHIPPED: LazyLock<Population> = LazyLock::new(|| {
            Population::from_bytes(include_bytes!("../../models/heart.bin")).unwrap_or_default()
        });
        &SHIPPED
    }

    /// Fits each person's recordings, which are in time order.
    pub fn fit<'a>(people: impl IntoIterator<Item = &'a [Trace]>) -> Result<Self, TooFewPeople> {
        let mut people: Vec<_> = people.into_iter().map(probes).collect();
        people.retain(|probes| probes.len() >= 2);
        let is_enough = people.len() >= 2 * FOLDS;
        let fitted = is_enough.then(|| Self::calibrated(&people));
        fitted.flatten().ok_or(TooFewPeople)
    }

    /// The evidence that 1% of strangers reached when it was fitted.
    pub fn threshold(&self) -> f64 {
        self.threshold
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Writing numbers to memory cannot fail.
        postcard::serialize_with_flavor(self, MAGIC.to_vec()).unwrap_or_default()
    }

    fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let population: Self = postcard::from_bytes(bytes.strip_prefix(MAGIC)?).ok()?;
        let is_sound = population.space.as_ref()?.is_sound();
        is_sound.then_some(population)
    }

    pub(super) fn evidence<'a>(
        &self,
        enrolled: impl Iterator<Item = &'a Shapes>,
        probe: &Shapes,
    ) -> f64 {
        let [constant, slope] = self.calibration;
        let cosine = self
            .space
            .as_ref()
            .and_then(|space| space.likeness(enrolled, probe));
        cosine.map_or(0.0, |cosine| constant + slope * f64::from(cosine))
    }

    /// Each cosine that calibrates comes from a space that has seen neither person.
    fn calibrated(people: &[Vec<Shapes>]) -> Option<Self> {
        let (mut rows, mut labels, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for fold in 0..FOLDS {
            let (tested, others): (Vec<_>, Vec<_>) =
                (people.iter().enumerate()).partition(|(at, _)| at % FOLDS == fold);
            let space = Space::fit(others.iter().map(|(_, probes)| *probes))?;
            for (owner, own) in &tested {
                for (actor, probes) in &tested {
                    // The second probe is as a rule the rest of the first one's recording.
                    let later = probes.get(2.min(probes.len() - 1)..)?;
                    for probe in later {
                        rows.push([1.0, space.likeness(own.first(), probe)?]);
                        labels.push(owner == actor);
                        weights.push((later.len() as f32).recip());
                    }
                }
            }
        }
        let fitted = logistic::fit(arr2(&rows).view(), &labels, &weights)?;
        let [constant, slope] = [*fitted.first()?, *fitted.last()?].map(f64::from);
        let strangers = rows.iter().zip(labels).filter(|(_, is_owner)| !is_owner);
        let strangers = strangers.map(|([_, cosine], _)| constant + slope * f64::from(*cosine));
        Some(Self {
            space: Some(Space::fit(people.iter())?),
            calibration: [constant, slope],
            threshold: quantile(strangers, 1.0 - STRANGERS_ACCEPTED),
        })
    }
}

/// The shapes of a person's probes, spread evenly over their recordings.
fn probes(traces: &[Trace]) -> Vec<Shapes> {
    let parts = traces.iter().flat_map(|trace| {
        let starts = 0..((trace.seconds() / PROBE_S).round() as usize).min(MOST_PROBES);
        starts.map(|at| trace.part(at as f64 * PROBE_S, PROBE_S))
    });
    let all: Vec<_> = parts.filter_map(|part| Beats::find(&part).ok()).collect();
    let step = all.len().div_ceil(MOST_PROBES).max(1);
    let kept = all.into_iter().step_by(step);
    kept.map(|beats| beats.shapes).collect()
}
