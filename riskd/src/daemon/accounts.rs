//! Local and directory accounts, as one.

use super::Daemon;
use crate::audit::{Record, What};
use crate::directory::Key;
use crate::realm::Identity;
use protocol::{Mode, Uid};

/// Someone whose password riskd can check.
#[derive(Clone, Debug)]
pub struct Account {
    pub uid: Uid,
    pub name: String,
    pub groups: Vec<String>,
    /// `None` for a local account.
    pub identity: Option<Identity>,
}

impl From<Identity> for Account {
    fn from(identity: Identity) -> Self {
        Self {
            uid: identity.user.uid,
            name: identity.user.name.clone(),
            groups: identity.groups.clone(),
            identity: Some(identity),
        }
    }
}

impl Account {
    /// An audit record about this account.
    pub fn record(&self, what: What) -> Record {
        Record {
            who: Some(self.name.clone()),
            uid: Some(self.uid),
            ..Record::new(what)
        }
    }
}

impl Daemon {
    /// An account, without asking the directory.
    pub fn account(&self, key: &Key) -> Option<Account> {
        let local = self.device.local.accounts();
        let user = match key {
            Key::Name(name) => local.user(name),
            Key::Id(uid) => local.user_by_id(*uid),
        };
        match user {
            Some(user) => {
                let (name, groups) = (user.name.clone(), local.groups_of(user));
                Some(Account {
                    uid: user.uid,
                    name,
                    groups,
                    identity: None,
                })
            }
            None => self.realm()?.identity(key).map(Account::from),
        }
    }

    /// Whether a password could end a challenge for this account now.
    pub fn can_unlock(&self, account: &Account) -> bool {
        match account.identity {
            Some(_) => self
                .realm()
                .is_some_and(|realm| realm.can_unlock(account.uid)),
            None => self.device.local.has_password(&account.name),
        }
    }

    /// The configured mode, except that nobody is locked who could not unlock.
    pub fn mode(&self, account: &Account) -> Mode {
        match self.can_unlock(account) {
            true => self.config().mode_for(&account.name, &account.groups),
            false => Mode::Report,
        }
    }
}
