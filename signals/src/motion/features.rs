//! What is kept of a window of movement.

use detectors::series::{correlations, differences, standardised};
use ndarray::{Array1, Array2, ArrayView2};

const AXES: usize = 6;
/// In samples. A lag shows which axis leads which.
const SWING_LAGS: [usize; 2] = [0, 3];
const JERK_LAGS: [usize; 3] = [0, 2, 4];
/// Jerk correlates more weakly than swing, yet says more about who is moving.
const JERK_WEIGHT: f32 = 2.0;

/// A summary of 3 s of movement, from which the readings cannot be rebuilt.
///
/// Stored profiles hold these: a change of meaning needs a new profile format.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    /// How hard the device moves, which mostly tells the activity: ln of a spread in g.
    pub(super) vigour: f32,
    /// How the axes move together, which mostly tells the person. A unit vector.
    pub(super) style: Array1<f32>,
}

impl Features {
    /// Lag 0 gives each pair of axes once; the three others give each ordered pair.
    pub(super) const STYLE_LEN: usize = AXES * (AXES - 1) + 3 * AXES * AXES;

    pub(super) fn of(window: ArrayView2<f32>, spread_g: f32) -> Self {
        let swing = standardised(window);
        let jerk = standardised(differences(window).view());
        let style: Array1<f32> = coupling(&swing, &SWING_LAGS)
            .chain(coupling(&jerk, &JERK_LAGS).map(|value| JERK_WEIGHT * value))
            .collect();
        let length = style.dot(&style).sqrt().max(f32::EPSILON);
        Self {
            vigour: spread_g.ln(),
            style: style / length,
        }
    }
}

fn coupling(series: &Array2<f32>, lags: &[usize]) -> impl Iterator<Item = f32> {
    lags.iter().flat_map(|&lag| {
        let entries = correlations(series.view(), lag).into_iter().enumerate();
        let informative = entries.filter(move |(at, _)| lag > 0 || at / AXES < at % AXES);
        informative.map(|(_, value)| value)
    })
}
