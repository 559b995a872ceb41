//! Checking and changing directory passwords.
//!
//! The directory's "no" is final. Only its silence lets the cache answer.

use super::cache::Known;
use super::{Identity, PATIENCE, Realm};
use crate::directory::{Bar, Bind, Change, Fault, Key, Notice};
use policy::{Event, Route};
use protocol::{Reason, Secret, Uid};
use std::sync::Arc;
use std::time::Duration;

/// Where the server gives no warning of its own, ours starts this many seconds ahead.
const WARNING_PERIOD: i64 = 7 * 86_400;

/// What is known of an attempt besides the password.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub route: Route,
    /// It would open a session that is running on this device.
    pub unlocking: bool,
    /// It would end a challenge.
    pub challenged: bool,
    /// It is for sudo or the like.
    pub elevating: bool,
    pub wrong_in_a_row: u32,
}

/// The result of checking a password.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Right(Option<Notice>),
    /// Right by the cache, which will serve for this much longer.
    Remembered(Duration),
    Wrong,
    ChangeFirst,
    Barred(Bar),
    /// Neither the directory nor the cache can judge, for this reason.
    Unavailable(&'static str),
    /// It was not checked: another wrong guess from the network could lock the account.
    Withheld,
}

impl Realm {
    pub async fn check(
        self: &Arc<Self>,
        identity: &Identity,
        password: &Secret,
        circumstances: Circumstances,
    ) -> Outcome {
        let uid = identity.user.uid;
        if let Some(outcome) = self.spare_the_directory(uid, password, circumstances).await {
            return outcome;
        }
        let online =
            Arc::clone(self).check_online(identity.clone(), password.clone(), circumstances);
        let mut online = tokio::spawn(online);
        let prompt = self.promptly(&mut online, PATIENCE).await;
        if let Some(Ok(outcome)) = prompt {
            return outcome;
        }
        let offline = self.check_offline(identity, password, circumstances).await;
        if prompt.is_some() {
            return offline;
        }
        if !matches!(offline, Outcome::Remembered(_)) || online.is_finished() {
            // It may be a new password, which only the directory knows.
            return online.await.ok().and_then(Result::ok).unwrap_or(offline);
        }
        let events = self.device.events.clone();
        tokio::spawn(async move {
            let reason = match online.await {
                Ok(Ok(Outcome::Right(_) | Outcome::Barred(Bar::LockedOut)) | Err(_)) | Err(_) => {
                    return;
                }
                Ok(Ok(Outcome::Barred(bar))) if bar != Bar::PasswordExpired => Reason::Revoked,
                Ok(Ok(_)) => Reason::PasswordRejected,
            };
            let _ = events.send((uid, Event::Lock(reason)));
        });
        offline
    }

    /// Changes a password. `Err` is why the old one got nowhere.
    pub async fn change(
        self: &Arc<Self>,
        identity: &Identity,
        old: &Secret,
        new: &Secret,
        route: Route,
    ) -> Result<Result<(), String>, Outcome> {
        let (uid, key) = (identity.user.uid, Key::Name(identity.user.name.clone()));
        if let Some(outcome) = self.withhold(uid, old, route).await {
            return Err(outcome);
        }
        match self
            .directory
            .change_password(&identity.user, old, new)
            .await
        {
            Ok(Change::Done) => {
                let _ = self.fetch(&key).await;
                self.accept(uid, new, None);
                Ok(Ok(()))
            }
            Ok(Change::Refused(why)) => Ok(Err(why)),
            Ok(Change::NotBound(Bind::Barred(bar))) => Err(Outcome::Barred(bar)),
            Ok(Change::NotBound(_)) => Err(self.reject(uid, old, route).await),
            Err(fault) => {
                log::warn!(
                    "cannot change the password of {}: {fault}",
                    identity.user.dn
                );
                Err(Outcome::Unavailable(
                    "a password can only be changed online",
                ))
            }
        }
    }

    /// Answers without a bind where one would do harm.
    async fn spare_the_directory(
        &self,
        uid: Uid,
        password: &Secret,
        circumstances: Circumstances,
    ) -> Option<Outcome> {
        let grace = self
            .device
            .cache
            .user(&Key::Id(uid))
            .and_then(|known| known.grace_logins);
        // Each unlock and sudo would spend a grace login.
        if let Some(left) = grace
            && (circumstances.unlocking || circumstances.elevating)
            && self.remembers(uid, password).await
        {
            return Some(Outcome::Right(Some(Notice::GraceLogins(left))));
        }
        self.withhold(uid, password, circumstances.route).await
    }

    /// Once the network has used its share of wrong passwords, only the known one goes through.
    async fn withhold(&self, uid: Uid, password: &Secret, route: Route) -> Option<Outcome> {
        let is_safe = self.may_forward(uid, route) || self.remembers(uid, password).await;
        (!is_safe).then_some(Outcome::Withheld)
    }

