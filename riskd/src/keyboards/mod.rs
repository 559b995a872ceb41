//! The keyboards, read through evdev without grabbing them.

mod devices;
mod presses;

use crate::Paths;
use devices::Devices;
use parking_lot::Mutex;
use presses::Presses;
use protocol::Secret;
use protocol::status::SensorStatus;
use signals::keys::Keystroke;
use signals::password::Entry;
use std::io::{self, PipeWriter};
use std::sync::Arc;

pub enum Event {
    /// Keys that were not typed at a prompt, in the order of their presses.
    Keys(Vec<Keystroke>),
    Changed(SensorStatus),
}

#[derive(Default)]
pub struct Keyboards {
    presses: Arc<Mutex<Presses>>,
    /// The thread ends when this closes.
    running: Mutex<Option<PipeWriter>>,
}

impl Keyboards {
    /// Starts reading, unless it has started.
    pub fn start(&self, paths: &Paths, sink: impl Fn(Event) + Send + 'static) -> io::Result<()> {
        let mut running = self.running.lock();
        if running.is_none() {
            let (stop, keep) = io::pipe()?;
            let (folder, presses) = (paths.at("/dev/input"), Arc::clone(&self.presses));
            let read = move || {
                if let Err(error) = Devices::new(folder).follow(&stop, &presses, sink) {
                    log::error!("cannot read the keyboards: {error}");
                }
            };
            std::thread::Builder::new()
                .name("keyboards".into())
                .spawn(read)?;
            *running = Some(keep);
        }
        Ok(())
    }

    pub fn stop(&self) {
        *self.running.lock() = None;
        *self.presses.lock() = Presses::default();
    }

    /// PAM is about to ask for this many secrets, so the next lines are not typing.
    pub fn expect_secrets(&self, lines: usize) {
        self.presses.lock().expect_secrets(lines);
    }

    /// How this password was just typed, if it was.
    pub fn take_entry(&self, password: &Secret) -> Option<Entry> {
        let characters = String::from_utf8_lossy(password.expose()).chars().count();
        self.presses
            .lock()
            .take_entry(characters, crate::clock::uptime())
    }
}
