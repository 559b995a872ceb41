//! Cuts readings at any usable rate into 3 s windows at 50 Hz, 1 s apart.

use super::Features;
use crate::{MOTION_RATE_HZ, Motion, Reading};
use ndarray::{ArrayView2, Axis, aview2};

const WINDOW_LEN: usize = 3 * MOTION_RATE_HZ as usize;
const HOP_LEN: usize = MOTION_RATE_HZ as usize;
/// A longer step is a gap: no window spans it.
const MAX_STEP_S: f64 = 0.11;
/// Beyond the widest ranges of the sensors, a value is a fault.
const MAX_ACCEL_G: f32 = 16.0;
const MAX_GYRO_RADS: f32 = 35.0;
/// A device whose every axis has a smaller spread is at the sensors' noise floor.
const REST_ACCEL_G: f32 = 0.005;
const REST_GYRO_RADS: f32 = 0.01;
/// A larger spread of the acceleration's magnitude is movement.
const MOVING_G: f32 = 0.1;

/// Acceleration, then rate of turn.
type Sample = [f32; 6];

/// What the device did for 3 s.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// It lay at the sensors' noise floor.
    Rest,
    /// It was on someone who sat or stood.
    Still,
    /// It was carried.
    Moving(Features),
}

/// Turns readings into an observation a second.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    samples: Vec<Sample>,
    previous: Option<(f64, Sample)>,
    /// How long after the previous reading the next sample falls.
    due_in_s: f64,
}

impl Observer {
    /// Takes the next reading, and describes the window that it completes.
    pub fn observe(&mut self, reading: &Reading) -> Option<Observation> {
        self.resample(reading.t_s, plausible(&reading.motion?));
        let observation = describe(aview2(self.samples.get(..WINDOW_LEN)?));
        self.samples.drain(..HOP_LEN);
        Some(observation)
    }

    fn resample(&mut self, t_s: f64, sample: Option<Sample>) {
        let current = sample.map(|sample| (t_s, sample));
        match (std::mem::replace(&mut self.previous, current), sample) {
            (Some((from_s, from)), Some(to)) if (0.0..=MAX_STEP_S).contains(&(t_s - from_s)) => {
                self.interpolate(from, to, t_s - from_s);
            }
            _ => {
                self.samples.clear();
                self.due_in_s = 0.0;
            }
        }
    }

    fn interpolate(&mut self, from: Sample, to: Sample, step_s: f64) {
        while self.due_in_s < step_s {
            let share = (self.due_in_s / step_s) as f32;
            let mut sample = from;
            for (value, to) in sample.iter_mut().zip(to) {
                *value += share * (to - *value);
            }
            self.samples.push(sample);
            self.due_in_s += 1.0 / MOTION_RATE_HZ;
        }
        self.due_in_s -= step_s;
    }
}

fn plausible(motion: &Motion) -> Option<Sample> {
    let within = |vector: [f32; 3], limit| vector.iter().all(|value| value.abs() <= limit);
    let ([ax, ay, az], [gx, gy, gz]) = (motion.accel_g, motion.gyro_rads);
    (within(motion.accel_g, MAX_ACCEL_G) && within(motion.gyro_rads, MAX_GYRO_RADS))
        .then_some([ax, ay, az, gx, gy, gz])
}

fn describe(window: ArrayView2<f32>) -> Observation {
    let (accel, gyro) = window.split_at(Axis(1), 3);
    let quiet = |axes: ArrayView2<f32>, floor| {
        axes.std_axis(Axis(0), 0.0)
            .iter()
            .all(|spread| *spread < floor)
    };
    let magnitude_g = accel.map_axis(Axis(1), |row| row.dot(&row).sqrt());
    let spread_g = magnitude_g.std(0.0);
    if spread_g >= MOVING_G {
        Observation::Moving(Features::of(window, spread_g))
    } else if quiet(accel, REST_ACCEL_G) && quiet(gyro, REST_GYRO_RADS) {
        Observation::Rest
    } else {
        Observation::Still
    }
}
