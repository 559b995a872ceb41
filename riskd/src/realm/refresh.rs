//! Taking in what the directory says about users.

use super::cache::{Known, has_key};
use super::{Identity, PATIENCE, Realm};
use crate::directory::{Bar, Fault, Group, Key, User, is_valid_name};
use policy::Event;
use protocol::{Reason, Uid};
use std::sync::Arc;

impl Realm {
    /// Asks the directory for a user and their groups.
    pub async fn fetch(self: &Arc<Self>, key: &Key) -> Result<Option<Identity>, Fault> {
        if matches!(key, Key::Name(name) if !is_valid_name(name)) {
            return Ok(None);
        }
        let known = self.device.cache.user(key);
        // For someone known, both searches share one round trip.
        let usual_groups = async {
            match &known {
                Some(Known { user, groups, .. }) => {
                    self.directory.groups_again(user, groups).await.map(Some)
                }
                None => Ok(None),
            }
        };
        let (users, groups) = tokio::join!(
            self.directory.users(std::slice::from_ref(key)),
            usual_groups
        );
        let users = users?
            .into_iter()
            .filter_map(|user| user.inspect_err(|why| log::warn!("{why}")).ok());
        let user = match the_one(users.collect(), known.as_ref()) {
            Some(user) if !self.is_uid_taken(&user).await? => user,
            _ => {
                known.inspect(|known| self.lose(known.user.uid));
                return Ok(None);
            }
        };
        let same = |old: &User| (&old.dn, &old.name, old.gid) == (&user.dn, &user.name, user.gid);
        let groups = match (known.filter(|known| same(&known.user)), groups) {
            (Some(_), Ok(Some(groups))) => groups,
            // A search that a limit cut short must not hide that the account is disabled.
            (Some(known), Err(fault)) if fault.is_limit => known.groups,
            (_, Err(fault)) if !fault.is_limit => return Err(fault),
            _ => self.directory.groups_of(&user).await?,
        };
        Ok(self.take_in(user, groups).await)
    }

    /// Whether someone else has this user's uid here, and still has it in the directory.
    async fn is_uid_taken(&self, user: &User) -> Result<bool, Fault> {
        let key = Key::Id(user.uid);
        let holder = self.device.cache.user(&key);
        let Some(holder) = holder.filter(|holder| holder.user.name != user.name) else {
            return Ok(false);
        };
        let sharers = self.directory.users(&[key]).await?.into_iter().flatten();
        Ok(the_one(sharers.collect(), Some(&holder)).is_none_or(|one| one.dn != user.dn))
    }

    /// Why a user may not log in: by the directory if it is prompt, or else from memory.
    pub async fn bar(self: &Arc<Self>, identity: &Identity) -> Option<Bar> {
        let (realm, key) = (Arc::clone(self), Key::Name(identity.user.name.clone()));
        let mut task = tokio::spawn(async move { realm.fetch(&key).await });
        match self.promptly(&mut task, PATIENCE).await {
            Some(Ok(Some(fresh))) if fresh.user.uid == identity.user.uid => fresh.bar(),
            Some(Ok(_)) => Some(Bar::Deleted),
            _ => identity.bar(),
        }
    }

    /// Checks, in one search, everyone who is logged in or could log in offline.
    pub(super) async fn revalidate(self: &Arc<Self>, with_groups: bool) -> Result<(), Fault> {
        let sessions = &self.device.sessions;
        let matters =
            |known: &Known| known.has_password() || sessions.may_be_in_use(known.user.uid);
        let watched = self
            .device
            .cache
            .select(|known| matters(known).then(|| known.clone()));
        let key = |known: &Known| Key::Name(known.user.name.clone());
        let keys: Vec<_> = watched.iter().map(key).collect();
        if keys.is_empty() {
            return Ok(());
        }
        let users: Vec<_> = self
            .directory
            .users(&keys)
            .await?
            .into_iter()
            .flatten()
            .collect();
        let groups_decide = with_groups || !self.settings().allowed_groups.is_empty();
        for (known, key) in watched.iter().zip(&keys) {
            let found = users.iter().filter(|user| has_key(&user.name, None, key));
            let unchanged =
                the_one(found.cloned().collect(), Some(known)).as_ref() == Some(&known.user);
            let barred = self
                .identity(key)
                .is_none_or(|identity| identity.bar().is_some());
            if (!unchanged || barred || groups_decide && !self.has_same_groups(known).await)
                && let Err(fault) = self.fetch(key).await
            {
                log::warn!("cannot check {}: {fault}", known.user.dn);
            }
        }
        Ok(())
    }

