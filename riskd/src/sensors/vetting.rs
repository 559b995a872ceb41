//! Keeps stuck and absurd readings from the signals, and says when they amount to a lost sensor.

use signals::{Motion, Reading, Surroundings};
use std::ops::RangeInclusive;

/// Half a second at 50 Hz. A live sensor's noise ends a run of equal values much sooner.
const FROZEN_AFTER: u32 = 25;
/// In g or rad/s. So far from rest, rounding cannot explain one axis that stands still.
const FAR_FROM_REST: f32 = 1.9;
/// Beyond the widest ranges of such sensors.
const MAX_FIELD_UT: f32 = 5000.0;
const MAX_ANGLE_DEG: f32 = 360.0;
/// Three centuries from 1970. A clock that has taken a larger step no longer shows small ones.
const MAX_TIME_S: f64 = 1e10;
/// A bad reading outweighs four good ones. At 50 Hz, 1 s of bad ones lose a sensor, and 4 s of
/// good ones bring it back.
const BAD_WEIGHT: u32 = 4;
const LOST_AT: u32 = 200;

/// What is wrong with a sensor's values.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("the {0} is stuck at one value")]
    Frozen(&'static str),
    #[error("the {0} gives impossible values")]
    Absurd(&'static str),
    #[error("the clock runs backwards")]
    Backwards,
}

/// One sensor's record.
#[derive(Default)]
pub struct Vetting {
    latest_s: Run<f64>,
    accel: [Run<f32>; 3],
    gyro: [Run<f32>; 3],
    doubt: u32,
    flaw: Option<Flaw>,
}

/// The last value, and how often it has been repeated.
#[derive(Default)]
pub struct Run<T>(T, u32);

impl<T: PartialEq> Run<T> {
    /// Takes the next value, and gives the number of repeats.
    pub fn push(&mut self, value: T) -> u32 {
        let is_repeat = value == self.0;
        *self = Self(value, self.1.saturating_add(1) * u32::from(is_repeat));
        self.1
    }
}

impl Vetting {
    /// What can be believed of a reading. While the sensor is lost, that is nothing.
    pub fn pass(&mut self, reading: Reading) -> Option<Reading> {
        if let Err(flaw) = self.check(&reading) {
            self.doubt = LOST_AT.min(self.doubt + BAD_WEIGHT);
            self.flaw = self.flaw.or((self.doubt == LOST_AT).then_some(flaw));
            return None;
        }
        self.doubt = self.doubt.saturating_sub(reading.motion.is_some().into());
        self.flaw = self.flaw.filter(|_| self.doubt > 0);
        self.flaw.is_none().then(|| Reading {
            motion: reading.motion.map(without_absurd_extras),
            surroundings: reading.surroundings.and_then(believable_air),
            ..reading
        })
    }

    /// Loses the sensor at once.
    pub fn condemn(&mut self, flaw: Flaw) {
        (self.doubt, self.flaw) = (LOST_AT, Some(flaw));
    }

    /// Why the sensor is lost, if it is.
    pub fn flaw(&self) -> Option<Flaw> {
        self.flaw
    }

    fn check(&mut self, &Reading { t_s, motion, .. }: &Reading) -> Result<(), Flaw> {
        if !(-MAX_TIME_S..MAX_TIME_S).contains(&t_s) {
            return Err(Flaw::Absurd("clock"));
        }
        let Some(motion) = motion else {
            return Ok(());
        };
        let is_timeless = self.latest_s.push(t_s) >= FROZEN_AFTER;
        let (accel, gyro) = (motion.accel_g, motion.gyro_rads);
        let accel = check_axes("accelerometer", accel, Motion::MAX_ACCEL_G, &mut self.accel);
        let gyro = check_axes("gyroscope", gyro, Motion::MAX_GYRO_RADS, &mut self.gyro);
        accel.and(gyro).and(match is_timeless {
            true => Err(Flaw::Frozen("clock")),
            false => Ok(()),
        })
    }
}

fn check_axes(
    name: &'static str,
    axes: [f32; 3],
    limit: f32,
    runs: &mut [Run<f32>; 3],
) -> Result<(), Flaw> {
    if !is_within(&axes, limit) {
        return Err(Flaw::Absurd(name));
    }
    let (mut is_frozen, mut is_saturated) = (true, false);
    for (run, value) in runs.iter_mut().zip(axes) {
        let stands_still = run.push(value) >= FROZEN_AFTER;
        is_frozen &= stands_still;
        is_saturated |= stands_still && value.abs() >= FAR_FROM_REST;
    }
    match is_frozen || is_saturated {
        true => Err(Flaw::Frozen(name)),
        false => Ok(()),
    }
}

fn is_within(axes: &[f32; 3], limit: f32) -> bool {
    axes.iter().all(|value| value.abs() <= limit)
}

fn without_absurd_extras(mut motion: Motion) -> Motion {
    let (field, angles) = (&mut motion.mag_ut, &mut motion.orientation_deg);
    field.take_if(|axes| !is_within(axes, MAX_FIELD_UT));
    angles.take_if(|axes| !is_within(axes, MAX_ANGLE_DEG));
    motion
}

/// The values that lie in the ranges of the Sense HAT's chips, if any do.
pub fn believable_air(air: Surroundings) -> Option<Surroundings> {
    let within = |value: Option<f32>, range: RangeInclusive<f32>| {
        value.filter(|value| range.contains(value))
    };
    let air = Surroundings {
        pressure_hpa: within(air.pressure_hpa, 260.0..=1260.0),
        humidity_pct: within(air.humidity_pct, 0.0..=100.0),
        temperature_c: within(air.temperature_c, -40.0..=120.0),
    };
    (air != Surroundings::default()).then_some(air)
}

#[cfg(test)]
mod tests {
    use super::*;
    use signals::simulated;

    /// How many of 500 readings of a walk pass, once `spoil` has had each with its number.
    fn passed(vetting: &mut Vetting, spoil: impl Fn(usize, &mut Motion)) -> usize {
        let walk = simulated::walk(1, 0).take(500).enumerate();
        let spoilt = walk.map(|(number, mut reading)| {
            spoil(number, reading.motion.as_mut().unwrap());
            reading
        });
        spoilt.filter_map(|reading| vetting.pass(reading)).count()
    }

    #[test]
    fn a_device_on_a_desk_is_not_stuck() {
        let mut vetting = Vetting::default();
        let mut hour = simulated::seated(1, 0).take(180_000);
        assert!(hour.all(|reading| vetting.pass(reading) == Some(reading)));
    }

    #[test]
    fn one_quiet_axis_is_believed_and_one_saturated_axis_is_not() {
        let mut vetting = Vetting::default();
        assert_eq!(passed(&mut vetting, |_, m| m.gyro_rads[0] = 0.0), 500);
        assert_eq!(passed(&mut vetting, |_, m| m.accel_g[1] = -8.0), 25);
        assert_eq!(vetting.flaw(), Some(Flaw::Frozen("accelerometer")));
        assert_eq!(passed(&mut vetting, |_, _| ()), 301);
        assert_eq!(vetting.flaw(), None);
    }

    #[test]
    fn a_rare_glitch_is_left_out_and_a_frequent_one_loses_the_sensor() {
        let glitch_every = |period| {
            move |number: usize, motion: &mut Motion| {
                if number.is_multiple_of(period) {
                    motion.gyro_rads[2] = f32::NAN;
                }
            }
        };
        let mut vetting = Vetting::default();
        assert_eq!(passed(&mut vetting, glitch_every(50)), 490);
        assert_eq!(vetting.flaw(), None);
        passed(&mut vetting, glitch_every(2));
        assert_eq!(vetting.flaw(), Some(Flaw::Absurd("gyroscope")));
    }

    #[test]
    fn absurd_extras_are_left_out_of_a_sound_reading() {
        let sound = simulated::rest(0).next().unwrap();
        let mut reading = sound;
        let motion = reading.motion.as_mut().unwrap();
        (motion.mag_ut, motion.orientation_deg) = (Some([1e30; 3]), Some([f32::NAN; 3]));
        reading.surroundings.get_or_insert_default().pressure_hpa = Some(f32::INFINITY);
        assert_eq!(Vetting::default().pass(reading), Some(sound));
    }
}
