//! Training on all the rows at once: what the three trainers share.

use super::{Network, conjugate, levenberg};
use ndarray::{Array1, ArrayView2, Axis};

/// Rows that go through the network together: few enough to stay in the cache.
pub(super) const CHUNK: usize = 256;

/// A way to fit a network with one output by least squares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trainer {
    /// Levenberg and Marquardt's damped Gauss-Newton steps.
    LevenbergMarquardt,
    /// Conjugate gradients by Fletcher and Reeves, with a line search.
    FletcherReeves,
    /// Møller's scaled conjugate gradients, which need none.
    ScaledConjugateGradient,
}

impl Trainer {
    /// The network after each epoch, until no step improves it. There is none if the shapes do not fit.
    pub fn epochs<'a>(
        self,
        network: Network,
        rows: ArrayView2<'a, f64>,
        targets: ArrayView2<'a, f64>,
    ) -> Box<dyn Iterator<Item = Network> + 'a> {
        let problem = Problem { rows, targets };
        match self {
            Self::LevenbergMarquardt => Box::new(levenberg::epochs(problem, network)),
            Self::FletcherReeves => Box::new(conjugate::fletcher_reeves(problem, network)),
            Self::ScaledConjugateGradient => Box::new(conjugate::scaled(problem, network)),
        }
    }
}

/// Its loss is the mean over the rows of half the squared error.
#[derive(Clone, Copy)]
pub(super) struct Problem<'a> {
    pub rows: ArrayView2<'a, f64>,
    pub targets: ArrayView2<'a, f64>,
}

impl Problem<'_> {
    pub fn loss(&self, network: &Network) -> Option<f64> {
        let squares = self.chunks().map(|(rows, targets)| {
            let outputs = network
                .outputs(rows)
                .filter(|outputs| outputs.dim() == targets.dim())?;
            Some((outputs - targets).pow2().sum())
        });
        Some(squares.sum::<Option<f64>>()? / (2 * self.rows.nrows()) as f64)
    }

    pub fn gradient(&self, network: &Network) -> Option<(f64, Array1<f64>)> {
        let (mut loss, mut gradient) = (0.0, Array1::zeros(network.parameters.len()));
        for (rows, targets) in self.chunks() {
            let share = rows.nrows() as f64 / self.rows.nrows() as f64;
            let (own_loss, own) = network.gradient(rows, targets)?;
            loss += share * own_loss;
            gradient.scaled_add(share, &Array1::from(own));
        }
        Some((loss, gradient))
    }

    fn chunks(&self) -> impl Iterator<Item = (ArrayView2<'_, f64>, ArrayView2<'_, f64>)> {
        self.rows
            .axis_chunks_iter(Axis(0), CHUNK)
            .zip(self.targets.axis_chunks_iter(Axis(0), CHUNK))
    }
}

impl Network {
    /// Itself, with its parameters moved so far along a direction.
    pub(super) fn moved(&self, distance: f64, direction: &Array1<f64>) -> Self {
        let mut moved = self.clone();
        moved
            .parameters
            .iter_mut()
            .zip(direction)
            .for_each(|(parameter, along)| *parameter += distance * along);
        moved
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::network::Activation::{Identity, Tanh};
    use ndarray::Array2;

    #[test]
    fn each_trainer_only_ever_lowers_the_loss_and_levenberg_marquardt_lowers_it_most() {
        let mut rng = fastrand::Rng::with_seed(1);
        let rows = Array2::from_shape_simple_fn((300, 2), || 2.0 * rng.f64() - 1.0);
        let targets = rows
            .map_axis(Axis(1), |row| (2.0 * row[0]).sin() * row[1])
            .insert_axis(Axis(1));
        let start = Network::new(2, &[(8, Tanh), (1, Identity)], true, &mut rng);
        let problem = Problem {
            rows: rows.view(),
            targets: targets.view(),
        };
        let trainers = [
            Trainer::LevenbergMarquardt,
            Trainer::FletcherReeves,
            Trainer::ScaledConjugateGradient,
        ];
        let ends = trainers.map(|trainer| {
            let epochs = trainer
                .epochs(start.clone(), rows.view(), targets.view())
                .take(150);
            let losses: Vec<_> = epochs
                .map(|network| problem.loss(&network).unwrap())
                .collect();
            assert!(losses.is_sorted_by(|a, b| a >= b), "{trainer:?}");
            assert_eq!(
                trainer
                    .epochs(start.clone(), rows.view(), rows.view())
                    .count(),
                0
            );
            *losses.last().unwrap()
        });
        assert!(
            ends[0] < 1e-5 && ends.iter().all(|end| (ends[0]..3e-3).contains(end)),
            "{ends:?}"
        );
    }
}
