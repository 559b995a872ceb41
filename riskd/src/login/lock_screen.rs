//! The warden's requests.

use super::{Answer, Inquiry};
use crate::audit::What;
use crate::caller::is_root;
use crate::daemon::Account;
use crate::realm::Outcome;

use protocol::lock::Stroke;
use protocol::socket::{LOCK_SERVICE, Verdict};
use protocol::{Level, Secret};

impl Inquiry<'_> {
    pub(super) fn is_from_warden(&self) -> bool {
        self.attempt.service == LOCK_SERVICE && is_root(self.caller.uid)
    }

    /// Whether riskd itself has checked this account's password for this very caller.
    pub(super) fn has_verified(&self, account: &Account) -> bool {
        *self.daemon.verified.lock() == Some((self.caller.pid, account.uid))
    }

    pub(super) async fn unlock(&self, password: &Secret, rhythm: &[Stroke]) -> Answer {
        let account = self.known_account().ok_or(Verdict::Deny)?;
        // riskd may have restarted, or be missing from the PAM stack.
        if !self.has_verified(&account) {
            let reply = self.judge(password).await?;
            if !self.has_verified(&account) {
                return Err(protocol::socket::Reply {
                    verdict: Verdict::WrongPassword,
                    ..reply
                });
            }
        }
        self.daemon.verified.lock().take();
        self.screen_hold(&account)?;
        let by_touch = rhythm.iter().any(|stroke| stroke.touch.is_some());
        log::info!(
            "{} unlocks by {}",
            account.name,
            if by_touch { "touch" } else { "keyboard" }
        );
        // One that cannot be locked is no reason to keep the owner out.
        let _ = self.daemon.lock_everyone_but(Some(account.uid));
        self.daemon.accept_password(&account, password, rhythm);
        Ok(Verdict::Allow.into())
    }

    /// It works at a hold too, since it opens nothing. There the throttle limits guesses.
    pub(super) async fn end_shift(&self, password: &Secret) -> Answer {
        let account = self.known_account().ok_or(Verdict::Deny)?;
        let _turn = self.daemon.turns.take(account.uid, self.route).await;
        let is_held = self
            .daemon
            .restriction(account.uid)
            .is_some_and(|state| state.level() == Level::High);
        if is_held {
            self.screen_throttle(&account)?;
        }
        if password.is_empty() {
            return Err(Verdict::WrongPassword.into());
        }
        let outcome = self.check(&account, password).await;
        let reply = self.settle(&account, password, outcome, !is_held).await;
        self.daemon.verified.lock().take();
        if !matches!(outcome, Outcome::Right(_) | Outcome::Remembered(_)) {
            return Err(reply);
        }
        self.daemon.audit(self.record(&account, What::ShiftEnded));
        done(self.daemon.end_shift(account.uid).await)
    }
}

pub fn done(result: anyhow::Result<()>) -> Answer {
    result
        .map(|()| Verdict::Allow.into())
        .map_err(|error| Verdict::Deny.saying(format!("{error:#}.")))
}
