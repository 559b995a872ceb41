//! The one feed-forward network.

mod batch;
mod conjugate;
mod descent;
mod levenberg;

pub use batch::Trainer;
pub use descent::Descent;

use crate::lanes::{LANES, Lanes};
use fastrand::Rng;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use serde::{Deserialize, Serialize};

/// What a layer does with its sums.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    /// Nothing.
    Identity,
    /// Cuts off what is negative.
    Relu,
    /// Squashes to between -1 and 1.
    Tanh,
    /// Gives probabilities. It is for the last layer, which then learns by cross-entropy.
    Softmax,
}

impl Activation {
    fn apply(self, sums: &mut Array2<f64>) {
        match self {
            Self::Identity => {}
            Self::Tanh => {
                for chunk in sums
                    .as_slice_memory_order_mut()
                    .unwrap_or_default()
                    .chunks_mut(LANES)
                {
                    let lanes = Lanes::from_array(std::array::from_fn(|at| {
                        chunk.get(at).copied().unwrap_or_default()
                    }));
                    let squashed =
                        1.0 - 2.0 / ((lanes.fast_min(Lanes::splat(30.0)) * 2.0).exp() + 1.0);
                    chunk
                        .iter_mut()
                        .zip(squashed.to_array())
                        .for_each(|(sum, squashed)| *sum = squashed);
                }
            }
            Self::Softmax => {
                *sums -= &sums.fold_axis(Axis(0), f64::MIN, |most, sum| most.max(*sum));
                sums.mapv_inplace(f64::exp);
                *sums /= &sums.sum_axis(Axis(0));
            }
            Self::Relu => sums.mapv_inplace(|sum| if sum > 0.0 { sum } else { 0.0 }),
        }
    }

    /// The derivative, in terms of the output.
    fn slope(self, output: f64) -> f64 {
        match self {
            Self::Identity | Self::Softmax => 1.0,
            Self::Tanh => 1.0 - output * output,
            Self::Relu => f64::from(output > 0.0),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    inputs: usize,
    units: usize,
    activation: Activation,
    is_biased: bool,
}

impl Layer {
    fn weights(&self) -> usize {
        self.inputs.saturating_mul(self.units)
    }

    /// Its weights come first, and then its biases.
    fn parameters(&self) -> usize {
        self.weights()
            .saturating_add(self.units * usize::from(self.is_biased))
    }
}

/// Fully connected layers. All parameters lie in one vector, which is all that a trainer sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    layers: Vec<Layer>,
    parameters: Vec<f64>,
}

/// A row for each unit, and a column for each case.
type Signals = Array2<f64>;

/// A layer with its weights and its biases.
type Part<'a> = (Layer, ArrayView2<'a, f64>, &'a [f64]);

impl Network {
    /// Layers of so many units each, with random parameters drawn as PyTorch draws them.
    pub fn new(
        inputs: usize,
        shape: &[(usize, Activation)],
        is_biased: bool,
        rng: &mut Rng,
    ) -> Self {
        let (mut layers, mut parameters, mut inputs) = (Vec::new(), Vec::new(), inputs);
        for &(units, activation) in shape {
            let layer = Layer {
                inputs,
                units,
                activation,
                is_biased,
            };
            let limit = (inputs.max(1) as f64).sqrt().recip();
            parameters.extend((0..layer.parameters()).map(|_| limit * (2.0 * rng.f64() - 1.0)));
            layers.push(layer);
            inputs = units;
        }
        Self { layers, parameters }
    }

    /// Steepens the first layer so that, as Nguyen and Widrow advise, its units share out inputs
    /// that run from -1 to 1.
    pub fn spread_first_layer(&mut self) {
        if let Some(first) = self.layers.first() {
            let gain = 0.7 * 3f64.sqrt() * (first.units as f64).powf((first.inputs as f64).recip());
            self.parameters
                .iter_mut()
                .take(first.parameters())
                .for_each(|parameter| *parameter *= gain);
        }
    }

    /// A row of outputs for each row. `None` if the rows do not fit, or the network is damaged.
    pub fn outputs(&self, rows: ArrayView2<f64>) -> Option<Array2<f64>> {
        Some(self.forward(rows)?.pop()?.reversed_axes())
    }

