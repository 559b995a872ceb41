//! Look-ups for the system: from memory wherever possible, and never for long.

use super::identity::{is_ordinary, unix_group};
use super::{Identity, PATIENCE, Realm};
use crate::directory::{Fault, Group, Health, Key, is_valid_name};
use parking_lot::Mutex;
use protocol::Uid;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How long a look-up waits when memory has nothing to offer.
const PATIENCE_FOR_STRANGERS: Duration = Duration::from_secs(3);
const FRESH_FOR: Duration = Duration::from_secs(60);
const UNKNOWN_FOR: Duration = Duration::from_secs(5);
const MAX_QUESTIONS: usize = 4096;
const MAX_MEMBER_BYTES: usize = 2 << 20;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    User(Key),
    Group(Key),
    Members(u32),
}

/// What was asked lately, and the member lists that came back.
#[derive(Default)]
pub struct Recent {
    answered: Mutex<HashMap<Question, Instant>>,
    /// Names joined by commas: thousands of separate strings would take far more memory.
    members: Mutex<HashMap<u32, Arc<str>>>,
}

impl Recent {
    pub fn note_user(&self, uid: Uid) {
        self.note(Question::User(Key::Id(uid)));
    }

    fn note(&self, question: Question) {
        let mut answered = self.answered.lock();
        if answered.len() >= MAX_QUESTIONS {
            answered.clear();
        }
        answered.insert(question, Instant::now());
    }

    fn was_answered(&self, question: &Question, within: Duration) -> bool {
        self.answered
            .lock()
            .get(question)
            .is_some_and(|then| then.elapsed() < within)
    }

    fn keep_members(&self, gid: u32, names: Arc<str>) {
        let mut members = self.members.lock();
        if members
            .values()
            .map(|names| names.len() + 64)
            .sum::<usize>()
            > MAX_MEMBER_BYTES
        {
            members.clear();
        }
        members.insert(gid, names);
    }
}

impl Realm {
    pub async fn user(self: &Arc<Self>, key: &Key) -> Option<Identity> {
        let local = self.device.local.accounts();
        let may_be_ours = match key {
            Key::Name(name) => is_valid_name(name) && !local.claims_user(name),
            Key::Id(uid) => is_ordinary(*uid, self.settings()) && local.user_by_id(*uid).is_none(),
        };
        if !may_be_ours {
            return None;
        }
        let (realm, wanted) = (Arc::clone(self), key.clone());
        let fetch = async move { realm.fetch(&wanted).await };
        match self.identity(key) {
            Some(identity) => {
                self.renew(Question::User(Key::Id(identity.user.uid)), fetch);
                Some(identity)
            }
            None => {
                self.inquire(Question::User(key.clone()), PATIENCE_FOR_STRANGERS, fetch)
                    .await
            }
        }
    }

    /// A Unix group's name and id.
    pub async fn group(self: &Arc<Self>, key: &Key) -> Option<(String, u32)> {
        let local = self.device.local.accounts();
        let may_be_ours = match key {
            Key::Name(name) => is_valid_name(name) && !local.claims_group(name),
            Key::Id(gid) => is_ordinary(*gid, self.settings()) && local.group_by_id(*gid).is_none(),
        };
        if !may_be_ours {
            return None;
        }
        let (question, fetch) = (
            Question::Group(key.clone()),
            Arc::clone(self).fetch_group(key.clone()),
        );
        let group = match self.device.cache.group(key) {
            Some(group) => {
                // A member's groups are renewed with the member.
                if self.device.cache.lone_groups().contains(&group) {
                    self.renew(question, fetch);
                }
                group
            }
            None => {
                self.inquire(question, PATIENCE_FOR_STRANGERS, fetch)
                    .await?
            }
        };
        unix_group(&group, &local, self.settings())
    }

    /// The users in memory who are in a Unix group, which may be a local one that rules grant.
    pub fn known_members(&self, name: &str) -> Vec<String> {
        let identities = self.identities().into_iter();
        identities
            .filter(|identity| identity.memberships().any(|group| group == name))
            .map(|identity| identity.user.name)
            .collect()
    }

    /// The rest of a group's members. What we know of a user outranks a list that may be older.
    pub async fn other_members(self: &Arc<Self>, name: &str) -> Vec<String> {
        let Some(listed) = self.listed_members(name).await else {
            return Vec::new();
        };
        let (cache, local) = (&self.device.cache, self.device.local.accounts());
        let known = cache.select(|known| Some(known.user.name.to_lowercase()));
        let known = HashSet::<_>::from_iter(known);
        listed
            .split_terminator(',')
            .filter(|name| !known.contains(&name.to_lowercase()) && !local.claims_user(name))
            .map(String::from)
            .collect()
    }

    async fn listed_members(self: &Arc<Self>, name: &str) -> Option<Arc<str>> {
        let (_, gid) = self.group(&Key::Name(name.into())).await?;
        let (realm, group) = (Arc::clone(self), self.device.cache.group(&Key::Id(gid))?);
        let fetch = async move {
            let names: Arc<str> = Vec::from_iter(realm.directory.members(&group).await?)
                .join(",")
                .into();
            realm.recent.keep_members(gid, Arc::clone(&names));
            Ok(Some(names))
        };
        let remembered = self.recent.members.lock().get(&gid).cloned();
        match remembered {
            Some(names) => {
                self.renew(Question::Members(gid), fetch);
                Some(names)
            }
            None => self.inquire(Question::Members(gid), PATIENCE, fetch).await,
        }
    }

    async fn fetch_group(self: Arc<Self>, key: Key) -> Result<Option<Group>, Fault> {
        let group = self
            .directory
            .groups(&key)
            .await?
            .into_iter()
            .min_by(|a, b| a.dn.cmp(&b.dn));
        if self.device.cache.set_group(&key, group.as_ref()) {
            self.publish();
        }
        Ok(group)
    }

    /// Asks again in the background, if the last answer is old.
    fn renew(&self, question: Question, fetch: impl Future<Output: Send> + Send + 'static) {
        if !self.recent.was_answered(&question, FRESH_FOR) && self.directory.fault().is_none() {
            self.recent.note(question);
            tokio::spawn(fetch);
        }
    }

    /// Asks about something that memory lacks, unless the directory has just said no.
    async fn inquire<T: Send + 'static>(
        &self,
        question: Question,
        patience: Duration,
        fetch: impl Future<Output = Result<Option<T>, Fault>> + Send + 'static,
    ) -> Option<T> {
        let is_away = matches!(
            *self.directory.health().borrow(),
            Health::Slow | Health::Offline(_)
        );
        if is_away || self.recent.was_answered(&question, UNKNOWN_FOR) {
            return None;
        }
        let answer = self
            .promptly(&mut tokio::spawn(fetch), patience)
            .await?
            .ok()?;
        if answer.is_none() || matches!(question, Question::Members(_)) {
            self.recent.note(question);
        }
        answer
    }
}
