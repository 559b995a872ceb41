//! What the Sense HAT's chips have in common: an id, a setup and a way to power down.

use super::error::Error;
use super::supervisor::lock;
use i2cdev::core::I2CDevice;
use i2cdev::linux::LinuxI2CDevice;
use std::fmt::Display;
use std::io;
use std::path::Path;
use std::sync::{Mutex, MutexGuard};

pub const WHO_AM_I: u8 = 0x0F;

/// A kind of chip. Settings are pairs of register and value.
pub struct Model {
    pub name: &'static str,
    pub address: u16,
    pub id: u8,
    pub setup: &'static [(u8, u8)],
    pub power_down: &'static [(u8, u8)],
    /// Held while the chip is in use. After a reload, the old thread must finish powering the
    /// chip down before the new one sets it up.
    pub in_use: Mutex<()>,
}

impl Model {
    pub fn bus_error(&self, cause: impl Display) -> Error {
        Error::Bus {
            chip: self.name,
            cause: cause.to_string(),
        }
    }

    fn identify(&self, device: &mut impl I2CDevice) -> Result<(), Error> {
        let (chip, found) = (self.name, device.smbus_read_byte_data(WHO_AM_I));
        match found.map_err(|cause| self.bus_error(cause))? {
            found if found == self.id => Ok(()),
            byte @ (0x00 | 0xFF) => Err(Error::Blank { chip, byte }),
            found => Err(Error::WrongChip { chip, found }),
        }
    }
}

/// A running chip, powered down when dropped.
pub struct Chip<D: I2CDevice> {
    device: D,
    model: &'static Model,
    _in_use: MutexGuard<'static, ()>,
}

impl Chip<LinuxI2CDevice> {
    pub fn open(bus: &Path, model: &'static Model) -> Result<Self, Error> {
        let device = LinuxI2CDevice::new(bus, model.address).map_err(io::Error::from)?;
        Self::start(device, model)
    }
}

impl<D: I2CDevice> Chip<D> {
    /// Writes nothing until the chip has named itself: on a PC this bus leads elsewhere.
    pub fn start(mut device: D, model: &'static Model) -> Result<Self, Error> {
        let _in_use = lock(&model.in_use);
        model.identify(&mut device)?;
        let mut chip = Self {
            device,
            model,
            _in_use,
        };
        // Powering down first clears what an earlier user left in the FIFO.
        chip.write(model.power_down)?;
        chip.write(model.setup)?;
        Ok(chip)
    }

    /// Fails if the setup is no longer ours, so that the data cannot be trusted.
    pub fn verify(&mut self) -> Result<(), Error> {
        for &(register, value) in self.model.setup {
            if self.byte(register)? != value {
                self.identify()?;
                return Err(Error::Reconfigured(self.model.name));
            }
        }
        Ok(())
    }

    /// Fails unless the chip still names itself.
    pub fn identify(&mut self) -> Result<(), Error> {
        self.model.identify(&mut self.device)
    }

    pub fn byte(&mut self, register: u8) -> Result<u8, Error> {
        self.device
            .smbus_read_byte_data(register)
            .map_err(|cause| self.model.bus_error(cause))
    }

    /// Three little-endian axes in one transfer.
    pub fn axes(&mut self, register: u8) -> Result<[i16; 3], Error> {
        let bytes = self
            .device
            .smbus_read_i2c_block_data(register, 6)
            .map_err(|cause| self.model.bus_error(cause))?;
        match *bytes.as_chunks().0 {
            [x, y, z] => Ok([x, y, z].map(i16::from_le_bytes)),
            _ => Err(self.model.bus_error("short read")),
        }
    }

    fn write(&mut self, settings: &[(u8, u8)]) -> Result<(), Error> {
        settings
            .iter()
            .try_for_each(|&(register, value)| self.device.smbus_write_byte_data(register, value))
            .map_err(|cause| self.model.bus_error(cause))
    }
}

impl<D: I2CDevice> Drop for Chip<D> {
    fn drop(&mut self) {
        // One glitch on the bus must not leave the chip running all night.
        let mut power_down = || self.write(self.model.power_down);
        if let Err(error) = power_down().or_else(|_| power_down()) {
            log::debug!("cannot power down: {error}");
        }
    }
}
