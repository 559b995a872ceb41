//! The lock's dealings with input devices and the LED matrix.

use crate::daemon::Daemon;
use crate::directory::Key;
use crate::peripherals::Wanted;
use crate::sessions::Session;
use policy::{Event, Restriction};
use protocol::{Level, Mode, Reason, Uid};
use std::sync::atomic::Ordering;

impl Daemon {
    /// Returns whether the device is unattended, which in report mode it stays until the next input.
    pub(in crate::daemon) fn lock_if_idle(&self, uid: Uid) -> bool {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        let limit = self
            .config()
            .lock
            .idle
            .filter(|_| logins.iter().any(|session| session.uid == uid));
        let is_idle = limit
            .zip(self.peripherals.idle())
            .is_some_and(|(limit, idle)| idle >= limit);
        let was_idle = self.is_idle.swap(is_idle, Ordering::Relaxed);
        let is_enforced = |account| self.mode(&account) == Mode::Enforce;
        if is_idle && (!was_idle || self.account(&Key::Id(uid)).is_some_and(is_enforced)) {
            self.apply(uid, Event::Doubt(Reason::Idle), None);
        }
        is_idle
    }

    pub(super) fn tell_peripherals(&self, logins: &[Session]) {
        let local = self
            .device
            .sessions
            .matching(|s| s.is_login() && s.is_local());
        let restriction = |uid| {
            self.device
                .ledger
                .restriction(uid)
                .filter(|_| self.is_enabled())
        };
        let free_user = self
            .device
            .sessions
            .at_device()
            .filter(|&uid| restriction(uid).is_none());
        let restrictions = local
            .iter()
            .filter(|_| free_user.is_none())
            .filter_map(|session| restriction(session.uid));
        // A light that burnt through every idle night would flatten the battery.
        let levels = restrictions
            .filter(|state| !state.reason().is_routine())
            .map(Restriction::level);
        self.peripherals.want(Wanted {
            light: levels.max().unwrap_or(Level::Low),
            input: self.is_enabled() && !logins.is_empty(),
            joystick_muted: self.is_enabled() && free_user.is_none(),
        });
    }
}