    fn may_forward(&self, uid: Uid, route: Route) -> bool {
        let ledger = self.device.ledger.lock();
        route == Route::Device
            || ledger
                .guesses
                .may_forward(uid, self.settings(), ledger.now())
    }

    fn count_forwarded(&self, uid: Uid, route: Route) {
        if route == Route::Network {
            self.device.ledger.count(|guesses, now| {
                guesses.forwarded(uid, self.settings(), now);
                true
            });
        }
    }

    async fn check_online(
        self: Arc<Self>,
        usual: Identity,
        password: Secret,
        circumstances: Circumstances,
    ) -> Result<Outcome, Fault> {
        let route = circumstances.route;
        let (uid, key) = (usual.user.uid, Key::Name(usual.user.name.clone()));
        let unanswered = || {
            self.count_forwarded(uid, route);
            self.may_forward(uid, route)
        };
        // The bind does not wait for the search: entries seldom move.
        let (fresh, bind) = tokio::join!(
            self.fetch(&key),
            self.directory.bind(&usual.user.dn, &password, unanswered)
        );
        let identity = match fresh {
            Ok(Some(fresh)) if fresh.user.uid == uid => fresh,
            Ok(_) => return Ok(Outcome::Barred(Bar::Deleted)),
            Err(_) => usual.clone(),
        };
        let bind = match identity.user.dn == usual.user.dn {
            true => bind,
            false => {
                self.directory
                    .bind(&identity.user.dn, &password, unanswered)
                    .await
            }
        };
        // The server judges these at a bind, by its own clock, so a success outranks the entry.
        let is_outranked = |bar| {
            matches!(
                (bar, &bind),
                (Bar::LockedOut | Bar::NotYetValid, Ok(Bind::Right(_)))
            )
        };
        let bar = identity.bar().filter(|&bar| !is_outranked(bar));
        Ok(match (bar, bind) {
            (Some(Bar::LockedOut), Ok(_)) | (None, Ok(Bind::Barred(Bar::LockedOut))) => {
                self.locked_out(uid, &password, circumstances).await
            }
            (None, Ok(Bind::Barred(bar))) | (Some(bar), Ok(_)) => {
                if bar.revokes() {
                    self.revoke(uid);
                } else if bar == Bar::PasswordExpired {
                    self.forget_rejected(uid, &password).await;
                }
                Outcome::Barred(bar)
            }
            (_, Err(fault)) => return Err(fault),
            (None, Ok(Bind::Right(notice))) => {
                let notice = notice.or_else(|| ageing(&identity));
                self.accept(uid, &password, notice);
                Outcome::Right(notice)
            }
            (None, Ok(Bind::ChangeFirst)) => Outcome::ChangeFirst,
            (None, Ok(Bind::Wrong)) => self.reject(uid, &password, route).await,
        })
    }

    /// In a lockout the directory judges no password. A thief's guesses must still count, and a
    /// stranger's, made elsewhere, must not shut an officer out of the session that they are in.
    async fn locked_out(
        &self,
        uid: Uid,
        password: &Secret,
        circumstances: Circumstances,
    ) -> Outcome {
        let known = self.device.cache.user(&Key::Id(uid)).unwrap_or_default();
        let is_at_own_lock = circumstances.unlocking && circumstances.challenged;
        match self.remembers(uid, password).await {
            false if known.has_password() => Outcome::Wrong,
            true if is_at_own_lock && !known.is_password_replaced() => Outcome::Right(None),
            _ => Outcome::Barred(Bar::LockedOut),
        }
    }

    fn accept(self: &Arc<Self>, uid: Uid, password: &Secret, notice: Option<Notice>) {
        self.device
            .ledger
            .count(|guesses, _| guesses.directory_reset(uid));
        self.device.cache.update(uid, |known| {
            known.user.validity.locked_until = None;
            known.must_change = matches!(notice, Some(Notice::MustChange | Notice::GraceLogins(0)));
            known.grace_logins = match notice {
                Some(Notice::GraceLogins(left)) => Some(left),
                _ => None,
            };
        });
        self.remember(uid, password);
    }

    async fn reject(&self, uid: Uid, password: &Secret, route: Route) -> Outcome {
        self.count_forwarded(uid, route);
        self.forget_rejected(uid, password).await;
        Outcome::Wrong
    }

    /// What the directory has rejected must not work offline.
    async fn forget_rejected(&self, uid: Uid, password: &Secret) {
        if self.remembers(uid, password).await {
            self.device.cache.update(uid, Known::forget_password);
            // Or pulling the power at the refusal would bring it back.
            self.device.cache.disk.flush().await;
        }
    }
}

/// Shadow ageing, and Active Directory's, which no reply to a bind warns of.
fn ageing(identity: &Identity) -> Option<Notice> {
    match identity.user.validity.password_expires? - jiff::Timestamp::now().as_second() {
        ..=0 => Some(Notice::MustChange),
        left @ ..WARNING_PERIOD => Some(Notice::ExpiresIn(left as u32)),
        _ => None,
    }
}