    /// Half the traffic of fetching the user again.
    async fn has_same_groups(&self, Known { user, groups, .. }: &Known) -> bool {
        let found = self.directory.groups_again(user, groups).await;
        found.is_ok_and(|found| found == *groups)
    }

    async fn take_in(self: &Arc<Self>, user: User, groups: Vec<Group>) -> Option<Identity> {
        let (cache, ledger, uid) = (&self.device.cache, &self.device.ledger, user.uid);
        let admitted = Identity::admit(
            &user,
            &groups,
            &self.device.local.accounts(),
            self.settings(),
        );
        let namesake = cache
            .user(&Key::Name(user.name.clone()))
            .map(|known| known.user.uid);
        if let Some(old) = namesake.filter(|&old| old != uid || admitted.is_err()) {
            self.lose(old);
            cache.edit(old, Option::take);
        }
        let identity = admitted
            .inspect_err(|conflict| log::warn!("{} is not admitted: {conflict}", user.dn))
            .ok()?;

        let seen = ledger.now();
        let (is_news, is_count_reset) = cache.edit(uid, |slot| {
            // Under another name it may be another person, who inherits nothing.
            let known = slot.take().filter(|known| known.user.name == user.name);
            let known = slot.insert(known.unwrap_or(Known {
                seen,
                ..Known::default()
            }));
            let is_news = known.user != user || known.groups != groups || known.deleted;
            let has_new_password = !known.user.dn.is_empty()
                && known.user.validity.password_changed != user.validity.password_changed;
            known.grace_logins.take_if(|_| has_new_password);
            let is_forgiven = known.user.validity.has_failures && !user.validity.has_failures;
            (known.user, known.groups, known.deleted) = (user, groups, false);
            (is_news, has_new_password || is_forgiven)
        });
        if is_count_reset {
            ledger.count(|guesses, _| guesses.directory_reset(uid));
        }
        if identity.bar().is_some_and(Bar::revokes) {
            self.revoke(uid);
        }
        self.recent.note_user(uid);
        if is_news {
            self.make_room_for(uid);
            self.publish();
            // The login that asked reads its groups from the drop-ins next.
            self.device.drop_ins.flush().await;
        }
        Some(identity)
    }

    /// The directory has no such user any more.
    fn lose(self: &Arc<Self>, uid: Uid) {
        self.revoke(uid);
        let in_use = self.device.sessions.may_be_in_use(uid);
        self.device.cache.edit(uid, |slot| {
            *slot = slot.take().filter(|_| in_use).map(|known| Known {
                deleted: true,
                ..known
            });
        });
        self.publish();
    }

    pub(super) fn revoke(&self, uid: Uid) {
        self.device.cache.update(uid, Known::forget_password);
        if self.device.sessions.is_logged_in_locally(uid) {
            let _ = self.device.events.send((uid, Event::Lock(Reason::Revoked)));
        }
    }
}

/// Among several entries for one key nobody is chosen, except the one that we knew before.
fn the_one(mut users: Vec<User>, known: Option<&Known>) -> Option<User> {
    if let [first, second, ..] = users.as_slice() {
        log::warn!("{} and {} have the same name or id", first.dn, second.dn);
        users.retain(|user| known.is_some_and(|known| known.user.dn == user.dn));
    }
    users.pop()
}
