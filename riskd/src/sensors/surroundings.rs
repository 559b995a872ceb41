//! Pressure, humidity and temperature. All use of the `sensehat` crate is here.

use super::chip::{Chip, Model};
use super::error::Error;
use super::supervisor::{Sensor, Supervisor};
use sensehat::{SenseHat, SenseHatError};
use signals::{Reading, Surroundings};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

/// The only bus that `sensehat` opens.
const BUS: &str = "/dev/i2c-1";
const POLL: Duration = Duration::from_secs(2);
const CHIPS: &str = "LPS25H or HTS221";

// `sensehat` sets these up, but neither checks their ids first nor powers them down.
static LPS25H: Model = left_to_sensehat("LPS25H", 0x5C, 0xBD);
static HTS221: Model = left_to_sensehat("HTS221", 0x5F, 0xBC);

const fn left_to_sensehat(name: &'static str, address: u16, id: u8) -> Model {
    Model {
        name,
        address,
        id,
        setup: &[],
        power_down: &[(0x20, 0)], // CTRL_REG1
        in_use: Mutex::new(()),
    }
}

pub fn sensor(bus: PathBuf) -> Sensor {
    Sensor {
        name: "surroundings",
        judges: false,
        device: bus.clone(),
        driver: Box::new(move |supervisor| drive(&bus, supervisor)),
    }
}

fn drive(bus: &Path, supervisor: &Supervisor) -> Result<(), Error> {
    if bus != Path::new(BUS) {
        return Err(Error::OtherBus(BUS));
    }
    let _powered = (Chip::open(bus, &LPS25H)?, Chip::open(bus, &HTS221)?);
    let mut hat = SenseHat::new().map_err(failure)?;
    supervisor.poll(POLL, || {
        let surroundings = believe(
            hat.get_pressure().map(|value| value.as_hectopascals()),
            hat.get_humidity().map(|value| value.as_percent()),
            hat.get_temperature_from_humidity()
                .or_else(|_| hat.get_temperature_from_pressure())
                .map(|value| value.as_celsius()),
        )?;
        Ok(vec![Reading {
            t_s: supervisor.now_s(),
            motion: None,
            surroundings: Some(surroundings),
        }])
    })
}

type Measurement = Result<f64, SenseHatError>;

/// Keeps what lies in the chips' ranges: a blank calibration makes `sensehat` divide by zero.
fn believe(
    pressure_hpa: Measurement,
    humidity_pct: Measurement,
    temperature_c: Measurement,
) -> Result<Surroundings, Error> {
    let within = |measurement: &Measurement, range: RangeInclusive<f64>| {
        let value = *measurement.as_ref().ok()?;
        range.contains(&value).then_some(value as f32)
    };
    match (
        within(&pressure_hpa, 260.0..=1260.0),
        within(&humidity_pct, 0.0..=100.0),
        within(&temperature_c, -40.0..=120.0),
    ) {
        (None, None, None) => Err(pressure_hpa.map_or_else(failure, |_| Error::Stuck(CHIPS))),
        (pressure_hpa, humidity_pct, temperature_c) => Ok(Surroundings {
            pressure_hpa,
            humidity_pct,
            temperature_c,
        }),
    }
}

fn failure(error: SenseHatError) -> Error {
    match error {
        SenseHatError::I2CError(cause) => Error::Bus {
            chip: CHIPS,
            cause: cause.to_string(),
        },
        _ => Error::Stuck(CHIPS),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_good_value_is_kept_among_bad_ones() {
        let kept = believe(Ok(1013.25), Ok(f64::NAN), Err(SenseHatError::NotReady)).unwrap();
        assert_eq!(kept.pressure_hpa, Some(1013.25));
        assert_eq!((kept.humidity_pct, kept.temperature_c), (None, None));
    }

    #[test]
    fn nothing_believable_is_a_failure() {
        let outcome = believe(Ok(0.0), Ok(f64::INFINITY), Ok(-273.0));
        assert!(matches!(outcome, Err(Error::Stuck(_))));
    }
}
