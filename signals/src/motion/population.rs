//! What is known of how people move in general: fitted parameters, and nobody's windows.

use super::window::{Frame, WIDTH, Window};
use detectors::neighbours::Nearest;
use detectors::whitening::Whitening;
use ndarray::{Array1, Array2, ArrayView2, aview1};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, LazyLock};

const MAGIC: &[u8] = b"riskauth motion population 1\n";

const NEIGHBOURS: usize = 24;
const RIDGE: f32 = 0.15;
const NEAREST_CENTRES: usize = 3;
/// The chance that the owner holds the device in a way that their profile has not seen.
const TURNED: f32 = 0.1;

/// A constant, the size of the profile, and three scores in each frame.
pub(super) const SCORES: usize = 8;
/// Those that do not depend on how the device is turned.
pub(super) const BODY_SCORES: usize = 5;

/// A window's directions, in the body's frame and in the device's.
pub(super) type Directions = [Array1<f32>; 2];

/// The model that every profile is judged against.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Population {
    pub(super) moving: Option<Model>,
    /// Absent if it was fitted on people who never kept still.
    pub(super) still: Option<Model>,
}

/// The model of moving, or of keeping still.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Model {
    pub views: [View; 2],
    /// From scores to evidence: if the device is held as usual, and if it may be turned any way.
    pub as_usual: Array1<f32>,
    pub any_way: Array1<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct View {
    pub whitening: Whitening,
    /// The directions that are common among people, and so say little.
    pub centres: Array2<f32>,
}

/// Stored bytes are not a population model.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a motion model that this riskauth can read: make one with `riskctl fit`")]
pub struct PopulationError;

impl Population {
    /// No stored model is larger.
    pub const MAX_BYTES: usize = 2_000_000;

    /// The one that comes with riskauth.
    pub fn shipped() -> Arc<Self> {
        static SHIPPED: LazyLock<Arc<Population>> = LazyLock::new(|| {
            Population::from_bytes(include_bytes!("../../models/motion.bin"))
                .unwrap_or_default()
                .into()
        });
        Arc::clone(&SHIPPED)
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Writing numbers to memory cannot fail.
        postcard::to_extend(self, MAGIC.to_vec()).unwrap_or_default()
    }

    /// Checks and loads the stored form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PopulationError> {
        let body = bytes
            .strip_prefix(MAGIC)
            .filter(|_| bytes.len() <= Self::MAX_BYTES);
        let population: Option<Self> = body.and_then(|body| postcard::from_bytes(body).ok());
        let is_sound = |found: &Self| {
            found.moving.is_some() && found.moving.iter().chain(&found.still).all(Model::is_sound)
        };
        population.filter(is_sound).ok_or(PopulationError)
    }

    pub(super) fn model(&self, moving: bool) -> Option<&Model> {
        if moving {
            self.moving.as_ref()
        } else {
            self.still.as_ref()
        }
    }
}

impl Model {
    pub fn directions(&self, window: &Window) -> Directions {
        let ([body, device], [in_body, in_device]) =
            (&self.views, Frame::BOTH.map(|frame| window.features(frame)));
        [
            body.whitening.direction(in_body.view()),
            device.whitening.direction(in_device.view()),
        ]
    }

    /// How a window lies among the owner's, and which of those are nearest in the body's frame.
    pub fn scores(
        &self,
        probe: &Directions,
        owner: [ArrayView2<f32>; 2],
    ) -> ([f32; SCORES], Vec<usize>) {
        let ([body, device], [in_body, in_device], [own_body, own_device]) =
            (&self.views, probe, owner);
        let ([a, b, c], nearest) = body.scores(in_body, own_body);
        let ([d, e, f], _) = device.scores(in_device, own_device);
        // A larger profile is nearer to everyone.
        let size = (own_body.nrows().max(1) as f32 / 200.0).ln();
        ([1.0, size, a, b, c, d, e, f], nearest)
    }

    /// The log-likelihood ratio. A turned device weakens the evidence, and does not reverse it.
    pub fn evidence(&self, scores: &[f32; SCORES]) -> f32 {
        let as_usual = self.as_usual.dot(&aview1(scores)) + (1.0 - TURNED).ln();
        let any_way = self
            .any_way
            .iter()
            .zip(scores)
            .map(|(weight, score)| weight * score)
            .sum::<f32>()
            + TURNED.ln();
        as_usual.max(any_way) + (-(as_usual - any_way).abs()).exp().ln_1p()
    }

    fn is_sound(&self) -> bool {
        let numbers = self
            .as_usual
            .iter()
            .chain(&self.any_way)
            .chain(self.views.iter().flat_map(|view| &view.centres));
        (self.as_usual.len(), self.any_way.len()) == (SCORES, BODY_SCORES)
            && self
                .views
                .iter()
                .all(|view| view.whitening.is_sound(WIDTH) && view.centres.ncols() == WIDTH)
            && numbers.into_iter().all(|number| number.is_finite())
    }
}

impl View {
    fn scores(&self, probe: &Array1<f32>, owner: ArrayView2<f32>) -> ([f32; 3], Vec<usize>) {
        let nearest = Nearest::find(owner, probe.view(), NEIGHBOURS);
        let fit = -(1.0 - nearest.explained(owner, RIDGE)).max(1e-3).ln();
        let commonness =
            Nearest::find(self.centres.view(), probe.view(), NEAREST_CENTRES).likeness();
        ([fit, nearest.likeness(), commonness], nearest.rows)
    }
}
