//! Starting with a ledger that is behind, or lost.

use crate::daemon::Daemon;
use policy::Event;
use protocol::Reason;
use protocol::lock::Cause;

impl Daemon {
    /// A screen that is up stays up, even if the record of why has been lost.
    pub fn restore_screen(&self) {
        // On a clock that began again, no cached password would age.
        let seen = self.device.cache.select(|known| Some(known.seen));
        let latest = seen.into_iter().max().unwrap_or_default();
        self.device.ledger.catch_up(latest);
        if let Some((uid, Cause::Challenge { reason, .. } | Cause::Hold { reason, .. })) =
            self.screen.covered()
        {
            self.apply(uid, Event::Lock(reason), None);
        }
    }

    /// Anyone may have been held. To be called once logind has said who is logged in.
    pub(super) fn challenge_if_ledger_was_lost(&self) {
        if !std::mem::take(&mut self.device.ledger.lock().was_lost) {
            return;
        }
        let sessions = &self.device.sessions;
        for session in sessions.matching(|session| session.is_login() && session.is_local()) {
            self.apply(session.uid, Event::Doubt(Reason::Unconfirmed), None);
        }
        self.device.ledger.save();
    }
}
