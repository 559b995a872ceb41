//! What the sensors measure.

/// The rate at which motion is sampled and judged.
pub const MOTION_RATE_HZ: f64 = 50.0;

/// What the sensors gave at one moment.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Seconds from any origin. A jump either way is a gap.
    pub t_s: f64,
    /// How the device moves.
    pub motion: Option<Motion>,
    /// The air around it.
    pub surroundings: Option<Surroundings>,
}

impl Reading {
    /// Sensors deliver apart, so their times interleave. A longer step back is a new recording.
    pub const MAX_DISORDER_S: f64 = 1.0;
}

/// One sample of the inertial sensors, along the device's x, y and z axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// Acceleration with gravity: flat and face up, z is 1.
    pub accel_g: [f32; 3],
    /// Rate of turn.
    pub gyro_rads: [f32; 3],
    /// Magnetic field.
    pub mag_ut: Option<[f32; 3]>,
    /// Roll, pitch and yaw.
    pub orientation_deg: Option<[f32; 3]>,
}

impl Motion {
    /// No accelerometer's range is wider, so a larger value is a fault.
    pub const MAX_ACCEL_G: f32 = 16.0;
    /// Nor any gyroscope's.
    pub const MAX_GYRO_RADS: f32 = 35.0;
}

/// The air around the device. Each sensor may be absent.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Surroundings {
    /// Pressure.
    pub pressure_hpa: Option<f32>,
    /// Relative humidity.
    pub humidity_pct: Option<f32>,
    /// Temperature.
    pub temperature_c: Option<f32>,
}
