//! The LSM9DS1: an accelerometer and gyroscope at one address, a magnetometer at another.
//!
//! The chip's own axes are left-handed, and its magnetometer's X points backwards. What leaves
//! this file is in one right-handed frame, with Z up out of the Sense HAT's face.

use super::chip::{Chip, Model};
use super::error::Error;
use i2cdev::core::I2CDevice;
use std::sync::Mutex;

/// The nominal rate of the accelerometer and gyroscope.
pub const RATE_HZ: f64 = 119.0;
pub const GYRO_RANGE_DPS: f32 = 2000.0;

const FIFO_SLOTS: u8 = 32;
const G_PER_COUNT: f32 = 0.244e-3;
const RADS_PER_COUNT: f32 = 0.070_f32.to_radians();
const MICROTESLA_PER_COUNT: f32 = 0.029;
/// The last percent of the output's range, in counts.
const SATURATED: u16 = 32_440;
const ACCELEROMETER: (&str, f32) = ("LSM9DS1 accelerometer", G_PER_COUNT);
const GYROSCOPE: (&str, f32) = ("LSM9DS1 gyroscope", RADS_PER_COUNT);

const CTRL_REG1_G: u8 = 0x10;
const CTRL_REG6_XL: u8 = 0x20;
const OUT_X_L_G: u8 = 0x18;
const OUT_X_L_XL: u8 = 0x28;
const FIFO_CTRL: u8 = 0x2E;
const FIFO_SRC: u8 = 0x2F;
const FIFO_OVERRUN: u8 = 0x40;
const FIFO_LEVEL: u8 = 0x3F;

const CTRL_REG3_M: u8 = 0x22;
const OUT_X_L_M: u8 = 0x28;
const AUTO_INCREMENT_M: u8 = 0x80;

/// The setup names every register that shapes the data, even those left at their defaults,
/// so that a change to any of them is noticed.
pub static INERTIAL: Model = Model {
    name: "LSM9DS1",
    address: 0x6A,
    id: 0x68,
    setup: &[
        (0x22, 0x44),         // CTRL_REG8: block update, auto-increment
        (0x04, 0x00),         // ACT_THS: never doze
        (0x11, 0x00),         // CTRL_REG2_G: no second filter
        (0x12, 0x00),         // CTRL_REG3_G: full power, no high-pass
        (0x13, 0x00),         // ORIENT_CFG_G: axes as built
        (0x1E, 0x38),         // CTRL_REG4: all gyroscope axes
        (0x1F, 0x38),         // CTRL_REG5_XL: all accelerometer axes, no decimation
        (0x21, 0x00),         // CTRL_REG7_XL: no high-pass, which would remove gravity
        (0x24, 0x00),         // CTRL_REG10: no self-test
        (CTRL_REG1_G, 0x78),  // 119 Hz; 2000 dps, as a runner's arm passes 500
        (CTRL_REG6_XL, 0x7F), // 119 Hz; 8 g, as a footfall passes 4; 50 Hz anti-aliasing
        (0x23, 0x02),         // CTRL_REG9: FIFO on
        (FIFO_CTRL, 0xC0),    // continuous: the newest sample replaces the oldest
    ],
    power_down: &[(CTRL_REG1_G, 0), (CTRL_REG6_XL, 0), (FIFO_CTRL, 0)],
    in_use: Mutex::new(()),
};

pub static MAGNETIC: Model = Model {
    name: "LSM9DS1 magnetometer",
    address: 0x1C,
    id: 0x3D,
    setup: &[
        (0x20, 0xD4),        // CTRL_REG1_M: temperature compensated, high performance, 20 Hz
        (0x21, 0x20),        // CTRL_REG2_M: 8 gauss, room for the device's own magnets
        (0x23, 0x08),        // CTRL_REG4_M: high performance on Z too
        (0x24, 0x40),        // CTRL_REG5_M: block update
        (CTRL_REG3_M, 0x00), // continuous
    ],
    power_down: &[(CTRL_REG3_M, 0x03)],
    in_use: Mutex::new(()),
};

/// One slot of the FIFO.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub accel_g: [f32; 3],
    pub gyro_rads: [f32; 3],
}

/// What the FIFO held.
#[derive(Debug)]
pub struct Burst {
    pub samples: Vec<Sample>,
    /// Whether samples are missing before these.
    pub after_gap: bool,
}

/// The accelerometer and gyroscope.
pub struct Inertial<D: I2CDevice> {
    chip: Chip<D>,
    last: Option<Sample>,
    missed: bool,
}

impl<D: I2CDevice> Inertial<D> {
    pub fn new(chip: Chip<D>) -> Self {
        Self {
            chip,
            last: None,
            missed: true,
        }
    }

