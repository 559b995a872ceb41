//! The motion sensors: the LSM9DS1's two halves, each on its own thread, fused into one reading.

use super::chip::Chip;
use super::error::Error;
use super::lsm9ds1::{GYRO_RANGE_DPS, INERTIAL, Inertial, MAGNETIC, Magnetometer, Sample};
use super::resample::Resampler;
use super::supervisor::{Sensor, Supervisor, lock};
use fusion_ahrs::{Ahrs, AhrsSettings, Bias, BiasSettings};
use i2cdev::core::I2CDevice;
use signals::{MOTION_RATE_HZ, Motion, Reading};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Three quarters of the time that the FIFO takes to fill.
const POLL: Duration = Duration::from_millis(200);

/// How long a magnetic field stands in for the next one.
const FIELD_LIFE_S: f64 = 0.5;

/// The magnetometer's last word, and when it spoke.
#[derive(Clone, Default)]
pub struct LatestField(Arc<Mutex<Option<(f64, Field)>>>);

type Field = [f32; 3];

impl LatestField {
    fn at(&self, now_s: f64) -> Option<Field> {
        let (t_s, field) = (*lock(&self.0))?;
        (now_s - t_s < FIELD_LIFE_S).then_some(field)
    }
}

/// The accelerometer and gyroscope.
pub fn sensor(bus: PathBuf, field: LatestField) -> Sensor {
    Sensor {
        name: "motion",
        judges: true,
        device: bus.clone(),
        driver: Box::new(move |supervisor| drive(Chip::open(&bus, &INERTIAL)?, &field, supervisor)),
    }
}

/// The magnetometer, whose readings travel with those of [`sensor`].
pub fn magnetometer(bus: PathBuf, field: LatestField) -> Sensor {
    Sensor {
        name: "magnetometer",
        judges: false,
        device: bus.clone(),
        driver: Box::new(move |supervisor| {
            let mut magnetometer = Magnetometer::new(Chip::open(&bus, &MAGNETIC)?);
            supervisor.poll(POLL, || {
                let latest = (supervisor.now_s(), magnetometer.field_ut()?);
                *lock(&field.0) = Some(latest);
                Ok(Vec::new())
            })
        }),
    }
}

pub fn drive(
    chip: Chip<impl I2CDevice>,
    field: &LatestField,
    supervisor: &Supervisor,
) -> Result<(), Error> {
    let mut inertial = Inertial::new(chip);
    let mut resampler = Resampler::default();
    let mut fusion = Fusion::new();
    supervisor.poll(POLL, || {
        let now_s = supervisor.now_s();
        let mag_ut = field.at(now_s);
        let samples = resampler.push(&inertial.drain()?, now_s).into_iter();
        let readings = samples.map(|(t_s, sample)| Reading {
            t_s,
            motion: Some(fusion.fuse(sample, mag_ut)),
            surroundings: None,
        });
        Ok(readings.collect())
    })
}

/// Estimates roll, pitch and yaw.
struct Fusion {
    ahrs: Ahrs,
    bias: Bias,
}

impl Fusion {
    fn new() -> Self {
        let sample_rate = MOTION_RATE_HZ as f32;
        Self {
            ahrs: Ahrs::with_settings(AhrsSettings {
                sample_rate,
                gyroscope_range: GYRO_RANGE_DPS,
                // Footfalls and passing steel are ridden out on the gyroscope.
                acceleration_rejection: 10.0,
                magnetic_rejection: 10.0,
                rejection_timeout: 5.0,
                ..AhrsSettings::default()
            }),
            bias: Bias::with_settings(BiasSettings {
                sample_rate,
                ..BiasSettings::default()
            }),
        }
    }

    fn fuse(&mut self, sample: Sample, mag_ut: Option<Field>) -> Motion {
        let Sample { accel_g, gyro_rads } = sample;
        let gyro_dps = self.bias.update(gyro_rads.map(f32::to_degrees));
        match mag_ut {
            Some(field) => self.ahrs.update(gyro_dps, accel_g, field),
            None => self.ahrs.update_no_magnetometer(gyro_dps, accel_g),
        }
        let angles = self.ahrs.quaternion().to_euler();
        Motion {
            accel_g,
            gyro_rads,
            mag_ut,
            orientation_deg: (!self.ahrs.flags().startup).then_some([
                angles.roll,
                angles.pitch,
                angles.yaw,
            ]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hold(
        fusion: &mut Fusion,
        seconds: usize,
        sample: Sample,
        field: Option<[f32; 3]>,
    ) -> Option<[i32; 3]> {
        let motions = (0..seconds * 50).map(|_| fusion.fuse(sample, field));
        let angles = motions.last()?.orientation_deg?;
        Some(angles.map(|angle| angle.round() as i32))
    }

    fn still(accel_g: [f32; 3]) -> Sample {
        let gyro_rads = [0.0; 3];
        Sample { accel_g, gyro_rads }
    }

    #[test]
    fn orientation_follows_gravity_once_it_has_settled() {
        let mut fusion = Fusion::new();
        let rolled = still([0.0, 0.5, 0.866]);
        assert_eq!(hold(&mut fusion, 1, rolled, None), None);
        assert_eq!(hold(&mut fusion, 4, rolled, None), Some([30, 0, 0]));
    }

    #[test]
    fn yaw_follows_the_magnetometer_and_then_the_gyroscope_alone() {
        let mut fusion = Fusion::new();
        let mut flat = still([0.0, 0.0, 1.0]);
        let north_on_the_right = Some([0.0, -20.0, -44.0]);
        assert_eq!(
            hold(&mut fusion, 5, flat, north_on_the_right),
            Some([0, 0, 90])
        );
        flat.gyro_rads = [0.0, 0.0, 45_f32.to_radians()];
        assert_eq!(hold(&mut fusion, 1, flat, None), Some([0, 0, 135]));
    }

    #[test]
    fn a_silent_magnetometers_field_is_not_repeated_for_ever() {
        let field = LatestField::default();
        *lock(&field.0) = Some((1.0, [20.0, 0.0, -44.0]));
        assert_eq!(field.at(1.3), Some([20.0, 0.0, -44.0]));
        assert_eq!(field.at(2.0), None);
    }
}