    fn parts(&self) -> Option<Vec<Part<'_>>> {
        let mut rest = self.parameters.as_slice();
        let parts = self.layers.iter().map(|layer| {
            let weights = rest
                .split_off(..layer.weights())
                .filter(|all| !all.is_empty())?;
            let biases = rest.split_off(..layer.parameters() - layer.weights())?;
            let weights = ArrayView2::from_shape((layer.units, layer.inputs), weights).ok()?;
            Some((*layer, weights, biases))
        });
        parts.collect()
    }

    /// What each layer gives.
    fn forward(&self, rows: ArrayView2<f64>) -> Option<Vec<Signals>> {
        let mut trace: Vec<Signals> = Vec::with_capacity(self.layers.len());
        for (layer, weights, biases) in self.parts()? {
            let inputs = trace.last().map_or(rows.t(), Signals::view);
            if inputs.nrows() != layer.inputs {
                return None;
            }
            let mut sums = Signals::zeros((layer.units, inputs.ncols()));
            general_mat_mul(1.0, &weights, &inputs, 0.0, &mut sums);
            for (mut unit, bias) in sums.outer_iter_mut().zip(biases) {
                unit += *bias;
            }
            layer.activation.apply(&mut sums);
            trace.push(sums);
        }
        Some(trace)
    }

    /// Carries derivatives by the outputs back. `visit` gets each layer, the last first, with its
    /// inputs and the derivatives by its sums.
    fn backward(
        &self,
        rows: ArrayView2<f64>,
        mut trace: Vec<Signals>,
        mut errors: Signals,
        mut visit: impl FnMut(Layer, ArrayView2<f64>, &Signals) -> Option<()>,
    ) -> Option<()> {
        for (layer, weights, _) in self.parts()?.into_iter().rev() {
            let outputs = trace.pop()?;
            errors.zip_mut_with(&outputs, |error, output| {
                *error *= layer.activation.slope(*output)
            });
            visit(layer, trace.last().map_or(rows.t(), Signals::view), &errors)?;
            if !trace.is_empty() {
                errors = weights.t().dot(&errors);
            }
        }
        Some(())
    }

    /// The mean over the rows of half the squared error, and its gradient by the parameters.
    fn gradient(&self, rows: ArrayView2<f64>, targets: ArrayView2<f64>) -> Option<(f64, Vec<f64>)> {
        let trace = self.forward(rows)?;
        let outputs = trace
            .last()
            .filter(|outputs| outputs.dim() == targets.t().dim())?;
        let errors = outputs - &targets.t();
        let share = (rows.nrows().max(1) as f64).recip();
        let loss = share * errors.fold(0.0, |sum, error| sum + error * error) / 2.0;
        let mut gradient = vec![0.0; self.parameters.len()];
        let mut rest = gradient.as_mut_slice();
        self.backward(rows, trace, errors, |layer, inputs, errors| {
            let own = rest.split_off_mut(rest.len().checked_sub(layer.parameters())?..)?;
            let (weights, biases) = own.split_at_mut_checked(layer.weights())?;
            let mut weights =
                ArrayViewMut2::from_shape((layer.units, layer.inputs), weights).ok()?;
            general_mat_mul(share, errors, &inputs.t(), 0.0, &mut weights);
            for (bias, unit) in biases.iter_mut().zip(errors.axis_iter(Axis(0))) {
                *bias = share * unit.sum();
            }
            Some(())
        })?;
        Some((loss, gradient))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

        #[test]
        fn the_gradient_is_the_slope_of_the_loss(seed: u64, is_biased: bool) {
            let mut rng = fastrand::Rng::with_seed(seed);
            let shape = [(4, Activation::Relu), (2, Activation::Identity)];
            let network = Network::new(3, &shape, is_biased, &mut rng);
            let rows = Array2::from_shape_simple_fn((5, 3), || rng.f64());
            let targets = Array2::from_shape_simple_fn((5, 2), || rng.f64());
            let (loss, gradient) = network.gradient(rows.view(), targets.view()).unwrap();
            for (at, slope) in gradient.iter().enumerate() {
                let mut nudged = network.clone();
                nudged.parameters[at] += 1e-7;
                let rise = nudged.gradient(rows.view(), targets.view()).unwrap().0 - loss;
                prop_assert!((rise / 1e-7 - slope).abs() < 1e-5);
            }
            prop_assert_eq!(network.outputs(targets.view()), None);
        }
    }
}
