//! What `riskctl watch` shows. It crosses the bus as JSON.

use crate::status::Status;
use serde::{Deserialize, Serialize};

/// The device at this moment. `R` is an audit record.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Live<R> {
    /// Users, signals and sensors.
    pub status: Status,
    /// The risk that is a challenge.
    pub medium: f64,
    /// The risk at which a signal votes for a hold.
    pub high: f64,
    /// The sensors' last word.
    pub readings: Readings,
    /// The latest since riskd started, oldest first.
    pub decisions: Vec<R>,
}

/// One sample. It is no part of [`Status`], which sites collect and keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Readings {
    /// Acceleration with gravity.
    pub accel_g: Option<[f32; 3]>,
    /// Rate of turn.
    pub gyro_rads: Option<[f32; 3]>,
    /// Magnetic field.
    pub mag_ut: Option<[f32; 3]>,
    /// Roll, pitch and yaw.
    pub orientation_deg: Option<[f32; 3]>,
    /// Pressure.
    pub pressure_hpa: Option<f32>,
    /// Relative humidity.
    pub humidity_pct: Option<f32>,
    /// Temperature.
    pub temperature_c: Option<f32>,
}
