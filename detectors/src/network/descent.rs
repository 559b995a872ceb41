//! Training in small batches, by Adam (Kingma and Ba, 2015).

use super::Network;
use fastrand::Rng;
use ndarray::{ArrayView2, Axis};

const BATCH: usize = 32;
/// How much of the gradient's mean, and of its mean square, each step keeps.
const MEMORY: (f64, f64) = (0.9, 0.999);

/// How long and how fast to train.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Descent {
    /// Passes over the rows.
    pub epochs: usize,
    /// The size of a step.
    pub rate: f64,
    /// The pull of each parameter towards 0.
    pub decay: f64,
}

impl Descent {
    /// Brings the network's outputs towards the targets. `None` if the shapes do not fit.
    pub fn train(
        self,
        network: &mut Network,
        rows: ArrayView2<f64>,
        targets: ArrayView2<f64>,
        rng: &mut Rng,
    ) -> Option<()> {
        let mut order: Vec<_> = (0..rows.nrows().min(targets.nrows())).collect();
        let mut moments = vec![(0.0, 0.0); network.parameters.len()];
        let mut unfilled = (1.0, 1.0);
        for _ in 0..self.epochs {
            rng.shuffle(&mut order);
            for batch in order.chunks(BATCH) {
                let (rows, targets) = (rows.select(Axis(0), batch), targets.select(Axis(0), batch));
                let (_, gradient) = network.gradient(rows.view(), targets.view())?;
                unfilled = (unfilled.0 * MEMORY.0, unfilled.1 * MEMORY.1);
                let (rate, boost) = (self.rate / (1.0 - unfilled.0), 1.0 / (1.0 - unfilled.1));
                let each = network
                    .parameters
                    .iter_mut()
                    .zip(&mut moments)
                    .zip(gradient);
                for ((parameter, (mean, square)), slope) in each {
                    let slope = slope + self.decay * *parameter;
                    *mean = MEMORY.0 * *mean + (1.0 - MEMORY.0) * slope;
                    *square = MEMORY.1 * *square + (1.0 - MEMORY.1) * slope * slope;
                    *parameter -= rate * *mean / (f64::sqrt(*square * boost) + 1e-8);
                    // A dead unit's weights decay into subnormal numbers, which are very slow.
                    if parameter.abs() < 1e-30 && mean.abs() < 1e-30 {
                        (*parameter, *mean, *square) = (0.0, 0.0, 0.0);
                    }
                }
            }
        }
        Some(())
    }
}
