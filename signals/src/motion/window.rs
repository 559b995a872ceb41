//! What is kept of 3 s of motion.

use detectors::linear::logarithm;
use ndarray::{Array1, Array2, ArrayView2, Axis, arr1, arr2, s};
use serde::{Deserialize, Serialize};

/// In samples. The six axes at each lag make 18 series, whose covariance holds both the spectrum
/// and which axis leads which.
const MOVING_LAGS: [usize; 3] = [0, 2, 5];
const STILL_LAGS: [usize; 3] = [0, 1, 3];
const SERIES: usize = 18;
/// Brings rad/s to the size of g.
const TURN_WEIGHT: f32 = 0.4;
const VARIANCE_FLOOR: f32 = 1e-3;
/// Values are kept to this many parts of 1.
const PRECISION: f32 = 1000.0;

/// The upper triangle of the covariance's logarithm, and the six means.
pub(super) const WIDTH: usize = SERIES * (SERIES + 1) / 2 + 6;

/// The axes in which a window is looked at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Frame {
    /// The body's: up, the main axis of swing, and the third. The same however the device is turned.
    Body,
    /// The device's, which also show how someone holds it.
    Device,
}

impl Frame {
    pub const BOTH: [Self; 2] = [Self::Body, Self::Device];
}

/// A summary of 3 s of motion, from which the readings cannot be rebuilt.
///
/// Stored profiles hold these: a change of meaning needs a new profile format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    moving: bool,
    /// Whether a gap or a rest came just before it.
    pub(super) opens_stretch: bool,
    /// The logarithms of the spreads of force and of turning, which mostly tell the activity.
    vigour: [i16; 2],
    /// The rows that turn the device's axes into the body's.
    body: [[i16; 3]; 3],
    /// In the device's frame.
    features: Vec<i16>,
}

/// The spread of the acceleration's magnitude.
pub(super) fn force_spread(samples: ArrayView2<f32>) -> f32 {
    samples
        .slice(s![.., ..3])
        .map_axis(Axis(1), |force| force.dot(&force).sqrt())
        .std(0.0)
}

impl Window {
    pub(super) fn of(samples: ArrayView2<f32>, moving: bool, opens_stretch: bool) -> Option<Self> {
        let mean = samples.mean_axis(Axis(0))?;
        let turning = samples
            .slice(s![.., 3..])
            .var_axis(Axis(0), 0.0)
            .sum()
            .sqrt();
        let weighted =
            (&samples - &mean) * arr1(&[1.0, 1.0, 1.0, TURN_WEIGHT, TURN_WEIGHT, TURN_WEIGHT]);
        // What tells still people apart is their tremor and pulse, which slow sway would drown.
        let covariance = match moving {
            true => lagged_covariance(weighted.view(), MOVING_LAGS),
            false => lagged_covariance(
                (&weighted.slice(s![1.., ..]) - &weighted.slice(s![..-1, ..])).view(),
                STILL_LAGS,
            ),
        }?;
        let body = body_axes(mean.slice(s![..3]).to_owned(), covariance.view(), moving);
        let features = flatten(&logarithm(covariance.view(), VARIANCE_FLOOR)?, &mean);
        Some(Self {
            moving,
            opens_stretch,
            vigour: [force_spread(samples), turning].map(|spread| fixed(spread.max(1e-4).ln())),
            body: body.map(|axis| axis.map(fixed)),
            features: features.iter().copied().map(fixed).collect(),
        })
    }

    /// Whether the device was carried about, not held by someone who sat or stood.
    pub fn is_moving(&self) -> bool {
        self.moving
    }

    pub(super) fn is_whole(&self) -> bool {
        self.features.len() == WIDTH
    }

    /// How far another window is in how hard the device moves.
    pub(super) fn vigour_distance(&self, other: &Self) -> f32 {
        let ([a, b], [c, d]) = (self.vigour.map(real), other.vigour.map(real));
        ((a - c).powi(2) + (b - d).powi(2)).sqrt()
    }

