//! Plain correlation, for comparison.

use ndarray::{Array2, ArrayView1, Axis};
use signals::Reading;

/// 0.2 s, in rows at 50 Hz.
const MAX_LAG: usize = 10;

/// The size of the acceleration and of the rate of turn, a row each.
pub struct Magnitudes(Array2<f32>);

impl Magnitudes {
    pub fn of(readings: &[Reading]) -> Self {
        let size = |[x, y, z]: [f32; 3]| x.hypot(y).hypot(z);
        let motions = readings.iter().filter_map(|reading| reading.motion);
        let sizes = Vec::from_iter(motions.map(|m| [m.accel_g, m.gyro_rads].map(size)));
        Self(Array2::from(sizes).t().as_standard_layout().into_owned())
    }

    /// The mean of the two Pearson correlations, at the best lag.
    pub fn correlation(&self, other: &Self) -> f64 {
        let length = self.0.ncols().min(other.0.ncols());
        let at = |early: &Self, late: &Self, lag: usize| {
            let early = early.0.slice_axis(Axis(1), (..length - lag).into());
            let late = late.0.slice_axis(Axis(1), (lag..length).into());
            let rows = early.rows().into_iter().zip(late.rows());
            rows.map(|(a, b)| pearson(a, b)).sum::<f32>() / 2.0
        };
        let lags = 0..=MAX_LAG.min(length);
        let both_ways = lags.flat_map(|lag| [at(self, other, lag), at(other, self, lag)]);
        both_ways.fold(-1.0, f32::max).into()
    }
}

fn pearson(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    let [a, b] = [a.view(), b.view()].map(|row| &row - row.mean().unwrap_or_default());
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()
}
