//! Whether any key, button or touch has come. Which one is never looked at.

use super::Wanted;
use crate::Paths;
use evdev::EventType;
use evdev::raw_stream::RawDevice;
use nix::libc::O_NONBLOCK;
use protocol::lock::JOYSTICK;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::SystemTime;

const FOLDER: &str = "/dev/input";

#[derive(Default)]
pub struct Devices {
    open: Vec<RawDevice>,
    /// The folder's date and what was wanted, when they were opened.
    opened_for: Option<(Option<SystemTime>, bool, bool)>,
}

impl Devices {
    /// Whether there has been input since the last call, or `None` if nothing could give any.
    pub fn poll(&mut self, paths: &Paths, wanted: &Wanted) -> Option<bool> {
        let active = self
            .open
            .iter_mut()
            .fold(false, |active, device| drain(device) | active);
        let situation = (last_plugged(paths), wanted.input, wanted.joystick_muted);
        if self.opened_for.replace(situation) != Some(situation) {
            self.open.clear();
            let files = fs::read_dir(paths.at(FOLDER))
                .into_iter()
                .flatten()
                .flatten();
            let files = files.filter(|_| wanted.input || wanted.joystick_muted);
            self.open
                .extend(files.filter_map(|file| open(&file.path(), wanted).ok().flatten()));
        }
        (wanted.input && !self.open.is_empty()).then_some(active)
    }
}

/// When a device last came or went.
pub fn last_plugged(paths: &Paths) -> Option<SystemTime> {
    fs::metadata(paths.at(FOLDER)).ok()?.modified().ok()
}

/// Opens an input device for reading, without blocking.
pub fn open_input(path: &Path) -> io::Result<RawDevice> {
    let file = File::options()
        .read(true)
        .custom_flags(O_NONBLOCK)
        .open(path)?;
    RawDevice::from_fd(file.into())
}

fn open(path: &Path, wanted: &Wanted) -> io::Result<Option<RawDevice>> {
    let mut device = open_input(path)?;
    if wanted.joystick_muted && device.name() == Some(JOYSTICK) {
        return device.grab().map(|()| Some(device));
    }
    // An accelerometer is an input device too, and never falls silent.
    Ok((wanted.input && device.supported_events().contains(EventType::KEY)).then_some(device))
}

fn drain(device: &mut RawDevice) -> bool {
    let is_input =
        |kind| [EventType::KEY, EventType::RELATIVE, EventType::ABSOLUTE].contains(&kind);
    let mut active = false;
    while let Ok(events) = device.fetch_events() {
        active |= events.filter(|event| is_input(event.event_type())).count() > 0;
    }
    active
}
