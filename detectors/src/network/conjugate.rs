//! The two conjugate-gradient trainers.

use super::Network;
use super::batch::Problem;
use ndarray::Array1;

/// Tries at one step before training ends.
const TRIES: usize = 30;

/// Fletcher and Reeves (1964), starting afresh by Powell's test. The line search fits a parabola.
pub(super) fn fletcher_reeves(
    problem: Problem<'_>,
    mut network: Network,
) -> impl Iterator<Item = Network> {
    let (mut before, mut distance) = (None::<(Array1<f64>, Array1<f64>)>, 0.01);
    std::iter::from_fn(move || {
        let (loss, gradient) = problem.gradient(&network)?;
        let square = gradient.dot(&gradient);
        let conjugate = before
            .take()
            .filter(|(old, _)| gradient.dot(old).abs() < 0.2 * square);
        let conjugate =
            conjugate.map(|(old, direction)| direction * (square / old.dot(&old)) - &gradient);
        let direction = conjugate
            .filter(|direction| direction.dot(&gradient) < 0.0)
            .unwrap_or_else(|| -&gradient);
        let slope = direction.dot(&gradient);
        for _ in 0..TRIES {
            let rise = problem.loss(&network.moved(distance, &direction))? - loss;
            let bend = (rise - slope * distance) / distance.powi(2);
            let lowest = if bend > 0.0 {
                -slope / (2.0 * bend)
            } else {
                f64::MAX
            };
            distance = lowest.max(distance / 10.0).min(distance * 10.0);
            let next = network.moved(distance, &direction);
            if problem.loss(&next)? < loss {
                (network, before) = (next, Some((gradient, direction)));
                return Some(network.clone());
            }
            distance /= 2.0;
        }
        None
    })
}

/// Møller (1993): the curvature along the direction comes from a second gradient close by.
pub(super) fn scaled(problem: Problem<'_>, mut network: Network) -> impl Iterator<Item = Network> {
    const NEARBY: f64 = 5e-5;
    let mut state = problem
        .gradient(&network)
        .map(|(loss, gradient)| (loss, -&gradient, gradient));
    let mut damping = 5e-7;
    (1..).map_while(move |epoch| {
        let (loss, direction, gradient) = state.take()?;
        let (square, slope) = (direction.dot(&direction), direction.dot(&gradient));
        let nudge = NEARBY / square.sqrt();
        let bend = (problem.gradient(&network.moved(nudge, &direction))?.1 - &gradient)
            .dot(&direction)
            / nudge;
        for _ in 0..TRIES {
            if bend + damping * square <= 0.0 {
                damping = -2.0 * bend / square;
            }
            let damped = bend + damping * square;
            let next = network.moved(-slope / damped, &direction);
            let (next_loss, next_gradient) = problem.gradient(&next)?;
            let gain = 2.0 * damped * (loss - next_loss) / slope.powi(2);
            match gain {
                0.75.. => damping /= 4.0,
                0.25.. => {}
                _ => damping += damped * (1.0 - gain) / square,
            }
            if gain > 0.0 {
                let kept =
                    (next_gradient.dot(&gradient) - next_gradient.dot(&next_gradient)) / slope;
                let kept = if epoch % network.parameters.len() == 0 {
                    0.0
                } else {
                    kept
                };
                state = Some((next_loss, direction * kept - &next_gradient, next_gradient));
                network = next;
                return Some(network.clone());
            }
        }
        None
    })
}
