//! What is known of how one person moves.

use super::Features;
use detectors::neighbours::mean_distance;
use ndarray::{Axis, aview1, aview2};

const READY_WINDOWS: usize = 100;
const MAX_WINDOWS: usize = 1000;
/// No feature of a plausible window comes near this.
const MAX_FEATURE: f32 = 10.0;

const STYLE_NEIGHBOURS: usize = 5;
const VIGOUR_NEIGHBOURS: usize = 20;
// Fitted on MotionSense: see docs/signals.md.
/// The distance in style that is as likely from the owner as from anyone else.
const EVEN_DISTANCE: f64 = 0.97;
const EVIDENCE_PER_DISTANCE: f64 = 13.5;
/// The distance in vigour at which evidence is halved.
const UNFAMILIAR_VIGOUR: f64 = 0.4;

/// A window's vigour, then its style.
type Row = [f32; 1 + Features::STYLE_LEN];

/// The features of one person's latest movement, oldest first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(Vec<Row>);

impl Template {
    /// How much of what it needs it has learnt, in [0, 1].
    pub fn learnt(&self) -> f64 {
        (self.0.len() as f64 / READY_WINDOWS as f64).min(1.0)
    }

    /// Whether it has seen enough to judge.
    pub fn is_ready(&self) -> bool {
        self.0.len() >= READY_WINDOWS
    }

    /// Adds a window of the owner's. When full, it forgets the oldest.
    pub fn learn(&mut self, window: &Features) {
        if self.0.len() >= MAX_WINDOWS {
            self.0.remove(0);
        }
        let mut values = [window.vigour]
            .into_iter()
            .chain(window.style.iter().copied());
        self.0
            .push(std::array::from_fn(|_| values.next().unwrap_or_default()));
    }

    /// The log-likelihood ratio that the window is the owner's; 0 until ready.
    pub fn evidence(&self, window: &Features) -> f64 {
        let (vigours, styles) = aview2(&self.0).split_at(Axis(1), 1);
        let vigour = mean_distance(vigours, aview1(&[window.vigour]), VIGOUR_NEIGHBOURS);
        let style = mean_distance(styles, window.style.view(), STYLE_NEIGHBOURS);
        match vigour.zip(style) {
            Some((vigour, style)) if self.is_ready() => calibrated(vigour.into(), style.into()),
            _ => 0.0,
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0
            .iter()
            .flatten()
            .flat_map(|value| value.to_le_bytes())
            .collect()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let values: Vec<f32> = whole_chunks(bytes)?
            .iter()
            .copied()
            .map(f32::from_le_bytes)
            .collect();
        let rows: &[Row] = whole_chunks(&values)?;
        let plausible = values.iter().all(|value| value.abs() <= MAX_FEATURE);
        (plausible && rows.len() <= MAX_WINDOWS).then(|| Self(rows.into()))
    }
}

/// An owner who jogs for the first time is nearly as far in style as a stranger, so style counts
/// only as far as the owner has been seen to move with this vigour.
fn calibrated(vigour_distance: f64, style_distance: f64) -> f64 {
    let familiarity = 1.0 / (1.0 + (vigour_distance / UNFAMILIAR_VIGOUR).powi(2));
    familiarity * EVIDENCE_PER_DISTANCE * (EVEN_DISTANCE - style_distance)
}

fn whole_chunks<T, const N: usize>(items: &[T]) -> Option<&[[T; N]]> {
    let (chunks, rest) = items.as_chunks();
    rest.is_empty().then_some(chunks)
}
