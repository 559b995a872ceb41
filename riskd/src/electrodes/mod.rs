//! The ECG sensor: an AD8232 behind an Arduino, on a serial port.

mod take;

pub use take::{Fault, Take};

use anyhow::{Context, anyhow};
use nix::fcntl::{self, FcntlArg, OFlag};
use nix::sys::termios::SpecialCharacterIndices::{VMIN, VTIME};
use nix::sys::termios::{self, BaudRate, ControlFlags, FlushArg, SetArg};
use policy::config::Heart;
use signals::heart::Trace;
use std::fs::File;
use std::io::{BufReader, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Instant;

/// In tenths of a second. Opening its port restarts an Arduino, which takes about two.
const SILENCE: u8 = 40;

/// Waits for both hands, and records for `seconds`. `watch` sees the take after each line.
pub fn record(sensor: &Heart, seconds: f64, watch: impl FnMut(&Take)) -> anyhow::Result<Trace> {
    let path = sensor
        .port
        .as_deref()
        .context("this device has no heartbeat sensor: set `heart.port`")?;
    let port = BufReader::new(open(path)?);
    let started = Instant::now();
    let bytes = port.bytes().map_while(Result::ok);
    let bytes = bytes.map(|byte| (byte, started.elapsed().as_secs_f64()));
    Take::new(sensor.rate_hz.into(), seconds)
        .listen(bytes, watch)?
        .context("the heartbeat sensor sends nothing: check its cable")
}

fn open(path: &Path) -> anyhow::Result<File> {
    let name = path.display();
    // Or else it would wait for a modem's carrier.
    let flags = OFlag::O_NOCTTY | OFlag::O_NONBLOCK;
    let port = File::options()
        .read(true)
        .custom_flags(flags.bits())
        .open(path);
    let port = port.map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => anyhow!("the heartbeat sensor is not plugged in at {name}"),
        _ => anyhow!("cannot open the heartbeat sensor at {name}: {error}"),
    })?;
    port.try_lock()
        .ok()
        .context("the heartbeat sensor is in use")?;
    set_up(&port).with_context(|| format!("{name} is not a serial port"))?;
    Ok(port)
}

fn set_up(port: &File) -> nix::Result<()> {
    let mut settings = termios::tcgetattr(port)?;
    termios::cfmakeraw(&mut settings);
    termios::cfsetspeed(&mut settings, BaudRate::B115200)?;
    settings.control_flags |= ControlFlags::CLOCAL | ControlFlags::CREAD;
    // A read then gives up after a silence.
    for (index, value) in [(VMIN, 0), (VTIME, SILENCE)] {
        settings
            .control_chars
            .get_mut(index as usize)
            .into_iter()
            .for_each(|slot| *slot = value);
    }
    termios::tcsetattr(port, SetArg::TCSANOW, &settings)?;
    // Whoever held the electrodes earlier must not count.
    termios::tcflush(port, FlushArg::TCIFLUSH)?;
    fcntl::fcntl(port, FcntlArg::F_SETFL(OFlag::empty())).map(drop)
}
