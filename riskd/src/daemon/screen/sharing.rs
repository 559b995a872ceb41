//! Passing a locked device to someone else.

use crate::daemon::Daemon;
use crate::directory::Key;
use anyhow::bail;
use policy::Event;
use protocol::{Reason, Uid};

impl Daemon {
    /// Locks everyone who has a session here, and opens the console to the login screen.
    pub async fn switch_user(&self) -> anyhow::Result<()> {
        self.lock_everyone_but(None)?;
        self.systemd.park(self, true).await?;
        self.show_login();
        Ok(())
    }

    /// Logs out a user whose password has just been checked.
    pub async fn end_shift(&self, uid: Uid) -> anyhow::Result<()> {
        self.lock_everyone_but(Some(uid))?;
        for session in self
            .device
            .sessions
            .matching(|s| s.uid == uid && s.is_login() && s.is_local())
        {
            self.systemd.terminate(self, &session).await?;
        }
        // At once: the display manager is about to ask for a terminal.
        self.show_login();
        self.apply(uid, Event::RightPassword, None);
        Ok(())
    }

    fn show_login(&self) {
        self.uncover(&self.device.sessions.on_console().unwrap_or_default(), true);
    }

    /// Once switching works, any open session on another terminal is there for the taking.
    pub fn lock_everyone_but(&self, spared: Option<Uid>) -> anyhow::Result<()> {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        let mut left_open = None;
        for session in logins.iter().filter(|session| {
            Some(session.uid) != spared && self.restriction(session.uid).is_none()
        }) {
            let account = self.account(&Key::Id(session.uid));
            if account.is_some_and(|account| account.uid != 0 && self.can_unlock(&account)) {
                self.apply(session.uid, Event::Lock(Reason::SwitchedUser), None);
            } else {
                left_open = Some(session.vt);
            }
        }
        match left_open {
            Some(vt) => bail!(
                "The session on terminal {vt} cannot be locked. Unlock the device and log that one out first"
            ),
            None => Ok(()),
        }
    }
}
