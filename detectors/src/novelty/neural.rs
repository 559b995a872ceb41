//! The detectors that are networks. Their training follows PyOD's defaults.

use crate::network::Activation::{Identity, Relu};
use crate::network::{Descent, Network};
use crate::scaling::Scaling;
use fastrand::Rng;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// Rows that are scored at once: few enough to stay in the cache.
const BATCH: usize = 256;

/// Ruff and others' Deep SVDD: a network that draws normal rows towards one point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Svdd {
    scaling: Scaling,
    network: Network,
    centre: Vec<f64>,
}

impl Svdd {
    const DESCENT: Descent = Descent {
        epochs: 100,
        rate: 1e-4,
        decay: 2.5e-7,
    };
    /// With biases, or a centre at 0, the network would learn to ignore its input.
    const LEAST_CENTRE: f64 = 0.1;

    pub fn fit(rows: ArrayView2<f64>, hidden: [usize; 2], rng: &mut Rng) -> Option<Self> {
        let scaling = Scaling::standard(rows);
        let rows = scaling.apply(rows);
        let mut network =
            Network::new(rows.ncols(), &hidden.map(|units| (units, Relu)), false, rng);
        let centre = network.outputs(rows.view())?.mean_axis(Axis(0))?;
        let centre = centre.mapv(|mean| {
            if mean > 0.0 {
                mean.max(Self::LEAST_CENTRE)
            } else {
                0.0
            }
        });
        let targets = centre.broadcast((rows.nrows(), centre.len()))?;
        Self::DESCENT.train(&mut network, rows.view(), targets, rng)?;
        Some(Self {
            scaling,
            network,
            centre: centre.to_vec(),
        })
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Option<Vec<f64>> {
        let centre = ArrayView1::from(&self.centre);
        squared_errors(rows, &self.scaling, &self.network, |inputs, outputs| {
            let centres = centre.broadcast((inputs.nrows(), centre.len()))?;
            squared_gaps(outputs, centres)
        })
    }
}

/// A network that learns to give normal rows back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Autoencoder {
    scaling: Scaling,
    network: Network,
}

impl Autoencoder {
    const DESCENT: Descent = Descent {
        epochs: 10,
        rate: 1e-3,
        decay: 1e-5,
    };

    pub fn fit(rows: ArrayView2<f64>, [outer, inner]: [usize; 2], rng: &mut Rng) -> Option<Self> {
        let scaling = Scaling::standard(rows);
        let rows = scaling.apply(rows);
        let shape = [
            (outer, Relu),
            (inner, Relu),
            (inner, Relu),
            (outer, Relu),
            (rows.ncols(), Identity),
        ];
        let mut network = Network::new(rows.ncols(), &shape, true, rng);
        Self::DESCENT.train(&mut network, rows.view(), rows.view(), rng)?;
        Some(Self { scaling, network })
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Option<Vec<f64>> {
        let errors = squared_errors(rows, &self.scaling, &self.network, |inputs, outputs| {
            squared_gaps(outputs, inputs.view())
        });
        Some(errors?.into_iter().map(f64::sqrt).collect())
    }
}

/// What `compare` makes of the scaled inputs and the outputs, batch after batch.
fn squared_errors(
    rows: ArrayView2<f64>,
    scaling: &Scaling,
    network: &Network,
    compare: impl Fn(&Array2<f64>, &Array2<f64>) -> Option<Vec<f64>>,
) -> Option<Vec<f64>> {
    let mut errors = Vec::with_capacity(rows.nrows());
    for batch in rows.axis_chunks_iter(Axis(0), BATCH) {
        let inputs = scaling.apply(batch);
        errors.extend(compare(&inputs, &network.outputs(inputs.view())?)?);
    }
    Some(errors)
}

fn squared_gaps(outputs: &Array2<f64>, targets: ArrayView2<f64>) -> Option<Vec<f64>> {
    let mut sums = vec![0.0; outputs.nrows()];
    for (outputs, targets) in outputs.columns().into_iter().zip(targets.columns()) {
        let each = ndarray::Zip::from(&mut sums).and(outputs).and(targets);
        each.for_each(|sum, output, target| *sum += (output - target).powi(2));
    }
    (outputs.dim() == targets.dim()).then_some(sums)
}
