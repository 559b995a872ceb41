//! Simulated changes to a recording, real or not.

use super::within;
use crate::{Motion, Reading};
use fastrand::Rng;
use std::f64::consts::TAU;

/// A change of setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disturbance {
    /// A deck that rolls 4 degrees and heaves 0.05 g every 7 s.
    Swell,
    /// An engine: 0.03 g and 0.02 rad/s at 13 Hz, and half as much at 21.
    Engine,
    /// Every other step two fifths weaker, and a sideways lurch that grows with the step.
    Limp,
}

impl Disturbance {
    /// The same readings with this on top.
    pub fn added_to(
        self,
        readings: impl IntoIterator<Item = Reading>,
    ) -> impl Iterator<Item = Reading> {
        let (mut up, mut swing) = (None, 0.0);
        changed(readings, move |t_s, motion| {
            let wave = |hz: f64| (TAU * hz * t_s).sin() as f32;
            let up = up.insert(blend(up.unwrap_or(motion.accel_g), motion.accel_g, 0.02));
            match self {
                Self::Swell => {
                    let (roll, rate) = (
                        0.07 * wave(1.0 / 7.0),
                        (0.07 * TAU / 7.0 * (TAU * t_s / 7.0).cos()) as f32,
                    );
                    let heaved = add(motion.accel_g, *up, 0.05 * wave(1.0 / 6.5));
                    motion.accel_g = rotate(heaved, [1.0, 0.0, 0.0], -roll);
                    motion.gyro_rads = add(
                        rotate(motion.gyro_rads, [1.0, 0.0, 0.0], -roll),
                        [1.0, 0.0, 0.0],
                        rate,
                    );
                }
                Self::Engine => {
                    let shake = wave(13.0) + 0.5 * wave(21.0);
                    motion.accel_g = add(motion.accel_g, [0.5, 0.7, 0.5], 0.03 * shake);
                    motion.gyro_rads = add(motion.gyro_rads, [0.7, 0.1, 0.7], 0.02 * shake);
                }
                Self::Limp => {
                    // A leg swings forwards in one step and back in the next.
                    swing += 0.2 * (motion.gyro_rads.iter().sum::<f32>() - swing);
                    let weakness = 0.2 * (1.0 + (2.0 * swing).tanh());
                    let step = add(motion.accel_g, *up, -1.0);
                    let lurch = add(
                        add(motion.accel_g, step, -weakness),
                        cross([0.0, 0.6, 0.8], step),
                        weakness,
                    );
                    (motion.accel_g, motion.gyro_rads) =
                        (lurch, motion.gyro_rads.map(|rate| rate * (1.0 - weakness)));
                }
            }
        })
    }
}

/// The same readings from a device that is turned at random, every way being equally likely.
pub fn turned(
    readings: impl IntoIterator<Item = Reading>,
    seed: u64,
) -> impl Iterator<Item = Reading> {
    let mut rng = Rng::with_seed(seed);
    let [first, last] = [(); 2].map(|()| within(&mut rng, TAU / 2.0) as f32);
    let tilt = within(&mut rng, 1.0).acos() as f32;
    let steps = [
        ([0.0, 0.0, 1.0], first),
        ([1.0, 0.0, 0.0], tilt),
        ([0.0, 0.0, 1.0], last),
    ];
    let turn = move |vector| {
        steps
            .iter()
            .fold(vector, |vector, &(axis, angle)| rotate(vector, axis, angle))
    };
    changed(readings, move |_, motion| {
        *motion = Motion {
            accel_g: turn(motion.accel_g),
            gyro_rads: turn(motion.gyro_rads),
            mag_ut: motion.mag_ut.map(turn),
            orientation_deg: None,
        };
    })
}

fn changed(
    readings: impl IntoIterator<Item = Reading>,
    mut change: impl FnMut(f64, &mut Motion),
) -> impl Iterator<Item = Reading> {
    readings.into_iter().map(move |mut reading| {
        reading
            .motion
            .iter_mut()
            .for_each(|motion| change(reading.t_s, motion));
        reading
    })
}

type Vector = [f32; 3];

fn add([x, y, z]: Vector, [dx, dy, dz]: Vector, times: f32) -> Vector {
    [x + times * dx, y + times * dy, z + times * dz]
}

fn blend(old: Vector, new: Vector, share: f32) -> Vector {
    add(old, add(new, old, -1.0), share)
}

fn cross([ax, ay, az]: Vector, [bx, by, bz]: Vector) -> Vector {
    [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx]
}

/// Rodrigues's formula, about a unit axis.
fn rotate(vector: Vector, axis: Vector, angle: f32) -> Vector {
    let across = cross(axis, vector);
    add(
        add(vector, across, angle.sin()),
        cross(axis, across),
        1.0 - angle.cos(),
    )
}
