//! What is left of motion once the way that a device is held is taken out.

use crate::motion::resample::Resampler;
use crate::{MOTION_RATE_HZ, Motion};
use nalgebra::Vector3;
use std::f64::consts::TAU;

/// Lift, shock, spin, jolt and heading.
pub const CHANNELS: usize = 5;

const LIFT_HZ: (f64, f64) = (0.5, 4.0);
const SHOCK_HZ: (f64, f64) = (8.0, f64::INFINITY);
const SPIN_HZ: (f64, f64) = (0.5, 3.0);
const JOLT_HZ: (f64, f64) = (0.7, 3.0);
const HEADING_HZ: (f64, f64) = (0.1, 2.0);
/// How fast a channel's gain follows its strength, so that one big movement does not rule a window.
const GAIN_HZ: f64 = 0.25;
const QUIETEST_POWER: f64 = 1e-6;
const JOLT_NOISE_G: f64 = 0.005;
/// How far each sample pulls the gyroscope's idea of up towards the accelerometer's.
const RIGHTING: f64 = 0.01;

/// One 50th of a second.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    pub channels: [f32; CHANNELS],
    /// The rise and fall of the body, at its true strength.
    pub lift_g: f32,
}

/// Turns one device's motion into frames.
#[derive(Clone, Debug, Default)]
pub struct Framer {
    resampler: Resampler,
    up: Vector3<f64>,
    /// The last two accelerations, the latest first.
    before: Option<[Vector3<f64>; 2]>,
    heading_rad: f64,
    bands: [Band; CHANNELS],
    powers: [Smooth; CHANNELS - 1],
}

impl Framer {
    /// The frames that a reading completes, and whether a gap comes before them.
    pub fn push(&mut self, t_s: f64, motion: &Motion) -> (Vec<Frame>, bool) {
        let mut samples = Vec::new();
        let follows_gap = self.resampler.push(t_s, motion, &mut samples);
        let frames = samples.into_iter().map(|sample| self.frame(sample));
        (frames.collect(), follows_gap)
    }

    fn frame(&mut self, sample: [f32; 6]) -> Frame {
        let [ax, ay, az, gx, gy, gz] = sample.map(f64::from);
        let (accel, gyro) = (Vector3::new(ax, ay, az), Vector3::new(gx, gy, gz));
        let [last, earlier] = self.before.unwrap_or([accel; 2]);
        self.before = Some([accel, last]);
        let turned = self.up - gyro.cross(&self.up) / MOTION_RATE_HZ;
        let up = (turned + RIGHTING * accel).try_normalize(f64::EPSILON);
        self.up = up.unwrap_or_default();
        self.heading_rad += gyro.dot(&self.up) / MOTION_RATE_HZ;

        // A heel's strike shakes each limb in its own way, but all of them at the same moment.
        let roughness = (JOLT_NOISE_G + (accel - 2.0 * last + earlier).norm()).ln();
        let [lift, shock, spin, jolt, heading] = &mut self.bands;
        let mut channels = [
            lift.pass(accel.norm(), LIFT_HZ),
            shock.pass(accel.norm(), SHOCK_HZ),
            spin.pass(gyro.norm(), SPIN_HZ),
            jolt.pass(roughness, JOLT_HZ),
            heading.pass(self.heading_rad, HEADING_HZ),
        ];
        let lift_g = channels[0] as f32;
        for (value, power) in channels.iter_mut().zip(&mut self.powers) {
            *value /= (power.follow(value.powi(2), GAIN_HZ) + QUIETEST_POWER).sqrt();
        }
        let channels = channels.map(|value| value as f32);
        Frame { channels, lift_g }
    }
}

/// A band-pass filter with two poles at each edge.
#[derive(Clone, Debug, Default)]
struct Band([[Smooth; 2]; 2]);

impl Band {
    fn pass(&mut self, value: f64, (low_hz, high_hz): (f64, f64)) -> f64 {
        let [lower, upper] = self.0.each_mut().map(|poles| poles.iter_mut());
        let fast = lower.fold(value, |value, pole| value - pole.follow(value, low_hz));
        upper.fold(fast, |value, pole| pole.follow(value, high_hz))
    }
}

/// A low-pass filter with one pole, which starts at its first value.
#[derive(Clone, Debug, Default)]
struct Smooth(Option<f64>);

impl Smooth {
    fn follow(&mut self, value: f64, hz: f64) -> f64 {
        let level = self.0.get_or_insert(value);
        *level = value + (*level - value) * (-TAU * hz / MOTION_RATE_HZ).exp();
        *level
    }
}
