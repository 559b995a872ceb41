//! The requests that carry a password.

use super::{Answer, Inquiry};
use crate::audit::What;
use crate::caller::is_root;
use crate::daemon::Account;
use crate::directory::Notice;
use crate::realm::{Circumstances, Outcome};
use policy::{Event, Purpose, Refusal, Restriction, Route};
use protocol::Secret;
use protocol::socket::{Reply, Verdict};
use std::time::Duration;

const OFFLINE_WARNING: Duration = Duration::from_secs(24 * 60 * 60);
const UNREACHABLE: &str = "The directory cannot be reached";

impl Inquiry<'_> {
    pub(super) async fn authenticate(&self, password: &Secret) -> Answer {
        let mut reply = self.judge(password).await.unwrap_or_else(|early| early);
        // Someone on the network who has proved nothing learns nothing about the account.
        let has_proved = matches!(
            reply.verdict,
            Verdict::Allow | Verdict::AllowThenChange | Verdict::ChangeFirst
        );
        if self.attempt.rhost.is_some() && !has_proved {
            reply.messages.clear();
        }
        Ok(reply)
    }

    pub(super) async fn judge(&self, password: &Secret) -> Answer {
        self.screen_elevation()?;
        let account = self.find_account().await?;
        let _turn = self.daemon.turns.take(account.uid, self.route).await;
        let is_local = account.identity.is_none();
        self.screen_hold(&account)?;
        // Lockers submit these by accident. They are never right, and never count.
        if password.is_empty() {
            return Ok(if is_local {
                Verdict::Ignore
            } else {
                Verdict::WrongPassword
            }
            .into());
        }
        // At a challenge the count of tries and the hold are the throttle.
        let is_challenge = self.ends_challenge() && self.daemon.restriction(account.uid).is_some();
        if !is_local && !is_challenge {
            self.screen_throttle(&account)?;
        }
        let outcome = self.check(&account, password).await;
        // A local account's verdict is pam_unix's, so a throttle only stops the counting,
        // which would wear the card and flood the trail.
        if is_local
            && !is_challenge
            && outcome == Outcome::Wrong
            && self.throttle(&account).is_some()
        {
            return Ok(Verdict::Ignore.into());
        }
        let mut reply = self
            .settle(&account, password, outcome, self.ends_challenge())
            .await;
        // Signals may have brought a hold while the password was being checked.
        if matches!(outcome, Outcome::Right(_) | Outcome::Remembered(_)) {
            self.screen_hold(&account)?;
        }
        if is_local {
            reply.verdict = Verdict::Ignore;
        }
        Ok(reply)
    }

    pub(super) async fn begin_change(&self) -> Answer {
        // The old password, and the new one twice.
        self.expect_secrets(3);
        let account = self.find_account().await?;
        let realm = account
            .identity
            .as_ref()
            .and(self.daemon.realm())
            .ok_or(Verdict::Ignore)?;
        self.screen_hold(&account)?;
        Ok(match realm.directory.fault() {
            Some(_) => Verdict::Unavailable.saying(format!(
                "{UNREACHABLE}, and a password can only be changed online."
            )),
            None => Verdict::Prompt.into(),
        })
    }

    pub(super) async fn change_password(&self, old: &Secret, new: &Secret) -> Answer {
        let account = self.find_account().await?;
        let (identity, realm) = account
            .identity
            .as_ref()
            .zip(self.daemon.realm())
            .ok_or(Verdict::Ignore)?;
        let _turn = self.daemon.turns.take(account.uid, self.route).await;
        self.screen_hold(&account)?;
        self.screen_throttle(&account)?;
        if old.is_empty() || new.is_empty() {
            return Err(Verdict::WrongPassword.into());
        }
        Ok(match realm.change(identity, old, new, self.route).await {
            Ok(Ok(())) => {
                self.daemon
                    .audit(self.record(&account, What::PasswordChanged));
                Verdict::Allow.into()
            }
            Ok(Err(why)) => {
                Verdict::WeakPassword.saying(format!("The directory refuses that password: {why}."))
            }
            Err(outcome) => {
                let mut reply = self
                    .settle(&account, old, outcome, self.ends_challenge())
                    .await;
                if outcome == Outcome::Wrong {
                    reply
                        .messages
                        .insert(0, "The current password is wrong.".into());
                }
                reply
            }
        })
    }

    /// Lifts `held`'s hold, if the attempt is by a supervisor and has their password.
    pub(super) async fn release(&self, password: &Secret, held: &str) -> Answer {
        let supervisor = self.find_account().await?;
        let held = self
            .daemon
            .target(held)
            .map_err(|error| Verdict::Deny.saying(error.to_string()))?;
        let is_entitled = |account: &Account| {
            self.daemon.config().is_supervisor(&account.groups) && account.uid != held.uid
        };
        let not_entitled = || {
            self.refuse(
                &supervisor,
                "Only a supervisor can lift someone else's hold.",
            )
        };
        self.prove(&supervisor, password).await?;
        // The check has brought their groups up to date.
        self.known_account()
            .filter(is_entitled)
            .ok_or_else(not_entitled)?;
        match self.daemon.release(&held, &supervisor.name).await {
            Ok(()) => Ok(Verdict::Allow.into()),
            Err(error) => Err(Verdict::Deny.saying(error.to_string())),
        }
    }

    /// Checks a password that is given for something other than a login, and ends no challenge.
    pub(super) async fn prove(&self, account: &Account, password: &Secret) -> Result<(), Reply> {
        let _turn = self.daemon.turns.take(account.uid, self.route).await;
        self.screen_hold(account)?;
        self.screen_throttle(account)?;
        if password.is_empty() {
            return Err(Verdict::WrongPassword.into());
        }
        let outcome = self.check(account, password).await;
        let reply = self.settle(account, password, outcome, false).await;
        match outcome {
            Outcome::Right(_) | Outcome::Remembered(_) => Ok(()),
            _ => Err(reply),
        }
    }

    /// The account, from the directory if this device has not met it. A stranger to riskd may
    /// be some other module's user, so is never refused.
    async fn find_account(&self) -> Result<Account, Reply> {
        if let Some(account) = self.known_account() {
            return Ok(account);
        }
        let realm = self
            .daemon
            .realm()
            .filter(|_| is_root(self.caller.uid))
            .ok_or(Verdict::Ignore)?;
        match realm.fetch(&self.key()).await {
            Ok(identity) => Ok(identity.ok_or(Verdict::Ignore)?.into()),
            Err(_) => Err(Verdict::Ignore.saying(format!(
                "{UNREACHABLE}, and this device has not seen that account."
            ))),
        }
    }

    fn ends_challenge(&self) -> bool {
        self.route == Route::Device && self.purpose == Purpose::Login
    }

    pub(super) fn screen_hold(&self, account: &Account) -> Result<(), Reply> {
        let now = self.daemon.device.ledger.now();
        let restriction = self.daemon.restriction(account.uid);
        match restriction.and_then(|state| state.refusal(Purpose::Login, Route::Network, now)) {
            Some(hold) => Err(self.refuse(account, hold)),
            None => Ok(()),
        }
    }

    fn throttle(&self, account: &Account) -> Option<Refusal> {
        let ledger = self.daemon.device.ledger.lock();
        ledger
            .guesses
            .refusal(account.uid, self.route, ledger.now())
    }

    pub(super) fn screen_throttle(&self, account: &Account) -> Result<(), Reply> {
        self.throttle(account)
            .map_or(Ok(()), |refusal| Err(self.refuse(account, refusal)))
    }

    pub(super) async fn check(&self, account: &Account, password: &Secret) -> Outcome {
        let device = &self.daemon.device;
        let Some((identity, realm)) = account.identity.as_ref().zip(self.daemon.realm()) else {
            let is_right = device.local.verify(&account.name, password.clone()).await;
            return if is_right {
                Outcome::Right(None)
            } else {
                Outcome::Wrong
            };
        };
        let circumstances = Circumstances {
            route: self.route,
            unlocking: self.ends_challenge() && device.sessions.is_logged_in_locally(account.uid),
            challenged: self.daemon.restriction(account.uid).is_some(),
            elevating: self.purpose == Purpose::Elevation,
            wrong_in_a_row: device.ledger.lock().guesses.count(account.uid, self.route),
        };
        realm.check(identity, password, circumstances).await
    }

    /// Counts, audits and words an outcome. Only one that `is_at_lock` bears on a challenge.
    pub(super) async fn settle(
        &self,
        account: &Account,
        password: &Secret,
        outcome: Outcome,
        is_at_lock: bool,
    ) -> Reply {
        let (daemon, uid) = (self.daemon, account.uid);
        match outcome {
            Outcome::Right(_) | Outcome::Remembered(_) => {
                daemon
                    .device
                    .ledger
                    .count(|guesses, _| guesses.right(uid, self.route));
                let record = self.record(account, What::PasswordAccepted);
                daemon.audit(if matches!(outcome, Outcome::Right(_)) {
                    record
                } else {
                    record.because("offline")
                });
                if daemon.config().access.is_some() {
                    daemon.note_proof(uid, self.caller, self.origins(account), None);
                }
                let is_free = daemon.restriction(uid).is_none();
                if is_at_lock && self.is_from_warden() {
                    // The rest of its PAM transaction has a say before the lock opens.
                    *daemon.verified.lock() = Some((self.caller.pid, uid));
                } else if is_at_lock || is_free && self.route == Route::Device {
                    daemon.accept_password(account, password, &[]);
                } else if self.is_near_keyboard() && daemon.device.sessions.at_device() == Some(uid)
                {
                    daemon.score_password(account, password, &[], false);
                }
                self.named(account, welcome(outcome))
            }
            Outcome::Wrong | Outcome::Withheld => {
                daemon.device.ledger.count(|guesses, now| {
                    guesses.wrong(uid, self.route, now);
                    true
                });
                let record = self.record(account, What::PasswordWrong);
                daemon.audit(if outcome == Outcome::Wrong {
                    record
                } else {
                    record.because("withheld from the directory")
                });
                let mut reply = Reply::from(Verdict::WrongPassword);
                if is_at_lock {
                    daemon.apply(uid, Event::WrongPassword, None);
                    reply.messages.extend(
                        daemon
                            .restriction(uid)
                            .and_then(|state| self.setback(account, state)),
                    );
                }
                // The guess is on disk before the guesser learns anything.
                daemon.disk.flush().await;
                reply
            }
            // sshd cannot prompt here, but always runs the account stage, which forces the change.
            Outcome::ChangeFirst if self.attempt.service == "sshd" => {
                Verdict::AllowThenChange.saying(MUST_CHANGE)
            }
            Outcome::ChangeFirst => Verdict::ChangeFirst.saying(MUST_CHANGE),
            Outcome::Barred(bar) => self.refuse(account, bar),
            Outcome::Unavailable(why) => Reply {
                verdict: Verdict::Unavailable,
                ..self.refuse(account, format!("{UNREACHABLE}, and {why}."))
            },
        }
    }

    fn setback(&self, account: &Account, restriction: Restriction) -> Option<String> {
        match restriction.tries_left(&self.daemon.config()) {
            Some(tries) => Some(format!(
                "Re-authentication failed. {} left.",
                count(tries.into(), "try", "tries")
            )),
            None => self.refusal(account).map(|hold| hold.to_string()),
        }
    }
}

