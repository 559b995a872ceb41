//! What is known of how people move in general: fitted parameters, and nobody's windows.

use super::window::{Frame, WIDTH, Window};
use detectors::neighbours::Nearest;
use detectors::whitening::Whitening;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};
use serde::{Deserialize, Serialize};
use std::sync::{Arc, LazyLock};

const MAGIC: &[u8] = b"riskauth motion population 1\n";

const NEIGHBOURS: usize = 24;
const RIDGE: f32 = 0.15;
const NEAREST_CENTRES: usize = 3;
/// The chance that a device at a known tilt still faces another way than the profile has seen.
const TURNED: f32 = 0.3;

/// How many weights each calibration has: a constant, the profile's size, and three for each frame.
pub(super) const SCORES: usize = 8;
pub(super) const BODY_SCORES: usize = 5;

/// A window as a model sees it.
#[derive(Clone, Debug, Default)]
pub(super) struct Embedding {
    /// In the body's frame and in the device's.
    pub directions: [Array1<f32>; 2],
    /// How far it lies from the population, where their own windows average 1.
    pub strangeness: f32,
}

/// How a window lies among the owner's.
pub(super) struct Scores {
    pub body: FrameScores,
    pub device: FrameScores,
    /// A larger profile is nearer to everyone.
    size: f32,
}

pub(super) struct FrameScores {
    /// How well a blend of the nearest explains it.
    fit: f32,
    pub nearest: Nearest,
    commonness: f32,
}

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
    /// The mean distance of the population's own windows.
    pub usual_distance: f32,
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
        postcard::serialize_with_flavor(self, MAGIC.to_vec()).unwrap_or_default()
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
    pub fn embed(&self, window: &Window) -> Embedding {
        let [body, device] = &self.views;
        let (in_body, distance) = body.whitening.polar(window.features(Frame::Body).view());
        let (in_device, _) = device
            .whitening
            .polar(window.features(Frame::Device).view());
        Embedding {
            directions: [in_body, in_device],
            strangeness: distance / body.usual_distance,
        }
    }

    pub fn scores(
        &self,
        [in_body, in_device]: [ArrayView1<f32>; 2],
        [own_body, own_device]: [ArrayView2<f32>; 2],
    ) -> Scores {
        let [body, device] = &self.views;
        Scores {
            body: body.scores(in_body, own_body),
            device: device.scores(in_device, own_device),
            size: (own_body.nrows().max(1) as f32 / 200.0).ln(),
        }
    }

    /// The log-likelihood ratio. At a tilt that the profile has not seen, the body's frame judges alone.
    pub fn evidence(&self, scores: &Scores, is_tilt_known: bool) -> f32 {
        let weigh = |weights: &Array1<f32>| {
            weights
                .iter()
                .zip(scores.row())
                .map(|(weight, score)| weight * score)
                .sum::<f32>()
        };
        if !is_tilt_known {
            return weigh(&self.any_way);
        }
        let (as_usual, any_way) = (
            weigh(&self.as_usual) + (1.0 - TURNED).ln(),
            weigh(&self.any_way) + TURNED.ln(),
        );
        as_usual.max(any_way) + (-(as_usual - any_way).abs()).exp().ln_1p()
    }

    fn is_sound(&self) -> bool {
        let numbers = self
            .as_usual
            .iter()
            .chain(&self.any_way)
            .chain(self.views.iter().flat_map(|view| &view.centres));
        (self.as_usual.len(), self.any_way.len()) == (SCORES, BODY_SCORES)
            && self.views.iter().all(|view| {
                view.whitening.is_sound(WIDTH)
                    && view.centres.ncols() == WIDTH
                    && view.usual_distance > 0.0
            })
            && numbers.into_iter().all(|number| number.is_finite())
    }
}

impl View {
    fn scores(&self, probe: ArrayView1<f32>, owner: ArrayView2<f32>) -> FrameScores {
        let nearest = Nearest::find(owner, probe, NEIGHBOURS);
        FrameScores {
            fit: -(1.0 - nearest.explained(owner, RIDGE)).max(1e-3).ln(),
            commonness: Nearest::find(self.centres.view(), probe, NEAREST_CENTRES).likeness(),
            nearest,
        }
    }
}

impl Embedding {
    pub fn views(&self) -> [ArrayView1<'_, f32>; 2] {
        self.directions.each_ref().map(Array1::view)
    }
}

impl Scores {
    /// What the calibrations weigh.
    pub fn row(&self) -> [f32; SCORES] {
        let [[a, b, c], [d, e, f]] = [&self.body, &self.device]
            .map(|frame| [frame.fit, frame.nearest.likeness(), frame.commonness]);
        [1.0, self.size, a, b, c, d, e, f]
    }
}

impl FrameScores {
    /// The fit, less what any window of this kind of motion has in common with the owner's.
    pub fn particular_fit(&self) -> f32 {
        self.fit - self.nearest.likeness()
    }
}
