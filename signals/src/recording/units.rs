//! Settles from the data the units that a header leaves out.

use super::names::STANDARD_GRAVITY;
use super::{Fault, pace};
use crate::{Motion, Reading};
use ndarray::{Array2, ArrayView2, Axis, aview2, s};
use std::ops::RangeInclusive;

/// Seconds, milliseconds, microseconds and nanoseconds.
const TICKS_A_SECOND: [f64; 4] = [1.0, 1e3, 1e6, 1e9];
/// Unix time from 2001 to 2096.
const EPOCH_S: RangeInclusive<f64> = 1e9..=4e9;
/// A spreadsheet's count of days, from 1982 to 2091.
const SERIAL_DAYS: RangeInclusive<f64> = 30_000.0..=70_000.0;
/// From 500 Hz to 5 Hz, so that a rate just too slow is still named as the cause.
const MOTION_STEP_S: RangeInclusive<f64> = 0.002..=0.2;
/// The median size of the acceleration, from lying still to running.
const GRAVITY_G: RangeInclusive<f64> = 0.7..=2.0;
/// The spread of the rate of turn over that of the acceleration is 0.4 to 8 rad/s per g, for people
/// who sit, walk or run, and so 24 or more in deg/s.
const RADS_PER_G_BELOW: f64 = 10.0;
const DEGS_PER_G_ABOVE: f64 = 20.0;

const TIME: Fault = Fault::UnknownUnit("the time", "t_s, t_ms, t_us or t_ns");
const ACCEL: Fault = Fault::UnknownUnit(
    "the acceleration, which must include gravity,",
    "ax_g, ax_mg or ax_ms2, and likewise for y and z",
);
const GYRO: Fault = Fault::UnknownUnit(
    "the rate of turn",
    "gx_rads or gx_dps, and likewise for y and z",
);

/// The quantities whose columns give no unit.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Unstated {
    pub time: bool,
    pub accel: bool,
    pub gyro: bool,
    pub pressure: bool,
}

/// How many of a file's units make one of ours. Where the data cannot tell, they are taken to be
/// ours, which are also the Sense HAT's.
pub struct Units {
    time: f64,
    accel: f32,
    gyro: f32,
    pressure: f32,
    is_gyro_unstated: bool,
    doubt: Option<Fault>,
}

impl Units {
    /// `first` are a recording's first readings, as written.
    pub fn settle(unstated: Unstated, first: &[Reading]) -> Self {
        // Rows without motion set the pace only where there are no others.
        let has_motion = first.iter().any(|each| each.motion.is_some());
        let timed = first
            .iter()
            .filter(|each| each.motion.is_some() == has_motion);
        let times: Vec<_> = timed.map(|each| each.t_s).collect();
        let motions: Vec<_> = first.iter().filter_map(|each| each.motion).collect();
        let accel = finite(motions.iter().map(|motion| motion.accel_g));
        let gyro = finite(motions.iter().map(|motion| motion.gyro_rads));
        let steps = times.iter().zip(times.iter().skip(1)).map(|(a, b)| b - a);
        let step = median(steps.filter(|step| *step > 0.0));

        let unless_stated = |unstated, found: Option<f64>| if unstated { found } else { Some(1.0) };
        let per_g = unless_stated(unstated.accel, per_g(accel.view()));
        let accel_g = accel / per_g.unwrap_or(1.0);
        let start = first.first().map_or(0.0, |reading| reading.t_s);
        let per_s = unless_stated(unstated.time, per_second(start, step, accel_g.view()));
        let is_slow = pace::is_slow(step / per_s.unwrap_or(1.0));
        let per_rads = unless_stated(unstated.gyro, per_rads(gyro.view(), accel_g.view()));
        // Rows far apart say nothing of how turning and acceleration go together.
        let per_rads = per_rads.filter(|_| !is_slow);
        let doubt = match (per_s, per_g, per_rads) {
            (None, ..) => Some(TIME),
            _ if is_slow => None,
            (_, None, _) => Some(ACCEL),
            (.., None) => Some(GYRO),
            _ => None,
        };
        Self {
            time: per_s.unwrap_or(1.0),
            accel: per_g.unwrap_or(1.0) as f32,
            gyro: per_rads.unwrap_or(1.0) as f32,
            pressure: if unstated.pressure {
                per_hpa(first)
            } else {
                1.0
            },
            is_gyro_unstated: unstated.gyro,
            doubt,
        }
    }