const MUST_CHANGE: &str = "Your password must be changed now.";

fn welcome(outcome: Outcome) -> Reply {
    match outcome {
        Outcome::Right(Some(Notice::ExpiresIn(seconds))) => Verdict::Allow.saying(format!(
            "Your password expires in {}.",
            roughly(seconds.into())
        )),
        Outcome::Right(Some(Notice::GraceLogins(0))) => {
            Verdict::AllowThenChange.saying(format!("This is your last grace login. {MUST_CHANGE}"))
        }
        Outcome::Right(Some(Notice::GraceLogins(left))) => Verdict::Allow.saying(format!(
            "Your password has expired: change it with `passwd`. {} left.",
            count(left.into(), "grace login", "grace logins")
        )),
        Outcome::Right(Some(Notice::MustChange)) => Verdict::AllowThenChange.saying(MUST_CHANGE),
        Outcome::Remembered(left) if left.is_zero() => {
            Verdict::Allow.saying("Offline: once you log out, you will need the network to log in.")
        }
        Outcome::Remembered(left) if left < OFFLINE_WARNING => Verdict::Allow.saying(format!(
            "Offline logins stop in {}. Log in once with the network to renew them.",
            roughly(left.as_secs())
        )),
        _ => Verdict::Allow.into(),
    }
}

fn roughly(seconds: u64) -> String {
    match seconds {
        ..7200 => count(seconds.div_ceil(60), "minute", "minutes"),
        7200..172_800 => count(seconds / 3600, "hour", "hours"),
        _ => count(seconds / 86_400, "day", "days"),
    }
}

pub(super) fn count(number: u64, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}
