//! Finds the keyboards that people type on, as they come and go.

use super::Event;
use super::presses::Presses;
use crate::{clock, peripherals};
use evdev::raw_stream::RawDevice;
use evdev::{EventSummary, KeyCode, SynchronizationCode};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::inotify::{AddWatchFlags, InitFlags, Inotify};
use parking_lot::Mutex;
use protocol::lock::keyboard_model;
use protocol::status::{KEYBOARD, SensorState, SensorStatus};
use signals::keys::Key;
use std::collections::BTreeMap;
use std::io::{self, PipeReader};
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

/// USB vendors whose "keyboards" are security keys and scanners: Yubico, Symbol, Metrologic, Hand
/// Held Products and PSC. The sieve knows the rest by how they type.
const MACHINE_VENDORS: [u16; 5] = [0x1050, 0x05e0, 0x0c2e, 0x0536, 0x05f9];
const MACHINE_WORDS: [&str; 4] = ["barcode", "bar code", "scanner", "mrz"];

pub struct Devices {
    folder: PathBuf,
    open: BTreeMap<PathBuf, RawDevice>,
}

impl Devices {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            open: BTreeMap::new(),
        }
    }

    /// Sleeps until a key or a device comes, and returns when `stop` closes.
    pub fn follow(
        mut self,
        stop: &PipeReader,
        presses: &Mutex<Presses>,
        sink: impl Fn(Event),
    ) -> io::Result<()> {
        let changes = Inotify::init(InitFlags::IN_NONBLOCK | InitFlags::IN_CLOEXEC)?;
        let (mut must_look, mut status) = (true, None);
        loop {
            if must_look {
                // The folder itself comes with the first device.
                let mut folders = self.folder.ancestors();
                folders.any(|folder| changes.add_watch(folder, AddWatchFlags::IN_CREATE).is_ok());
                self.look();
            }
            if status.replace(self.status()) != status {
                sink(Event::Changed(self.status()));
            }
            let sources = [stop.as_fd(), changes.as_fd()]
                .into_iter()
                .chain(self.open.values().map(AsFd::as_fd));
            let mut sources: Vec<_> = sources
                .map(|fd| PollFd::new(fd, PollFlags::POLLIN))
                .collect();
            match poll(&mut sources, PollTimeout::NONE) {
                Ok(_) if sources.first().and_then(PollFd::any) == Some(true) => return Ok(()),
                Ok(_) | Err(Errno::EINTR) => {}
                Err(error) => return Err(error.into()),
            }
            must_look = changes.read_events().is_ok();
            let mut presses = presses.lock();
            self.open.retain(|_, device| read(device, &mut presses));
            let typed = presses.take_typed();
            drop(presses);
            if !typed.is_empty() {
                sink(Event::Keys(typed));
            }
        }
    }

    fn look(&mut self) {
        for file in std::fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
        {
            if !self.open.contains_key(&file.path())
                && let Some(device) = peripherals::open_input(&file.path())
                    .ok()
                    .filter(is_for_people)
            {
                self.open.insert(file.path(), device);
            }
        }
    }

    fn status(&self) -> SensorStatus {
        let names: Vec<_> = self.open.values().filter_map(RawDevice::name).collect();
        SensorStatus {
            name: KEYBOARD.into(),
            state: if self.open.is_empty() {
                SensorState::Absent
            } else {
                SensorState::Working
            },
            detail: names.join(", "),
        }
    }
}

/// The Sense HAT's joystick has Enter and arrows, but no letters.
fn is_for_people(device: &RawDevice) -> bool {
    let has = |key| {
        device
            .supported_keys()
            .is_some_and(|keys| keys.contains(key))
    };
    let name = device.name().unwrap_or_default().to_lowercase();
    [KeyCode::KEY_A, KeyCode::KEY_SPACE].into_iter().all(has)
        && !MACHINE_VENDORS.contains(&device.input_id().vendor())
        && !MACHINE_WORDS.iter().any(|word| name.contains(word))
}

/// Returns whether the device is still there.
fn read(device: &mut RawDevice, presses: &mut Presses) -> bool {
    let model = keyboard_model(device.input_id().vendor(), device.input_id().product());
    let events = match device.fetch_events() {
        Ok(events) => events,
        Err(error) => return error.kind() == io::ErrorKind::WouldBlock,
    };
    for event in events {
        let at = event
            .timestamp()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let at_ms = at.as_secs_f64() * 1000.0;
        match event.destructure() {
            // Buttons start here. A value of 2 is the key repeating.
            EventSummary::Key(_, code, _) if code.0 >= KeyCode::BTN_0.0 => {}
            EventSummary::Key(_, code, 1) => {
                presses.press(model, Key(code.0), at_ms, clock::uptime())
            }
            EventSummary::Key(_, code, 0) => presses.release(model, Key(code.0), at_ms),
            EventSummary::Synchronization(_, SynchronizationCode::SYN_DROPPED, _) => {
                presses.lose_track()
            }
            _ => {}
        }
    }
    true
}
