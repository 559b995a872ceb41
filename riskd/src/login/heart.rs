//! Ending a hold with the password and a heartbeat.

use super::{Answer, Inquiry, lock_screen};
use crate::audit::What;
use crate::daemon::Account;
use crate::electrodes;
use crate::realm::Outcome;
use protocol::socket::{Reply, Verdict};
use protocol::{Secret, sentence};
use signals::heart::{Beats, PROBE_S};

impl Inquiry<'_> {
    /// Leaves a challenge, which the warden passes with the same password through all of PAM.
    pub(super) async fn heartbeat(&self, password: &Secret) -> Answer {
        let account = self.known_account().ok_or(Verdict::Deny)?;
        self.screen_offer(&account, password)?;
        let sensor = self.daemon.config().heart.clone();
        let listen =
            move || anyhow::Ok(Beats::find(&electrodes::record(&sensor, PROBE_S, |_| {})?)?);
        // A trace that cannot be judged tells nobody anything, so it costs no try.
        let beats = tokio::task::spawn_blocking(listen)
            .await
            .map_err(|_| Verdict::Deny)?;
        let beats = beats.map_err(|error| self.refuse(&account, sentence(&error.to_string())))?;

        let _turn = self.daemon.turns.take(account.uid, self.route).await;
        self.screen_offer(&account, password)?;
        // The heart comes first, so that a stranger gets no guess at the password.
        if let Some(doubt) = self.daemon.doubt_beats(account.uid, beats).await {
            self.daemon
                .audit(self.record(&account, What::HeartRefused).because(doubt));
            return Err(self.mismatch(&account));
        }
        let outcome = self.check(&account, password).await;
        let reply = self.settle(&account, password, outcome, false).await;
        match outcome {
            Outcome::Right(_) | Outcome::Remembered(_) | Outcome::ChangeFirst => {
                lock_screen::done(self.daemon.release(&account, "heartbeat").await)
            }
            Outcome::Wrong | Outcome::Withheld => Err(self.mismatch(&account)),
            Outcome::Barred(_) | Outcome::Unavailable(_) => Err(reply),
        }
    }

    fn screen_offer(&self, account: &Account, password: &Secret) -> Result<(), Reply> {
        match self.daemon.heart_tries(account.uid) {
            0 => Err(Verdict::Deny.saying("A heartbeat cannot end this hold.")),
            _ if password.is_empty() => Err(Verdict::WrongPassword.into()),
            _ => Ok(()),
        }
    }

    /// It does not say which of the two was wrong.
    fn mismatch(&self, account: &Account) -> Reply {
        let left =
            super::password::count(self.daemon.heart_tries(account.uid).into(), "try", "tries");
        Verdict::Deny.saying(format!(
            "The password or the heartbeat does not match. {left} left."
        ))
    }
}
