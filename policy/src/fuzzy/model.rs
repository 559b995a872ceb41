//! The neuro-fuzzy model: a network with one hidden layer, in the place of the fuzzy system.

use super::Factors;
use detectors::network::{Activation, Network};
use fastrand::Rng;
use ndarray::{Array2, aview2};

const HEADER: &[u8] = b"riskauth access model\n\x01";

/// A network from four factors to a risk.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub Network);

/// Stored bytes that are no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("not a whole access model of this release; `riskctl train` makes one")]
pub struct ModelError;

impl Model {
    /// No stored model is larger.
    pub const MAX_BYTES: u64 = 1 << 20;

    /// An untrained one.
    pub fn new(neurons: usize, rng: &mut Rng) -> Self {
        let shape = [(neurons, Activation::Tanh), (1, Activation::Identity)];
        let mut network = Network::new(Factors::NAMES.len(), &shape, true, rng);
        network.spread_first_layer();
        Self(network)
    }

    /// The network's inputs, which run from -1 to 1.
    pub fn inputs(factors: &[Factors]) -> Array2<f64> {
        let rows: Vec<_> = factors.iter().map(|factors| factors.values()).collect();
        aview2(&rows).mapv(|value| 2.0 * value - 1.0)
    }

    /// The risk in [0, 1].
    pub fn risk(&self, factors: Factors) -> f64 {
        self.output(factors)
            .map_or(1.0, |risk| risk.clamp(0.0, 1.0))
    }

    fn output(&self, factors: Factors) -> Option<f64> {
        let outputs = self.0.outputs(Self::inputs(&[factors]).view())?;
        outputs.first().copied().filter(|risk| risk.is_finite())
    }

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        // Writing to memory cannot fail.
        postcard::serialize_with_flavor(&self.0, HEADER.to_vec()).unwrap_or_default()
    }

    /// Checks and loads the stored form.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ModelError> {
        let body = bytes.strip_prefix(HEADER);
        let body = body.filter(|_| bytes.len() as u64 <= Self::MAX_BYTES);
        body.and_then(|body| postcard::from_bytes_exact(body).ok())
            .map(Self)
            .filter(|model| model.output(Factors::default()).is_some())
            .ok_or(ModelError)
    }
}
