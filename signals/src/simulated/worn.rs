//! Several devices on one walker.

use super::{ACCEL_HARMONICS_G, BOUNCE_G, GYRO_HARMONICS_RADS, Wave, measure, times, within};
use crate::{MOTION_RATE_HZ, Reading, Surroundings};
use fastrand::Rng;
use std::array::from_fn;
use std::f64::consts::TAU;

/// A walk from `t_s` = 0, as a device at one `place` on the body feels it, with pressure ten times
/// a second. Places on the same `person` and `take` are together, and all else is apart.
pub fn worn(person: u64, take: u64, place: u64, seconds: f64) -> Vec<Reading> {
    let mut body = Rng::with_seed(person);
    let mut route = Rng::with_seed(body.u64(..) ^ take);
    let mut limb = Rng::with_seed(body.u64(..) ^ place);
    let mut noise = Rng::with_seed(route.u64(..) ^ place);
    let stride_hz = 0.9 * (1.0 + within(&mut body, 0.12) + within(&mut route, 0.02));
    let [roll, pitch] = from_fn(|_| within(&mut limb, 1.5));
    let up = [
        -pitch.sin(),
        pitch.cos() * roll.sin(),
        pitch.cos() * roll.cos(),
    ];
    let accel: [_; 3] = from_fn(|_| Wave::new(ACCEL_HARMONICS_G, &mut limb, &mut noise));
    let gyro: [_; 3] = from_fn(|_| Wave::new(GYRO_HARMONICS_RADS, &mut limb, &mut noise));
    let level_hpa = 1013.0 + within(&mut limb, 1.0);

    let mut phase = within(&mut route, TAU);
    let (mut haste, mut jolt_g, mut turn_rads) = (0.0, 0.0, 0.0);
    let samples = times().take_while(|&t_s| t_s < seconds).zip(0u64..);
    let readings = samples.map(|(t_s, count)| {
        // The pace, the ground's jolts and the turns reach the whole body. A limb's swing does not.
        haste = 0.99 * haste + within(&mut route, 0.01);
        jolt_g = 0.8 * jolt_g + within(&mut route, 0.1);
        turn_rads = 0.99 * turn_rads + within(&mut route, 0.15);
        phase += TAU * stride_hz * (1.0 + haste) / MOTION_RATE_HZ;
        let felt = |waves: &[Wave; 3], upwards: f64| {
            let mut swing = waves.each_ref().map(|wave| 0.3 * wave.at(phase));
            for (value, up) in swing.iter_mut().zip(up) {
                *value += up * upwards;
            }
            swing
        };
        let lift_g = 1.0 + 0.7 * BOUNCE_G * (2.0 * phase).sin() + jolt_g;
        let reading = measure(
            t_s,
            felt(&accel, lift_g),
            felt(&gyro, turn_rads),
            &mut noise,
        );
        let surroundings = (count % 5 == 0).then(|| Surroundings {
            pressure_hpa: Some((level_hpa + within(&mut noise, 0.04)) as f32),
            ..Surroundings::default()
        });
        Reading {
            surroundings,
            ..reading
        }
    });
    readings.collect()
}