    /// Empties the FIFO, which fills in 269 ms.
    pub fn drain(&mut self) -> Result<Burst, Error> {
        let missed = std::mem::replace(&mut self.missed, true);
        let source = self.chip.byte(FIFO_SRC)?;
        let samples = (0..FIFO_SLOTS.min(source & FIFO_LEVEL))
            .map(|_| self.pop())
            .collect::<Result<Vec<_>, _>>()?;
        self.chip.verify()?;
        // A live chip is noisy even on a desk. This also drops the first burst, taken while
        // the gyroscope settles.
        let previous = self.last;
        self.last = samples.last().copied().or(previous);
        let previous = previous.ok_or(Error::Stuck(INERTIAL.name))?;
        check(ACCELEROMETER, &samples, &previous, |s| s.accel_g)?;
        check(GYROSCOPE, &samples, &previous, |s| s.gyro_rads)?;
        self.missed = false;
        Ok(Burst {
            samples,
            after_gap: missed || source & FIFO_OVERRUN != 0,
        })
    }

    fn pop(&mut self) -> Result<Sample, Error> {
        let upright = |counts: [i16; 3], scale: f32| {
            let [x, y, z] = counts.map(|count| f32::from(count) * scale);
            [x, -y, z]
        };
        // The FIFO advances once the accelerometer has been read, so it goes second.
        let gyro_rads = upright(self.chip.axes(OUT_X_L_G)?, RADS_PER_COUNT);
        let accel_g = upright(self.chip.axes(OUT_X_L_XL)?, G_PER_COUNT);
        Ok(Sample { accel_g, gyro_rads })
    }
}