    /// The cosine between the device's tilt here and in another window.
    pub(super) fn tilt_likeness(&self, other: &Self) -> f32 {
        let ([.., up], [.., other]) = (self.body, other.body);
        up.into_iter()
            .zip(other)
            .map(|(a, b)| real(a) * real(b))
            .sum()
    }

    pub(super) fn features(&self, frame: Frame) -> Array1<f32> {
        let mut features = self.features.iter().copied().map(real);
        if frame == Frame::Device {
            return features.collect();
        }
        let (mut matrix, mut turn) = (
            Array2::zeros((SERIES, SERIES)),
            Array2::zeros((SERIES, SERIES)),
        );
        for ((row, column), value) in triangle().zip(&mut features) {
            for place in [(row, column), (column, row)] {
                matrix
                    .get_mut(place)
                    .into_iter()
                    .for_each(|cell| *cell = value);
            }
        }
        let body = arr2(&self.body.map(|axis| axis.map(real)));
        for at in (0..SERIES).step_by(3) {
            turn.slice_mut(s![at..at + 3, at..at + 3]).assign(&body);
        }
        // Turning commutes with the logarithm.
        let mean = turn
            .slice(s![..6, ..6])
            .dot(&features.collect::<Array1<f32>>());
        flatten(&turn.dot(&matrix).dot(&turn.t()), &mean)
    }
}

fn lagged_covariance(series: ArrayView2<f32>, lags: [usize; 3]) -> Option<Array2<f32>> {
    let length = series.nrows().checked_sub(*lags.last()?)?;
    let shifted = lags.map(|lag| series.slice_move(s![lag..lag + length, ..]));
    let wide = ndarray::concatenate(Axis(1), &shifted).ok()?;
    Some(wide.t().dot(&wide) / length as f32)
}

/// Up is where the mean force points. The swing is the level axis with the most turning, and
/// points the way that goes with rising.
fn body_axes(force: Array1<f32>, covariance: ArrayView2<f32>, moving: bool) -> [[f32; 3]; 3] {
    let unit = |vector: Array1<f32>| &vector / vector.dot(&vector).sqrt().max(f32::EPSILON);
    let up = unit(force);
    let is_flat = up.get(2).is_some_and(|z| z.abs() > 0.7);
    let east = unit(cross(
        &up,
        &arr1(&if is_flat {
            [1.0, 0.0, 0.0]
        } else {
            [0.0, 0.0, 1.0]
        }),
    ));
    let north = cross(&up, &east);
    let turning =
        |a: &Array1<f32>, b: &Array1<f32>| a.dot(&covariance.slice(s![3..6, 3..6]).dot(b));
    let angle =
        (2.0 * turning(&east, &north)).atan2(turning(&east, &east) - turning(&north, &north)) / 2.0;
    let swing = east * angle.cos() + north * angle.sin();
    let with_rising = match moving {
        true => covariance.slice(s![..3, 3..6]).to_owned(),
        false => &covariance.slice(s![..3, 9..12]) - &covariance.slice(s![6..9, 3..6]),
    };
    let swing = &swing * up.dot(&with_rising.dot(&swing)).signum();
    [&swing, &cross(&up, &swing), &up].map(components)
}

fn components(vector: &Array1<f32>) -> [f32; 3] {
    std::array::from_fn(|axis| vector.get(axis).copied().unwrap_or_default())
}

fn cross(a: &Array1<f32>, b: &Array1<f32>) -> Array1<f32> {
    let ([ax, ay, az], [bx, by, bz]) = (components(a), components(b));
    arr1(&[ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])
}

fn triangle() -> impl Iterator<Item = (usize, usize)> {
    (0..SERIES).flat_map(|row| (row..SERIES).map(move |column| (row, column)))
}

fn flatten(matrix: &Array2<f32>, mean: &Array1<f32>) -> Array1<f32> {
    triangle()
        .filter_map(|place| matrix.get(place))
        .chain(mean)
        .copied()
        .collect()
}

fn fixed(value: f32) -> i16 {
    (value * PRECISION).round() as i16
}

fn real(value: i16) -> f32 {
    f32::from(value) / PRECISION
}
