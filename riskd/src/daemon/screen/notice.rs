//! Telling each user, at their first login, what is measured.

use crate::console;
use crate::daemon::{Account, Daemon};
use crate::directory::Key;
use crate::sessions::Session;
use protocol::{Signal, Uid, lock};
use std::time::{Duration, Instant};

/// A compositor that loses its terminal while it starts gives up.
const DESKTOP_STARTS_IN: Duration = Duration::from_secs(5);

impl Daemon {
    /// Notes a desktop whose user has not had the notice.
    pub(in crate::daemon) fn offer_notice(&self) {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        let is_new = |session: &&Session| {
            session.active
                && self.untold(session.uid).is_some()
                && console::is_graphical(&self.paths, session.vt)
        };
        let session = logins.iter().find(is_new);
        let mut newcomer = self.screen.newcomer.lock();
        *newcomer = session.map(|session| {
            newcomer
                .take()
                .filter(|(id, _)| *id == session.id)
                .unwrap_or((session.id.clone(), Instant::now()))
        });
    }

    pub(super) fn is_ready_for_notice(&self, session: &Session) -> bool {
        let newcomer = self.screen.newcomer.lock();
        newcomer
            .as_ref()
            .is_some_and(|(id, since)| *id == session.id && since.elapsed() >= DESKTOP_STARTS_IN)
    }

    pub fn acknowledge_notice(&self) {
        if let Some(uid) = self.screen.reader_of_notice() {
            self.mark_told(uid);
            self.guard_screen();
        }
    }

    /// The notice's text, if this account has not had it. Now it has.
    pub fn tell_notice(&self, account: &Account) -> Vec<String> {
        let notice = self
            .untold(account.uid)
            .inspect(|_| self.mark_told(account.uid));
        notice
            .map(|signals| lock::notice(&signals))
            .unwrap_or_default()
    }

    /// What is measured of a user who has not been told of all of it.
    pub(super) fn untold(&self, uid: Uid) -> Option<Vec<Signal>> {
        let account = (uid != 0 && self.is_enabled()).then(|| self.account(&Key::Id(uid)))??;
        let signals = self.watch_for(&account).0.signals;
        let ledger = self.device.ledger.lock();
        let is_told = |signal| {
            ledger
                .notices
                .get(&uid)
                .is_some_and(|told| told.contains(signal))
        };
        (!signals.iter().all(is_told)).then_some(signals)
    }

    fn mark_told(&self, uid: Uid) {
        let signals = self.untold(uid).unwrap_or_default();
        self.device
            .ledger
            .lock()
            .notices
            .entry(uid)
            .or_default()
            .extend(signals);
        self.device.ledger.save();
    }
}
