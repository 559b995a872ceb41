//! The recent entries of one password, which the model judges the next one by.

use super::features::{Feature, Sample};
use super::model::{self, Observation};
use crate::keys::Keystroke;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const MAX_ENTRIES: usize = 100;
/// About 40 kB. A long password is remembered for fewer entries.
const MAX_VALUES: usize = 8000;
/// So many entries in a row of another length mean another password.
const MAX_STRAYS: usize = 3;

/// How one person types one password on one keyboard.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rhythm {
    /// In characters.
    length: usize,
    entries: usize,
    strays: usize,
    /// Each ends with the newest entry, and has a gap where an entry lacked the feature.
    histories: BTreeMap<Feature, Vec<Option<f32>>>,
}

impl Rhythm {
    /// The log-likelihood ratio that the owner typed this entry. It is 0 before anything is learnt,
    /// and for a password of another length.
    pub fn evidence(&self, entry: &[Keystroke]) -> f64 {
        let sample = Sample::of(entry);
        if sample.length != self.length {
            return 0.0;
        }
        let observe = |(feature, value): (Feature, f32)| {
            Some(Observation {
                kind: feature.kind,
                value: value.into(),
                history: self.histories.get(&feature)?,
            })
        };
        let observations: Vec<_> = sample.values.into_iter().filter_map(observe).collect();
        let evidence = model::evidence(&observations);
        if evidence.is_finite() { evidence } else { 0.0 }
    }

    /// Learns an entry. It starts again if entries of another length persist.
    pub fn learn(&mut self, entry: &[Keystroke]) {
        let sample = Sample::of(entry);
        if sample.length == 0 {
            return;
        }
        if sample.length != self.length {
            self.strays = self.strays.saturating_add(1);
            if self.strays < MAX_STRAYS.min(self.entries) {
                return;
            }
            *self = Self::default();
        }
        (self.length, self.strays) = (sample.length, 0);
        self.entries = self.entries.saturating_add(1);
        for feature in sample.values.keys() {
            self.histories.entry(*feature).or_default();
        }
        let room = MAX_ENTRIES.min(MAX_VALUES / self.histories.len().max(1));
        self.histories.retain(|feature, history| {
            history.push(sample.values.get(feature).copied());
            history.drain(..history.len().saturating_sub(room));
            history.iter().any(Option::is_some)
        });
    }

    /// How many entries it has learnt.
    pub fn entries(&self) -> usize {
        self.entries
    }
}
