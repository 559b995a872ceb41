//! A simulated LSM9DS1, register by register. It shares no constant with the driver.

use super::lsm9ds1::Sample;
use i2cdev::core::I2CDevice;
use std::collections::VecDeque;
use std::io;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, MutexGuard};

#[derive(Clone)]
pub struct SimulatedChip(Arc<Mutex<State>>);

pub struct State {
    pub registers: [u8; 128],
    pub unplugged: bool,
    pub noisy: bool,
    /// How many of the next transfers fail.
    pub glitches: u32,
    /// Registers that read as this byte, whatever they hold.
    pub jammed: Option<(RangeInclusive<u8>, u8)>,
    /// Gyroscope bytes, then accelerometer bytes.
    fifo: VecDeque<Vec<u8>>,
    overrun: bool,
    ticks: u32,
}

fn bytes(values: [f32; 3], per_count: f32, noise: i16) -> impl Iterator<Item = u8> {
    let counts = values.map(|value| ((value / per_count).round() as i16).saturating_add(noise));
    counts.into_iter().flat_map(i16::to_le_bytes)
}

impl SimulatedChip {
    pub fn inertial() -> Self {
        Self::with(&[(0x0F, 0x68), (0x1E, 0x38), (0x1F, 0x38), (0x22, 0x04)])
    }

    pub fn magnetic() -> Self {
        Self::with(&[(0x0F, 0x3D), (0x20, 0x10), (0x22, 0x03)])
    }

    /// An LPS25H or HTS221, as far as its id and its power go.
    pub fn air(id: u8) -> Self {
        Self::with(&[(0x0F, id)])
    }

    fn with(defaults: &[(usize, u8)]) -> Self {
        let mut registers = [0; 128];
        for &(register, value) in defaults {
            registers[register] = value;
        }
        Self(Arc::new(Mutex::new(State {
            registers,
            unplugged: false,
            noisy: true,
            glitches: 0,
            jammed: None,
            fifo: VecDeque::new(),
            overrun: false,
            ticks: 0,
        })))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Takes `count` samples of a motion that is given in the right-handed frame.
    pub fn feel(&self, motion: Sample, count: usize) {
        let state = &mut *self.state();
        let [gyro, accel] = [state.registers[0x10], state.registers[0x20]];
        let queues = state.registers[0x23] & 0x02 != 0 && state.registers[0x2E] >> 5 == 0b110;
        if gyro >> 5 != 0b011 || !queues {
            return;
        }
        let dps = [0.00875_f32, 0.0175, f32::NAN, 0.07][usize::from(gyro >> 3 & 3)];
        let g = [0.061e-3, 0.732e-3, 0.122e-3, 0.244e-3][usize::from(accel >> 3 & 3)];
        let left_handed = |[x, y, z]: [f32; 3]| [x, -y, z];
        for _ in 0..count {
            state.ticks += u32::from(state.noisy);
            let noise = (state.ticks % 3) as i16 - 1;
            let slot = bytes(left_handed(motion.gyro_rads), dps.to_radians(), noise).chain(bytes(
                left_handed(motion.accel_g),
                g,
                noise,
            ));
            state.fifo.push_back(slot.collect());
            if state.fifo.len() > 32 {
                state.fifo.pop_front();
                state.overrun = true;
            }
        }
    }

    /// Measures a field that is given in the right-handed frame.
    pub fn feel_field(&self, [x, y, z]: [f32; 3]) {
        let mut state = self.state();
        if state.is_powered() {
            let microtesla = [0.014, 0.029, 0.043, 0.058][usize::from(state.registers[0x21] >> 5)];
            let output: Vec<_> = bytes([-x, -y, z], microtesla, 0).collect();
            state.registers[0x28..0x2E].copy_from_slice(&output);
        }
    }

    fn plugged(&self) -> io::Result<MutexGuard<'_, State>> {
        let mut state = self.state();
        let is_glitch = state.glitches > 0;
        state.glitches -= u32::from(is_glitch);
        Some(state)
            .filter(|state| !state.unplugged && !is_glitch)
            .ok_or_else(|| io::Error::other("no acknowledgement"))
    }
}

impl State {
    fn is_magnetic(&self) -> bool {
        self.registers[0x0F] == 0x3D
    }

    pub fn is_powered(&self) -> bool {
        match self.registers[0x0F] {
            0x3D => self.registers[0x22] & 0x02 == 0,
            0x68 => (self.registers[0x10] | self.registers[0x20]) >> 5 != 0,
            _ => self.registers[0x20] & 0x80 != 0,
        }
    }

    fn read(&mut self, register: u8) -> u8 {
        let register = usize::from(register & 0x7F);
        let value = match (register, self.fifo.front()) {
            (0x18..=0x1D, Some(slot)) => slot[register - 0x18],
            (0x28..=0x2D, Some(slot)) => slot[register - 0x28 + 6],
            (0x2F, _) => self.fifo.len() as u8 | u8::from(self.overrun) << 6,
            _ => self.registers[register],
        };
        if register == 0x2D {
            self.fifo.pop_front();
            self.overrun = false;
        }
        match &self.jammed {
            Some((registers, byte)) if registers.contains(&(register as u8)) => *byte,
            _ => value,
        }
    }
}

/// Offers only the transfers that the kernel's i2c-stub has and the driver needs.
impl I2CDevice for SimulatedChip {
    type Error = io::Error;

    fn smbus_read_byte_data(&mut self, register: u8) -> io::Result<u8> {
        Ok(self.plugged()?.read(register))
    }

    fn smbus_write_byte_data(&mut self, register: u8, value: u8) -> io::Result<()> {
        let mut state = self.plugged()?;
        state.registers[usize::from(register)] = value;
        if register == 0x2E && value >> 5 == 0 {
            state.fifo.clear();
        }
        Ok(())
    }

    fn smbus_read_i2c_block_data(&mut self, register: u8, length: u8) -> io::Result<Vec<u8>> {
        let mut state = self.plugged()?;
        let step = u8::from(if state.is_magnetic() {
            register & 0x80 != 0
        } else {
            state.registers[0x22] & 0x04 != 0
        });
        Ok((0..length)
            .map(|offset| state.read(register + offset * step))
            .collect())
    }

    fn read(&mut self, _: &mut [u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn write(&mut self, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn smbus_write_quick(&mut self, _: bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn smbus_read_block_data(&mut self, _: u8) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn smbus_write_block_data(&mut self, _: u8, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn smbus_write_i2c_block_data(&mut self, _: u8, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    fn smbus_process_block(&mut self, _: u8, _: &[u8]) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
