//! The link between a handheld and its companion device.
//!
//! The handheld connects, and asks once a second for the readings since it last asked.

mod channel;
pub(crate) mod link;
pub mod pairing;
mod pairings;

pub use channel::Channel;
pub use pairings::{Key, Pairing, Pairings};

use serde::{Deserialize, Serialize};
use signals::{Motion, Reading, Surroundings};

/// Where a companion listens. It pairs on the next port.
pub const PORT: u16 = 7420;

/// What leaves the companion of one reading.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    t_s: f64,
    motion: Option<[[f32; 3]; 2]>,
    pressure_hpa: Option<f32>,
}

impl From<Reading> for Sample {
    fn from(reading: Reading) -> Self {
        Self {
            t_s: reading.t_s,
            motion: reading
                .motion
                .map(|motion| [motion.accel_g, motion.gyro_rads]),
            pressure_hpa: reading.surroundings.and_then(|air| air.pressure_hpa),
        }
    }
}

impl From<Sample> for Reading {
    fn from(sample: Sample) -> Self {
        let motion = |[accel_g, gyro_rads]: [_; 2]| Motion {
            accel_g,
            gyro_rads,
            ..Motion::default()
        };
        let air = |hpa| Surroundings {
            pressure_hpa: Some(hpa),
            ..Surroundings::default()
        };
        Self {
            t_s: sample.t_s,
            motion: sample.motion.map(motion),
            surroundings: sample.pressure_hpa.map(air),
        }
    }
}
