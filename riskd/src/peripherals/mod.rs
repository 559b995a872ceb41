//! The devices around the lock: the LED matrix, the joystick, and whether anyone gives input.

mod input;
mod matrix;

pub use input::open_input;

use crate::{Paths, clock};
use parking_lot::Mutex;
use protocol::Level;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};

#[derive(Clone, Copy, PartialEq)]
pub struct Wanted {
    /// What the LED matrix shows.
    pub light: Level,
    /// Whether input is being timed.
    pub input: bool,
    /// Whether the joystick is kept from everyone, since its press is Enter.
    pub joystick_muted: bool,
}

pub struct Peripherals {
    paths: Paths,
    wishes: mpsc::SyncSender<Wanted>,
    /// The last wish that the thread was given, and the date of the devices then.
    told: Mutex<Option<(Wanted, Option<SystemTime>)>>,
    /// When the last input came, on the boot clock. `None` without a device that could give any.
    last_input: Arc<Mutex<Option<Duration>>>,
}

impl Peripherals {
    pub fn start(paths: Paths) -> io::Result<Self> {
        let (wishes, queue) = mpsc::sync_channel::<Wanted>(16);
        let last_input = Arc::<Mutex<Option<Duration>>>::default();
        let shared = Arc::clone(&last_input);
        let peripherals = Self {
            paths: paths.clone(),
            wishes,
            told: Mutex::default(),
            last_input,
        };
        std::thread::Builder::new()
            .name("peripherals".into())
            .spawn(move || {
                let (mut devices, mut light) = (input::Devices::default(), None);
                for wanted in queue {
                    // Dark at the start too, if an earlier riskd may have left it lit.
                    if light.replace(wanted.light) != Some(wanted.light) {
                        matrix::show(&paths, wanted.light);
                    }
                    let activity = devices.poll(&paths, &wanted);
                    let mut last = shared.lock();
                    *last = activity
                        .map(|active| last.filter(|_| !active).unwrap_or_else(clock::uptime));
                }
            })?;
        Ok(peripherals)
    }

    /// Each call also looks for input, which thus needs no timer of its own. With no input to
    /// look for and nothing new, the thread sleeps on.
    pub fn want(&self, wanted: Wanted) {
        let (mut told, news) = (self.told.lock(), (wanted, input::last_plugged(&self.paths)));
        if wanted.input || *told != Some(news) {
            *told = self.wishes.try_send(wanted).ok().map(|()| news);
        }
    }

    /// How long there has been no input.
    pub fn idle(&self) -> Option<Duration> {
        Some(clock::uptime().saturating_sub((*self.last_input.lock())?))
    }

    /// For input that we cannot have seen, such as the lock screen's.
    pub fn note_input(&self) {
        let mut last = self.last_input.lock();
        *last = last.map(|_| clock::uptime());
    }
}
