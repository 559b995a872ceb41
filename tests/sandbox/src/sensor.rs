//! The sandbox's motion sensor: a pipe that riskd plays recordings from.

use crate::{Sandbox, eventually, motion};
use anyhow::Result;
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;
use protocol::Level;
use protocol::status::{SensorState, UserStatus};
use signals::Reading;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

pub const FIFO: &str = "sensor";

pub fn make_pipe(root: &Path) -> Result<()> {
    Ok(nix::unistd::mkfifo(
        &root.join(FIFO),
        Mode::S_IRUSR | Mode::S_IWUSR,
    )?)
}

impl Sandbox {
    /// Waits until the recording sensor is in this state.
    pub fn await_sensor(&self, state: SensorState) -> Result<()> {
        eventually(&format!("the sensor to be {state}"), || {
            Ok(self
                .status()?
                .sensors
                .iter()
                .find(|sensor| sensor.state == state)
                .map(drop))
        })
    }

    /// Moves the device until the readings run out or `user` is locked, and gives the seconds played.
    ///
    /// It goes a second at a time, so that nothing is left in the pipe for whoever comes next.
    pub fn play(&self, user: &str, mut readings: impl Iterator<Item = Reading>) -> Result<u32> {
        let scored = |status: &UserStatus| status.watch.as_ref().map_or(0, |watch| watch.readings);
        self.await_sensor(SensorState::Working)?;
        let mut status = self.user(user)?;
        let mut seconds = 0;
        while status.level == Level::Low {
            let second: Vec<_> = readings.by_ref().take(motion::samples(1)).collect();
            if second.is_empty() {
                break;
            }
            let total = scored(&status) + second.len() as u64;
            let mut recording = Vec::new();
            motion::write(&mut recording, second)?;
            self.feed(&recording)?;
            status =
                self.await_user(user, |now| now.level != Level::Low || scored(now) >= total)?;
            seconds += 1;
        }
        Ok(seconds)
    }

    /// Plays readings at once, and does not wait for them to be scored.
    pub fn pour(&self, readings: impl Iterator<Item = Reading>) -> Result<()> {
        self.await_sensor(SensorState::Working)?;
        let mut recording = Vec::new();
        motion::write(&mut recording, readings)?;
        Ok(fs::write(self.path(FIFO), recording)?)
    }

    /// Takes the sensor's pipe away.
    pub fn unplug(&self) -> Result<()> {
        // riskd looks for the pipe again when a writer closes it.
        let mut last_writer = self.open_pipe()?;
        fs::remove_file(self.path(FIFO))?;
        motion::write(&mut last_writer, [])
    }

    /// Puts the sensor's pipe back.
    pub fn plug_in(&self) -> Result<()> {
        make_pipe(&self.path(""))
    }

    /// Writes a few bytes to the sensor's pipe, once riskd has opened it.
    pub fn feed(&self, bytes: &[u8]) -> Result<()> {
        Ok(self.open_pipe()?.write_all(bytes)?)
    }

    fn open_pipe(&self) -> Result<File> {
        let mut options = File::options();
        options.write(true).custom_flags(OFlag::O_NONBLOCK.bits());
        let opened = || Ok(options.open(self.path(FIFO)).ok());
        eventually("riskd to open its recording", opened)
    }
}
