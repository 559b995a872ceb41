//! What is measured of an entry, named so that entries can be compared.

use crate::keys::{Effect, Keystroke};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The rest of a long password is not measured: 32 touches, or 96 keys.
const MAX_FEATURES: usize = 192;

/// The kinds of measurement, in the order in which they explain each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Hold,
    /// From a release to the next press.
    Flight,
    /// For each unit of area, since the two rise together.
    Pressure,
    Area,
    X,
    Y,
}

/// A stroke's place in the password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Slot {
    /// How many characters stand before it.
    position: usize,
    /// Counts the shifts and page switches before a character, which itself has `None`.
    detour: Option<usize>,
}

/// The name of one measurement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Feature {
    pub kind: Kind,
    slot: Slot,
    /// Where a flight began.
    from: Option<Slot>,
}

/// One entry, measured.
#[derive(Default)]
pub struct Sample {
    /// The characters that were left at its end.
    pub length: usize,
    pub values: BTreeMap<Feature, f32>,
}

impl Kind {
    pub fn is_timing(self) -> bool {
        matches!(self, Self::Hold | Self::Flight)
    }
}

/// Times vary in proportion to their size, so they are compared as logarithms.
pub fn hold(ms: f64) -> f64 {
    (ms + 50.0).ln()
}

/// A flight is negative where keys overlap.
pub fn flight(ms: f64) -> f64 {
    (ms + 80.0).max(20.0).ln()
}

impl Sample {
    /// Leaves out what was erased, and the flights around an erasure.
    pub fn of(entry: &[Keystroke]) -> Self {
        let is_typed = |stroke: &Keystroke| stroke.key.effect() == Effect::Typed;
        let end = entry.iter().rposition(is_typed).unwrap_or_default();
        let (mut sample, mut previous, mut detours) = (Self::default(), None, 0);
        for (at, stroke) in entry.iter().enumerate() {
            let position = sample.length;
            let detour = match stroke.key.effect() {
                Effect::Erased => {
                    sample.erase();
                    (previous, detours) = (None, 0);
                    continue;
                }
                // A physical Shift is the other hand's work, and overlaps the keys that it changes.
                Effect::Other if stroke.touch.is_none() && at < end => continue,
                Effect::Other => {
                    detours += 1;
                    Some(detours)
                }
                Effect::Typed => {
                    (sample.length, detours) = (position + 1, 0);
                    None
                }
            };
            let slot = Slot { position, detour };
            sample.measure(slot, stroke, previous);
            previous = (stroke.up_ms > stroke.down_ms).then_some((slot, stroke));
        }
        sample
    }

    fn erase(&mut self) {
        self.length = self.length.saturating_sub(1);
        self.values
            .retain(|feature, _| feature.slot.position < self.length);
    }

    fn measure(&mut self, slot: Slot, stroke: &Keystroke, previous: Option<(Slot, &Keystroke)>) {
        let mut note = |kind, from, value: Option<f64>| {
            let value = value.map(|value| value as f32);
            let fits = |value: &f32| value.is_finite() && self.values.len() < MAX_FEATURES;
            if let Some(value) = value.filter(fits) {
                self.values.insert(Feature { kind, slot, from }, value);
            }
        };
        let held_ms = Some(stroke.up_ms - stroke.down_ms).filter(|ms| *ms > 0.0);
        note(Kind::Hold, None, held_ms.map(hold));
        if let Some((from, before)) = previous {
            let flown_ms = stroke.down_ms - before.up_ms;
            note(Kind::Flight, Some(from), Some(flight(flown_ms)));
        }
        if let Some(touch) = stroke.touch {
            let [area, pressure] = [touch.area, touch.pressure]
                .map(|share| share.map(|share| (f64::from(share) + 0.01).ln()));
            let per_area = pressure.map(|pressure| pressure - area.unwrap_or_default());
            note(Kind::Pressure, None, per_area);
            note(Kind::Area, None, area);
            note(Kind::X, None, Some(touch.x.into()));
            note(Kind::Y, None, Some(touch.y.into()));
        }
    }
}
