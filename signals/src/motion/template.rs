//! What is known of how one person moves.

use super::Features;
use detectors::neighbours::mean_distance;
use ndarray::{ArrayView2, aview1};

const READY_WINDOWS: usize = 110;
const MAX_WINDOWS: usize = 1200;

/// The features of one person's movement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(Vec<f32>);

impl Template {
    /// How much of what it needs it has learnt, in [0, 1].
    pub fn learnt(&self) -> f64 {
        ((self.0.len() / Features::LEN) as f64 / READY_WINDOWS as f64).min(1.0)
    }

    /// Whether it has seen enough to judge.
    pub fn is_ready(&self) -> bool {
        self.learnt() >= 1.0
    }

    /// Adds a window of the owner's.
    pub fn learn(&mut self, window: &Features) {
        if self.0.len() >= MAX_WINDOWS * Features::LEN {
            self.0.drain(..Features::LEN);
        }
        self.0.extend(&window.0);
    }

    /// The log-likelihood ratio that the window is the owner's; 0 until ready.
    pub fn evidence(&self, window: &Features) -> f64 {
        ArrayView2::from_shape((self.0.len() / Features::LEN, Features::LEN), &self.0)
            .ok()
            .filter(|_| self.is_ready())
            .and_then(|known| mean_distance(known, aview1(&window.0), 5))
            .map_or(0.0, |distance| {
                (8.0 * (0.45 - f64::from(distance))).max(-3.0)
            })
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let values: Vec<f32> = bytes
            .as_chunks()
            .0
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect();
        (bytes.len().is_multiple_of(4 * Features::LEN)
            && values.iter().all(|value| value.is_finite()))
        .then_some(Self(values))
    }
}
