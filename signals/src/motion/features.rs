//! What is kept of a window of movement.

use ndarray::{ArrayView2, Axis};

/// A summary of 3 s of movement, from which the readings cannot be rebuilt.
#[derive(Clone, Debug, PartialEq)]
pub struct Features(pub(super) Vec<f32>);

impl Features {
    pub(super) const LEN: usize = 9;

    pub(super) fn of(accel: ArrayView2<f32>, gyro: ArrayView2<f32>) -> Self {
        let posture = accel.sum_axis(Axis(0)) / accel.nrows() as f32;
        let spreads = [accel.view(), gyro.view()]
            .into_iter()
            .flat_map(|axes| axes.std_axis(Axis(0), 0.0));
        Self(
            spreads
                .map(|spread| (spread + 0.01).ln())
                .chain(posture)
                .collect(),
        )
    }
}
