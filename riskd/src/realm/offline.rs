//! Remembering passwords, and judging them while the directory cannot.

use super::cache::Known;
use super::{Circumstances, Identity, Outcome, Realm};
use crate::directory::{Bar, Key};
use crate::hashing;
use crate::verifier::Verifier;
use protocol::{Secret, Uid};
use std::sync::Arc;
use std::time::Duration;

/// Active Directory goes on accepting the old password for this many seconds after a change.
const OLD_PASSWORD_ALLOWANCE: i64 = 3600;

const BETWEEN_HASHES: Duration = Duration::from_secs(2);

impl Realm {
    /// Whether a lock on this user's session could be opened.
    pub fn can_unlock(&self, uid: Uid) -> bool {
        let known = self.device.cache.user(&Key::Id(uid));
        known.is_some_and(|known| known.has_password() || self.directory.fault().is_none())
    }

    /// How much longer a user can log in without the directory, or why they cannot.
    pub fn offline_allowance(
        &self,
        uid: Uid,
        wrong_in_a_row: u32,
    ) -> Result<Duration, &'static str> {
        let rules = &self.settings().offline;
        let known = self.device.cache.user(&Key::Id(uid)).unwrap_or_default();
        let age = match (&known.unhashed, &known.verifier) {
            _ if !rules.login => return Err("offline logins are turned off"),
            _ if known.must_change => return Err("the password must be changed"),
            (Some(_), _) => Duration::ZERO,
            (None, None) => return Err("this device holds no recent password for the account"),
            _ if known.is_password_replaced() => {
                return Err("the password has changed since it was last used here");
            }
            (None, Some(verifier)) => self.device.ledger.now().saturating_sub(verifier.confirmed),
        };
        if wrong_in_a_row >= rules.tries {
            return Err("there have been too many wrong passwords");
        }
        let left = rules.max_age.checked_sub(age);
        left.ok_or("the password was last confirmed too long ago")
    }

    pub(super) async fn check_offline(
        &self,
        identity: &Identity,
        password: &Secret,
        circumstances: Circumstances,
    ) -> Outcome {
        let uid = identity.user.uid;
        let has_password = self
            .device
            .cache
            .user(&Key::Id(uid))
            .is_some_and(|known| known.has_password());
        // No limit on offline logins may shut someone out of the session that they are in.
        let unlocking = circumstances.unlocking && has_password;
        let left = match (
            self.offline_allowance(uid, circumstances.wrong_in_a_row),
            identity.bar(),
        ) {
            (allowance, _) if unlocking => allowance.unwrap_or_default(),
            // The password worked once, so "not yet" can only be this device's stale clock.
            (_, Some(bar)) if bar != Bar::NotYetValid => return Outcome::Barred(bar),
            (Err(why), _) => return Outcome::Unavailable(why),
            (Ok(left), _) => left,
        };
        if self.remembers(uid, password).await {
            Outcome::Remembered(left)
        } else {
            Outcome::Wrong
        }
    }

    /// Whether this is the last password that the directory accepted from the user here.
    pub(super) async fn remembers(&self, uid: Uid, password: &Secret) -> bool {
        match self.device.cache.user(&Key::Id(uid)) {
            Some(Known {
                unhashed: Some(accepted),
                ..
            }) => accepted == *password,
            Some(Known {
                verifier: Some(verifier),
                ..
            }) => {
                let password = password.clone();
                let Some(Some(opened)) = hashing::now(move || verifier.opened(&password)).await
                else {
                    return false;
                };
                self.device.cache.update(uid, |known| {
                    if let Some(kept) = known
                        .verifier
                        .as_mut()
                        .filter(|kept| kept.is_same_hash(&opened))
                    {
                        kept.key = opened.key;
                    }
                });
                true
            }
            _ => false,
        }
    }

    /// Keeps a password that the directory accepted. The login does not wait for the hash.
    pub(super) fn remember(self: &Arc<Self>, uid: Uid, password: &Secret) {
        let mut is_being_hashed = false;
        self.device.cache.update(uid, |known| {
            is_being_hashed = known.unhashed.replace(password.clone()).as_ref() == Some(password);
        });
        if !is_being_hashed {
            tokio::spawn(Arc::clone(self).hash(uid, password.clone()));
        }
    }

    async fn hash(self: Arc<Self>, uid: Uid, password: Secret) {
        let known = self.device.cache.user(&Key::Id(uid)).unwrap_or_default();
        let (changed, previous) = (known.user.validity.password_changed, known.verifier);
        // A burst of logins must not keep a core busy. The password serves from memory meanwhile.
        if let Some(current) = previous
            .as_ref()
            .filter(|previous| previous.password_changed == changed)
        {
            let age = self.device.ledger.now().saturating_sub(current.confirmed);
            tokio::time::sleep(BETWEEN_HASHES.saturating_sub(age)).await;
        }
        let input = password.clone();
        let verifier = hashing::later(move || Verifier::renew(&input, previous.as_ref()))
            .await
            .flatten();
        let now = self.device.ledger.now();
        // After a crash the clock must not resume from before the date on the password.
        self.device.ledger.save();
        self.device.cache.update(uid, |known| {
            // It may have been revoked or replaced meanwhile.
            if known
                .unhashed
                .take_if(|waiting| *waiting == password)
                .is_some()
                && let Some((mut verifier, is_same)) = verifier
                && !(is_same && is_old_password_allowed(known))
            {
                verifier.confirmed = now;
                verifier.password_changed = known.user.validity.password_changed;
                (known.verifier, known.seen) = (Some(verifier), now);
            }
        });
        self.limit_passwords();
        self.hashed.notify_waiters();
    }

    /// The key that came with the hash of the password that was last accepted.
    pub async fn rhythm_key(&self, uid: Uid) -> Option<Secret> {
        loop {
            let hashed = self.hashed.notified();
            let known = self.device.cache.user(&Key::Id(uid))?;
            if known.unhashed.is_none() {
                return known.verifier?.key;
            }
            // After a reload, the hash is another realm's.
            let _ = tokio::time::timeout(BETWEEN_HASHES, hashed).await;
        }
    }
}

/// A password that was reset, perhaps because it was stolen, must not get a new lease.
fn is_old_password_allowed(known: &Known) -> bool {
    let changed = known.user.validity.password_changed;
    let since_change = changed.map(|changed| jiff::Timestamp::now().as_second() - changed);
    known.user.primary_rid.is_some()
        && since_change.is_some_and(|seconds| seconds < OLD_PASSWORD_ALLOWANCE)
        && known
            .verifier
            .as_ref()
            .is_some_and(|old| old.password_changed != changed)
}