    pub fn convert(&self, mut reading: Reading) -> Reading {
        reading.t_s /= self.time;
        if let Some(motion) = &mut reading.motion {
            motion.accel_g = motion.accel_g.map(|value| value / self.accel);
            motion.gyro_rads = motion.gyro_rads.map(|value| value / self.gyro);
        }
        if let Some(air) = &mut reading.surroundings {
            air.pressure_hpa = air.pressure_hpa.map(|value| value / self.pressure);
        }
        reading
    }

    /// Whether a converted reading's units are sure enough to judge motion by.
    pub fn check_motion(&self, reading: &Reading) -> Result<(), Fault> {
        let mut rates = reading.motion.iter().flat_map(|motion| motion.gyro_rads);
        // A quiet start in deg/s can pass for rad/s.
        if self.is_gyro_unstated
            && self.gyro == 1.0
            && rates.any(|rate| rate.abs() > Motion::MAX_GYRO_RADS)
        {
            return Err(GYRO);
        }
        self.doubt.clone().map_or(Ok(()), Err)
    }
}

fn per_second(start: f64, step: f64, accel_g: ArrayView2<f64>) -> Option<f64> {
    let giving = |range: RangeInclusive<f64>, ticks: f64| {
        let mut units = TICKS_A_SECOND.into_iter();
        units.find(|unit| range.contains(&(ticks / unit)))
    };
    if SERIAL_DAYS.contains(&start) && step < *MOTION_STEP_S.start() {
        return Some(1.0 / 86_400.0);
    }
    // A counter of small ticks can be as large as Unix time, but then its steps are long.
    let epoch = giving(EPOCH_S, start).filter(|unit| step.is_nan() || step / unit < 1e3);
    // Steps of 10 may be 100 Hz in milliseconds, or a slow log in seconds.
    epoch.or(match giving(MOTION_STEP_S, step) {
        None | Some(1.0) => Some(1.0),
        unit => unit.filter(|_| flows(accel_g)),
    })
}

/// Whether the device moves, and each row follows on from the last as only fast sampling shows.
fn flows(accel_g: ArrayView2<f64>) -> bool {
    let rows = accel_g.nrows();
    if rows < 2 {
        return false;
    }
    let changes = &accel_g.slice(s![1.., ..]) - &accel_g.slice(s![..-1, ..]);
    (0.02..spread(accel_g)).contains(&median_size(changes.view()))
}

fn per_g(accel: ArrayView2<f64>) -> Option<f64> {
    let (size, mean) = (median_size(accel), accel.mean_axis(Axis(0))?);
    // Without gravity the mean is near 0, whatever the size.
    let has_gravity = mean.dot(&mean).sqrt() > 0.3 * size;
    let mut units = [1.0, STANDARD_GRAVITY].into_iter();
    units.find(|unit| has_gravity && GRAVITY_G.contains(&(size / unit)))
}

fn per_rads(gyro: ArrayView2<f64>, accel_g: ArrayView2<f64>) -> Option<f64> {
    let (turning, shaking) = (spread(gyro), spread(accel_g));
    if turning <= RADS_PER_G_BELOW * shaking {
        return Some(1.0);
    }
    (turning >= DEGS_PER_G_ABOVE * shaking).then_some(1f64.to_degrees())
}

fn per_hpa(readings: &[Reading]) -> f32 {
    let air = readings.iter().filter_map(|reading| reading.surroundings);
    match median(air.filter_map(|air| air.pressure_hpa).map(f64::from)) {
        30_000.0.. => 100.0,
        30.0..130.0 => 0.1,
        _ => 1.0,
    }
}

fn finite(vectors: impl Iterator<Item = [f32; 3]>) -> Array2<f64> {
    let is_finite = |vector: &[f32; 3]| vector.iter().all(|value| value.is_finite());
    aview2(&vectors.filter(is_finite).collect::<Vec<_>>()).mapv(f64::from)
}

fn spread(vectors: ArrayView2<f64>) -> f64 {
    match vectors.nrows() {
        0 => 0.0,
        _ => vectors.var_axis(Axis(0), 0.0).sum().sqrt(),
    }
}

fn median_size(vectors: ArrayView2<f64>) -> f64 {
    median(vectors.rows().into_iter().map(|row| row.dot(&row).sqrt()))
}

/// NaN of nothing.
fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(f64::NAN)
}
