//! Simulated people, for the demo and the tests. They say nothing about accuracy on real ones.

use crate::{MOTION_RATE_HZ, Motion, Reading};
use fastrand::Rng;
use std::array::from_fn;
use std::f64::consts::TAU;

const ACCEL_NOISE_G: f64 = 0.002;
const GYRO_NOISE_RADS: f64 = 0.003;
/// The typical size of a stride's first harmonics. The second is the step.
const ACCEL_HARMONICS_G: [f64; 6] = [0.12, 0.25, 0.12, 0.1, 0.07, 0.05];
const GYRO_HARMONICS_RADS: [f64; 6] = [0.8, 0.5, 0.4, 0.25, 0.15, 0.1];

/// An endless walk at 50 Hz from `t_s` = 0. `person` fixes the gait; each `take` varies it a little.
pub fn walk(person: u64, take: u64) -> impl Iterator<Item = Reading> {
    let mut body = Rng::with_seed(person);
    let mut day = Rng::with_seed(body.u64(..) ^ take);
    let stride_hz = 0.9 * (1.0 + within(&mut body, 0.12) + within(&mut day, 0.02));
    let [roll, pitch] = from_fn(|_| within(&mut body, 0.7) + within(&mut day, 0.03));
    let gravity = [
        -pitch.sin(),
        pitch.cos() * roll.sin(),
        pitch.cos() * roll.cos(),
    ];
    let accel = gravity.map(|g| Wave::new(g, ACCEL_HARMONICS_G, &mut body, &mut day));
    let gyro = from_fn(|_| Wave::new(0.0, GYRO_HARMONICS_RADS, &mut body, &mut day));

    let (mut phase, mut haste, mut vigour) = (within(&mut day, TAU), 0.0, 0.0);
    times().map(move |t_s| {
        // No two strides are alike: pace and strength wander over a few seconds.
        haste = 0.99 * haste + within(&mut day, 0.005);
        vigour = 0.99 * vigour + within(&mut day, 0.015);
        phase += TAU * stride_hz * (1.0 + haste) / MOTION_RATE_HZ;
        let sample = |waves: &[Wave; 3]| waves.each_ref().map(|wave| wave.at(phase, 1.0 + vigour));
        measure(t_s, sample(&accel), sample(&gyro), &mut day)
    })
}

/// An endless recording of a device that lies face up: the sensors' noise and nothing else.
pub fn rest(take: u64) -> impl Iterator<Item = Reading> {
    let mut noise = Rng::with_seed(take);
    times().map(move |t_s| measure(t_s, [0.0, 0.0, 1.0], [0.0; 3], &mut noise))
}

/// What one axis does over a stride.
struct Wave {
    mean: f64,
    amplitudes_and_phases: [(f64, f64); 6],
}

impl Wave {
    fn new(mean: f64, typical: [f64; 6], body: &mut Rng, day: &mut Rng) -> Self {
        let amplitudes_and_phases = typical.map(|amplitude| {
            let gain = (within(body, 0.9) + within(day, 0.08)).exp();
            (amplitude * gain, within(body, TAU) + within(day, 0.08))
        });
        Self {
            mean,
            amplitudes_and_phases,
        }
    }

    fn at(&self, phase: f64, strength: f64) -> f64 {
        let harmonics = self.amplitudes_and_phases.iter().zip(1..);
        let swing: f64 = harmonics
            .map(|((amplitude, offset), order)| {
                amplitude * (f64::from(order) * phase + offset).sin()
            })
            .sum();
        self.mean + strength * swing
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
