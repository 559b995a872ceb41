//! What is known of one person's heart.

use super::space::Shapes;
use super::{Beats, BioKey, Population};
use serde::{Deserialize, Serialize};

const MOST_RECORDINGS: usize = 10;
const MOST_KEYS: usize = 200;

/// One person's beats, and the bio-keys that have been seen.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template {
    /// Oldest first. Their keys are kept here, where later probes cannot push them out.
    recordings: Vec<(Shapes, BioKey)>,
    seen: Vec<BioKey>,
}

impl Template {
    /// Whether it holds a recording.
    pub fn is_enrolled(&self) -> bool {
        !self.recordings.is_empty()
    }

    /// Adds a recording, and remembers its bio-key. The last ten count.
    pub fn enroll(&mut self, beats: &Beats) {
        self.recordings.push((beats.shapes.clone(), beats.key()));
        if self.recordings.len() > MOST_RECORDINGS {
            let (_, key) = self.recordings.remove(0);
            self.note(key);
        }
    }

    /// Takes another's recordings in place of its own, and still knows every replay that it did.
    pub fn adopt(&mut self, other: Self) {
        let old = std::mem::replace(self, other);
        let enrolled = old.recordings.into_iter().map(|(_, key)| key);
        old.seen
            .into_iter()
            .chain(enrolled)
            .for_each(|key| self.note(key));
    }

    /// The log-likelihood ratio that these are the owner's beats. It is 0 before enrolment.
    pub fn evidence(&self, beats: &Beats) -> f64 {
        self.evidence_among(Population::shipped(), beats)
    }

    /// As [`Self::evidence`], against another population model.
    pub fn evidence_among(&self, population: &Population, beats: &Beats) -> f64 {
        let enrolled = self.recordings.iter().map(|(shapes, _)| shapes);
        population.evidence(enrolled, &beats.shapes)
    }

    /// Whether these inter-beat intervals have been seen before.
    pub fn is_replay(&self, beats: &Beats) -> bool {
        let (key, enrolled) = (beats.key(), self.recordings.iter().map(|(_, key)| key));
        enrolled.chain(&self.seen).any(|seen| key.repeats(seen))
    }

    /// Notes a bio-key. The last 200 are kept.
    pub fn remember(&mut self, beats: &Beats) {
        self.note(beats.key());
    }

    fn note(&mut self, key: BioKey) {
        self.seen.retain(|seen| *seen != key);
        self.seen.push(key);
        self.seen.drain(..self.seen.len().saturating_sub(MOST_KEYS));
    }
}
