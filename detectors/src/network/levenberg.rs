//! Levenberg-Marquardt.
//!
//! The gradient and the loss are those of all the rows. The curvature costs the square of the
//! parameters for each row, so it is taken from another share of the rows in each epoch.

use super::Network;
use super::batch::{CHUNK, Problem};
use nalgebra::{DMatrix, DVector};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, Axis, Slice};

const ROWS_A_PARAMETER: usize = 12;
const FIRST_DAMPING: f64 = 1e-2;
/// With more, no step is left to take.
const MAX_DAMPING: f64 = 1e6;
const MIN_DAMPING: f64 = 1e-14;

pub(super) fn epochs(problem: Problem<'_>, mut network: Network) -> impl Iterator<Item = Network> {
    let shares =
        (problem.rows.nrows() / (ROWS_A_PARAMETER * network.parameters.len()).max(1)).max(1);
    let mut damping = FIRST_DAMPING;
    (0..shares as isize).cycle().map_while(move |share| {
        let (loss, gradient) = problem.gradient(&network)?;
        let gradient = DVector::from_vec(gradient.to_vec());
        let curvature = curvature(
            &network,
            problem
                .rows
                .slice_axis(Axis(0), Slice::new(share, None, shares as isize)),
        )?;
        while damping < MAX_DAMPING {
            let damped = &curvature + DMatrix::identity(gradient.len(), gradient.len()) * damping;
            if let Some(step) = damped.cholesky().map(|factor| factor.solve(&gradient)) {
                let next = network.moved(-1.0, &Array1::from_iter(step.iter().copied()));
                let gain = (loss - problem.loss(&next)?)
                    / (step.dot(&(&step * damping + &gradient)) / 2.0);
                if gain > 0.0 {
                    // Nielsen's rule: the better the step was foreseen, the less damping.
                    damping = (damping * (1.0 - (2.0 * gain - 1.0).powi(3)).max(1.0 / 3.0))
                        .max(MIN_DAMPING);
                    network = next;
                    return Some(network.clone());
                }
            }
            damping *= 4.0;
        }
        None
    })
}

/// The mean outer product of each row's derivatives.
fn curvature(network: &Network, rows: ArrayView2<f64>) -> Option<DMatrix<f64>> {
    let size = network.parameters.len();
    let mut sum = Array2::zeros((size, size));
    for chunk in rows.axis_chunks_iter(Axis(0), CHUNK) {
        let jacobian = jacobian(network, chunk)?;
        // It is symmetric, and the factorisation reads only the lower half.
        for (block, mut band) in sum.axis_chunks_iter_mut(Axis(0), CHUNK).enumerate() {
            let (start, end) = (block * CHUNK, block * CHUNK + band.nrows());
            let (own, earlier) = (
                jacobian.slice_axis(Axis(0), (start..end).into()),
                jacobian.slice_axis(Axis(0), (..end).into()),
            );
            let mut lower = band.slice_axis_mut(Axis(1), (..end).into());
            general_mat_mul(
                (rows.nrows() as f64).recip(),
                &own,
                &earlier.t(),
                1.0,
                &mut lower,
            );
        }
    }
    Some(DMatrix::from_row_iterator(size, size, sum))
}

/// The derivatives of the one output: a row for each parameter, and a column for each case.
fn jacobian(network: &Network, rows: ArrayView2<f64>) -> Option<Array2<f64>> {
    let trace = network.forward(rows)?;
    let ones = Array2::ones(trace.last().filter(|outputs| outputs.nrows() == 1)?.dim());
    let mut jacobian = Array2::zeros((network.parameters.len(), rows.nrows()));
    let mut end = jacobian.nrows();
    network.backward(rows, trace, ones, |layer, inputs, slopes| {
        end = end.checked_sub(layer.parameters())?;
        let mut own = jacobian.outer_iter_mut().skip(end);
        for slopes in slopes.outer_iter() {
            for (inputs, mut derivatives) in inputs.outer_iter().zip(own.by_ref()) {
                derivatives.assign(&(&slopes * &inputs));
            }
        }
        let biases = slopes
            .outer_iter()
            .take(layer.parameters() - layer.weights());
        biases
            .zip(own)
            .for_each(|(slopes, mut derivatives)| derivatives.assign(&slopes));
        Some(())
    })?;
    Some(jacobian)
}
