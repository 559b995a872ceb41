//! Pressure, humidity and temperature. All use of the `sensehat` crate is here.

use super::chip::{Chip, Model};
use super::error::Error;
use super::supervisor::{Sensor, Supervisor};
use super::vetting::{Run, believable_air};
use sensehat::{SenseHat, SenseHatError};
use signals::{Reading, Surroundings};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

/// The only bus that `sensehat` opens.
const BUS: &str = "/dev/i2c-1";
const POLL: Duration = Duration::from_secs(2);
/// Polls that bring the very same three values.
const FROZEN_AFTER: u32 = 30;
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
    // It outlasts a retry, or frozen chips would seem to work after each.
    let mut run = Run::default();
    Sensor {
        name: "surroundings",
        judges: false,
        device: bus.clone(),
        driver: Box::new(move |supervisor| drive(&bus, &mut run, supervisor)),
    }
}

fn drive(bus: &Path, run: &mut Run<Surroundings>, supervisor: &Supervisor) -> Result<(), Error> {
    if bus != Path::new(BUS) {
        return Err(Error::OtherBus(BUS));
    }
    let mut chips = [Chip::open(bus, &LPS25H)?, Chip::open(bus, &HTS221)?];
    let mut hat = SenseHat::new().map_err(failure)?;
    supervisor.poll(POLL, || {
        // A blank answer would pass for a humidity.
        chips.iter_mut().try_for_each(Chip::identify)?;
        let surroundings = believe(
            hat.get_pressure().map(|value| value.as_hectopascals()),
            hat.get_humidity().map(|value| value.as_percent()),
            hat.get_temperature_from_humidity()
                .or_else(|_| hat.get_temperature_from_pressure())
                .map(|value| value.as_celsius()),
            run,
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
    run: &mut Run<Surroundings>,
) -> Result<Surroundings, Error> {
    let value = |measurement: &Measurement| measurement.as_ref().ok().map(|&value| value as f32);
    let air = believable_air(Surroundings {
        pressure_hpa: value(&pressure_hpa),
        humidity_pct: value(&humidity_pct),
        temperature_c: value(&temperature_c),
    });
    air.filter(|&air| run.push(air) < FROZEN_AFTER)
        .ok_or_else(|| pressure_hpa.map_or_else(failure, |_| Error::Stuck(CHIPS)))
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
    use super::super::simulated_chip::SimulatedChip;
    use super::*;

    #[test]
    fn one_good_value_is_kept_among_bad_ones() {
        let (run, unready) = (&mut Run::default(), Err(SenseHatError::NotReady));
        let kept = believe(Ok(1013.25), Ok(f64::NAN), unready, run).unwrap();
        assert_eq!(kept.pressure_hpa, Some(1013.25));
        assert_eq!((kept.humidity_pct, kept.temperature_c), (None, None));
    }

    #[test]
    fn nothing_believable_is_a_failure() {
        let outcome = believe(Ok(0.0), Ok(f64::INFINITY), Ok(-273.0), &mut Run::default());
        assert!(matches!(outcome, Err(Error::Stuck(_))));
    }

    #[test]
    fn frozen_values_are_a_failure_until_one_changes() {
        let mut run = Run::default();
        let mut is_believed = |hpa| believe(Ok(hpa), Ok(40.0), Ok(21.0), &mut run).is_ok();
        assert_eq!((0..100).filter(|_| is_believed(1013.25)).count(), 30);
        assert!(is_believed(1013.26));
    }

    #[test]
    fn both_chips_are_powered_down_after_sensehat_has_set_them_up() {
        for (model, id, setup) in [(&LPS25H, 0xBD, 0xC4), (&HTS221, 0xBC, 0x87)] {
            let device = SimulatedChip::air(id);
            let chip = Chip::start(device.clone(), model).unwrap();
            device.state().registers[0x20] = setup;
            assert!(device.state().is_powered());
            drop(chip);
            assert!(!device.state().is_powered());
        }
    }
}