/// Fails if one half of the chip has not changed, or has had an axis at its limit throughout.
fn check(
    (name, per_count): (&'static str, f32),
    samples: &[Sample],
    previous: &Sample,
    axes: fn(&Sample) -> [f32; 3],
) -> Result<(), Error> {
    if samples.iter().all(|sample| axes(sample) == axes(previous)) {
        return Err(Error::Stuck(name));
    }
    let is_saturated = |axis: usize| {
        let mut values = samples.iter().filter_map(|s| axes(s).get(axis).copied());
        values.all(|value| value.abs() >= f32::from(SATURATED) * per_count)
    };
    match (0..3).any(is_saturated) {
        true => Err(Error::Saturated(name)),
        false => Ok(()),
    }
}

/// The magnetometer. It has no FIFO.
pub struct Magnetometer<D: I2CDevice> {
    chip: Chip<D>,
    last: Option<[i16; 3]>,
}

impl<D: I2CDevice> Magnetometer<D> {
    pub fn new(chip: Chip<D>) -> Self {
        Self { chip, last: None }
    }

    pub fn field_ut(&mut self) -> Result<[f32; 3], Error> {
        let counts = self.chip.axes(OUT_X_L_M | AUTO_INCREMENT_M)?;
        self.chip.verify()?;
        if self.last.replace(counts).is_none_or(|last| last == counts) {
            return Err(Error::Stuck(MAGNETIC.name));
        }
        if counts.iter().any(|count| count.unsigned_abs() >= SATURATED) {
            return Err(Error::Saturated(MAGNETIC.name));
        }
        let [x, y, z] = counts.map(|count| f32::from(count) * MICROTESLA_PER_COUNT);
        Ok([-x, -y, z])
    }
}

#[cfg(test)]
mod tests {
    use super::super::simulated_chip::SimulatedChip;
    use super::*;

    const FLAT: Sample = Sample {
        accel_g: [0.0, 0.0, 1.0],
        gyro_rads: [0.0; 3],
    };

    fn running() -> (SimulatedChip, Inertial<SimulatedChip>) {
        let chip = SimulatedChip::inertial();
        let mut driver = Inertial::new(Chip::start(chip.clone(), &INERTIAL).unwrap());
        chip.feel(FLAT, 24);
        driver.drain().unwrap_err();
        chip.feel(FLAT, 24);
        driver.drain().unwrap();
        (chip, driver)
    }

    fn assert_near(found: [f32; 3], expected: [f32; 3], tolerance: f32) {
        let near = (0..3).all(|axis| (found[axis] - expected[axis]).abs() < tolerance);
        assert!(near, "{found:?} is not {expected:?}");
    }

    #[test]
    fn a_runners_motion_comes_out_in_order_scaled_and_unclipped() {
        let (chip, mut driver) = running();
        let stride = Sample {
            accel_g: [1.5, -6.0, 3.0],
            gyro_rads: [-2.0, 15.0, 0.5],
        };
        chip.feel(FLAT, 3);
        chip.feel(stride, 2);
        let burst = driver.drain().unwrap();
        assert!(!burst.after_gap);
        assert_eq!(burst.samples.len(), 5);
        assert_near(burst.samples[2].accel_g, FLAT.accel_g, 0.002);
        assert_near(burst.samples[3].accel_g, stride.accel_g, 0.002);
        assert_near(burst.samples[3].gyro_rads, stride.gyro_rads, 0.005);
    }

    #[test]
    fn an_overrun_or_a_failed_transfer_is_a_gap() {
        let (chip, mut driver) = running();
        chip.feel(FLAT, 40);
        let burst = driver.drain().unwrap();
        assert_eq!((burst.samples.len(), burst.after_gap), (32, true));

        chip.feel(FLAT, 10);
        chip.state().unplugged = true;
        assert!(driver.drain().unwrap_err().may_pass());
        chip.state().unplugged = false;
        assert!(driver.drain().unwrap().after_gap);
    }

    #[test]
    fn a_silent_or_frozen_chip_is_stuck() {
        let (chip, mut driver) = running();
        assert!(matches!(driver.drain(), Err(Error::Stuck(_))));
        chip.state().noisy = false;
        chip.feel(FLAT, 24);
        let _first_without_noise = driver.drain();
        chip.feel(FLAT, 24);
        assert!(matches!(driver.drain(), Err(Error::Stuck(_))));
    }

    #[test]
    fn either_half_freezing_is_noticed() {
        for (output, half) in [(OUT_X_L_G, GYROSCOPE.0), (OUT_X_L_XL, ACCELEROMETER.0)] {
            let (chip, mut driver) = running();
            chip.state().jammed = Some((output..=output + 5, 0x12));
            chip.feel(FLAT, 24);
            let _first_frozen = driver.drain();
            chip.feel(FLAT, 24);
            assert!(matches!(driver.drain(), Err(Error::Stuck(name)) if name == half));
        }
    }

    #[test]
    fn an_axis_at_its_limit_is_a_fault_only_if_it_stays_there() {
        let (chip, mut driver) = running();
        let (mut knock, mut spin) = (FLAT, FLAT);
        (knock.accel_g[1], spin.gyro_rads[2]) = (20.0, -50.0);
        for beyond in [knock, spin] {
            chip.feel(beyond, 24);
            assert!(matches!(driver.drain(), Err(Error::Saturated(_))));
            chip.feel(beyond, 10);
            chip.feel(FLAT, 14);
            assert_eq!(driver.drain().unwrap().samples.len(), 24);
        }
    }

    #[test]
    fn a_change_to_any_setting_is_noticed() {
        for &(register, _) in INERTIAL.setup {
            let (chip, mut driver) = running();
            chip.feel(FLAT, 24);
            chip.state().registers[usize::from(register)] ^= 0x08;
            assert!(matches!(driver.drain(), Err(Error::Reconfigured(_))));
        }
    }

    #[test]
    fn a_reset_is_noticed() {
        let (chip, mut driver) = running();
        chip.state().registers = SimulatedChip::inertial().state().registers;
        assert!(matches!(driver.drain(), Err(Error::Reconfigured(_))));
    }

    #[test]
    fn dropping_the_driver_powers_the_chip_down_in_spite_of_a_glitch() {
        let (chip, driver) = running();
        assert!(chip.state().is_powered());
        chip.state().glitches = 1;
        drop(driver);
        assert!(!chip.state().is_powered());
    }

    #[test]
    fn a_stranger_at_the_address_is_never_written_to() {
        let chip = SimulatedChip::magnetic();
        let before = chip.state().registers;
        let outcome = Chip::start(chip.clone(), &INERTIAL).map(drop);
        assert!(matches!(outcome, Err(Error::WrongChip { found: 0x3D, .. })));
        assert_eq!(chip.state().registers, before);
    }

    #[test]
    fn the_magnetometer_shares_the_frame_and_is_watched_too() {
        let chip = SimulatedChip::magnetic();
        let mut driver = Magnetometer::new(Chip::start(chip.clone(), &MAGNETIC).unwrap());
        driver.field_ut().unwrap_err();
        chip.feel_field([20.0, -5.0, -44.0]);
        assert_near(driver.field_ut().unwrap(), [20.0, -5.0, -44.0], 0.05);
        assert!(matches!(driver.field_ut(), Err(Error::Stuck(_))));
        chip.feel_field([20.0, 5000.0, -44.0]);
        assert!(matches!(driver.field_ut(), Err(Error::Saturated(_))));
        chip.state().registers[0x21] = 0;
        assert!(matches!(driver.field_ut(), Err(Error::Reconfigured(_))));
        drop(driver);
        assert!(!chip.state().is_powered());
    }
}
