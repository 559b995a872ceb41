//! Simulated people, for the demo and the tests. They say nothing about accuracy on real ones.

mod changes;
mod pulse;
mod rhythm;
mod typist;
mod worn;

pub use changes::{Disturbance, turned};
pub use pulse::heart;
pub use rhythm::password;
pub use typist::typing;
pub use worn::worn;

use crate::{MOTION_RATE_HZ, Motion, Reading, Surroundings};
use fastrand::Rng;
use std::array::from_fn;
use std::f64::consts::TAU;

const ACCEL_NOISE_G: f64 = 0.002;
const GYRO_NOISE_RADS: f64 = 0.003;
/// Everyone rises and falls by about this much at each step, so all walk with much the same vigour.
const BOUNCE_G: f64 = 0.45;
/// The typical size of a stride's first harmonics, which differ from person to person.
const ACCEL_HARMONICS_G: [f64; 6] = [0.08, 0.04, 0.08, 0.08, 0.09, 0.09];
const GYRO_HARMONICS_RADS: [f64; 6] = [0.6, 0.4, 0.4, 0.4, 0.35, 0.35];

/// An endless walk at 50 Hz from `t_s` = 0. `person` fixes the gait; each `take` varies it a little.
pub fn walk(person: u64, take: u64) -> impl Iterator<Item = Reading> {
    let mut body = Rng::with_seed(person);
    let mut day = Rng::with_seed(body.u64(..) ^ take);
    let stride_hz = 0.9 * (1.0 + within(&mut body, 0.12) + within(&mut day, 0.02));
    let [roll, pitch] = from_fn(|_| within(&mut body, 1.5) + within(&mut day, 0.03));
    let gravity = [
        -pitch.sin(),
        pitch.cos() * roll.sin(),
        pitch.cos() * roll.cos(),
    ];
    let accel = from_fn(|_| Wave::new(ACCEL_HARMONICS_G, &mut body, &mut day));
    let gyro = from_fn(|_| Wave::new(GYRO_HARMONICS_RADS, &mut body, &mut day));

    let (mut phase, mut haste, mut vigour) = (within(&mut day, TAU), 0.0, 0.0);
    times().map(move |t_s| {
        // No two strides are alike: pace and strength wander over a few seconds.
        haste = 0.99 * haste + within(&mut day, 0.005);
        vigour = 0.99 * vigour + within(&mut day, 0.015);
        phase += TAU * stride_hz * (1.0 + haste) / MOTION_RATE_HZ;
        let sample =
            |waves: &[Wave; 3]| waves.each_ref().map(|wave| (1.0 + vigour) * wave.at(phase));
        let mut accel_g = sample(&accel);
        for (value, up) in accel_g.iter_mut().zip(gravity) {
            *value += up * (1.0 + BOUNCE_G * (2.0 * phase).sin());
        }
        measure(t_s, accel_g, sample(&gyro), &mut day)
    })
}

/// An endless recording of a device that lies face up: the sensors' noise and nothing else.
pub fn rest(take: u64) -> impl Iterator<Item = Reading> {
    let mut noise = Rng::with_seed(take);
    times().map(move |t_s| measure(t_s, [0.0, 0.0, 1.0], [0.0; 3], &mut noise))
}

/// An endless recording of someone who sits, with orientation and weather. `person` fixes the tilt.
pub fn seated(person: u64, take: u64) -> impl Iterator<Item = Reading> {
    let mut body = Rng::with_seed(person);
    let mut sway = Rng::with_seed(body.u64(..) ^ take);
    let tilt_deg: [f64; 3] = from_fn(|_| within(&mut body, 60.0));
    rest(take).map(move |mut reading| {
        let mut near = |middle: f64, limit: f64| (middle + within(&mut sway, limit)) as f32;
        if let Some(motion) = &mut reading.motion {
            motion.orientation_deg = Some(tilt_deg.map(|angle| near(angle, 3.0)));
        }
        reading.surroundings = Some(Surroundings {
            pressure_hpa: Some(near(1013.0, 0.1)),
            humidity_pct: Some(near(40.0, 1.0)),
            temperature_c: Some(near(21.0, 0.2)),
        });
        reading
    })
}

/// An endless recording of a snatch: a jerk of 3 to 7 g at `t_s` = 0, and then running.
pub fn snatch(take: u64) -> impl Iterator<Item = Reading> {
    let mut thief = Rng::with_seed(take);
    let (jerk_g, jerk_s) = (
        5.0 + within(&mut thief, 2.0),
        0.2 + within(&mut thief, 0.08),
    );
    let (step_hz, bounce_g) = (3.0 + within(&mut thief, 0.4), 1.6 + within(&mut thief, 0.5));
    times().map(move |t_s| {
        let pull = if t_s < jerk_s {
            jerk_g * (TAU / 2.0 * t_s / jerk_s).sin()
        } else {
            0.0
        };
        let phase = TAU * step_hz * t_s;
        // Between steps a runner is in the air.
        let up = (1.0 + 1.3 * bounce_g * phase.sin()).max(0.0);
        let swing = 3.0 * (phase / 2.0).sin();
        measure(
            t_s,
            [pull + 0.3 * phase.cos(), 0.1 * swing, up],
            [phase.cos(), swing, pull],
            &mut thief,
        )
    })
}

/// What one axis does over a stride: the amplitude and phase of each harmonic.
struct Wave([(f64, f64); 6]);

impl Wave {
    fn new(typical: [f64; 6], body: &mut Rng, day: &mut Rng) -> Self {
        Self(typical.map(|amplitude| {
            let gain = (within(body, 0.8) + within(day, 0.15)).exp();
            (amplitude * gain, within(body, TAU) + within(day, 0.2))
        }))
    }

    fn at(&self, phase: f64) -> f64 {
        let harmonics = self.0.iter().zip(1u8..);
        harmonics
            .map(|((amplitude, offset), order)| {
                amplitude * (f64::from(order) * phase + offset).sin()
            })
            .sum()
    }
}

fn times() -> impl Iterator<Item = f64> {
    (0u64..).map(|sample| sample as f64 / MOTION_RATE_HZ)
}

fn measure(t_s: f64, accel_g: [f64; 3], gyro_rads: [f64; 3], noise: &mut Rng) -> Reading {
    let motion = Motion {
        accel_g: accel_g.map(|value| (value + within(noise, ACCEL_NOISE_G)) as f32),
        gyro_rads: gyro_rads.map(|value| (value + within(noise, GYRO_NOISE_RADS)) as f32),
        ..Motion::default()
    };
    Reading {
        t_s,
        motion: Some(motion),
        surroundings: None,
    }
}

fn within(rng: &mut Rng, limit: f64) -> f64 {
    limit * (2.0 * rng.f64() - 1.0)
}
