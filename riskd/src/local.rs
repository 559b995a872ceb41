//! Local accounts, read from their files: asking NSS would have riskd wait on itself.

use crate::{Paths, ffi, hashing};
use parking_lot::Mutex;
use protocol::{Secret, Uid};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use zeroize::Zeroizing;

/// A line of `/etc/passwd`.
#[derive(Clone, Debug, PartialEq)]
pub struct User {
    /// The login name.
    pub name: String,
    /// The user id.
    pub uid: Uid,
    gid: u32,
}

/// A line of `/etc/group`.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// The name.
    pub name: String,
    /// The group id.
    pub gid: u32,
    members: Vec<String>,
}

/// The local users and groups at one moment.
#[derive(Debug, Default, PartialEq)]
pub struct Accounts {
    /// The users.
    pub users: Vec<User>,
    /// The groups.
    pub groups: Vec<Group>,
}

impl Accounts {
    /// Reads the files.
    pub fn read(paths: &Paths) -> Self {
        Self::parse(
            &text(&paths.at("/etc/passwd")),
            &text(&paths.at("/etc/group")),
        )
    }

    pub(crate) fn parse(passwd: &str, group: &str) -> Self {
        let user = |fields: Vec<&str>| match fields[..] {
            [name, _, uid, gid, ..] => Some(User {
                name: name.into(),
                uid: uid.parse().ok()?,
                gid: gid.parse().ok()?,
            }),
            _ => None,
        };
        let group_of = |fields: Vec<&str>| match fields[..] {
            [name, _, gid, ref members @ ..] => Some(Group {
                name: name.into(),
                gid: gid.parse().ok()?,
                members: members
                    .iter()
                    .flat_map(|list| list.split(','))
                    .map(|name| name.trim().into())
                    .collect(),
            }),
            _ => None,
        };
        Self {
            users: rows(passwd).filter_map(user).collect(),
            groups: rows(group).filter_map(group_of).collect(),
        }
    }

    /// The user with exactly this name.
    pub fn user(&self, name: &str) -> Option<&User> {
        self.users.iter().find(|user| user.name == name)
    }

    /// The first user with this id.
    pub fn user_by_id(&self, uid: Uid) -> Option<&User> {
        self.users.iter().find(|user| user.uid == uid)
    }

    /// Whether a local user has this name, in any letter case.
    pub fn claims_user(&self, name: &str) -> bool {
        self.users
            .iter()
            .any(|user| user.name.eq_ignore_ascii_case(name))
    }

    /// Whether a local group has this name, in any letter case.
    pub fn claims_group(&self, name: &str) -> bool {
        self.groups
            .iter()
            .any(|group| group.name.eq_ignore_ascii_case(name))
    }

    /// The first group with this id.
    pub fn group_by_id(&self, gid: u32) -> Option<&Group> {
        self.groups.iter().find(|group| group.gid == gid)
    }

    /// Whether a user is root, or in the group that Debian lets become root.
    pub fn is_administrator(&self, user: &User) -> bool {
        user.uid == 0 || self.groups_of(user).iter().any(|group| group == "sudo")
    }

    /// The names of a user's groups.
    pub fn groups_of(&self, user: &User) -> Vec<String> {
        let groups = self.groups.iter();
        let own =
            groups.filter(|group| group.gid == user.gid || group.members.contains(&user.name));
        own.map(|group| group.name.clone()).collect()
    }
}

/// The local accounts, read again whenever their files change.
pub struct Local {
    paths: Paths,
    last: Mutex<(Stamp, Arc<Accounts>)>,
}

type Stamp = [Option<(u64, u64, i64, i64)>; 2];

impl Local {
    /// Reads nothing yet.
    pub fn new(paths: Paths) -> Self {
        let last = Mutex::default();
        Self { paths, last }
    }

    /// The accounts as they are now.
    pub fn accounts(&self) -> Arc<Accounts> {
        let stamp = ["/etc/passwd", "/etc/group"].map(|file| {
            let file = fs::metadata(self.paths.at(file)).ok()?;
            Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
        });
        let mut last = self.last.lock();
        if last.0 != stamp {
            *last = (stamp, Arc::new(Accounts::read(&self.paths)));
        }
        Arc::clone(&last.1)
    }

    /// Whether any password opens this account.
    pub fn has_password(&self, name: &str) -> bool {
        self.hash(name).is_some()
    }

    /// Hashes on another thread.
    pub async fn verify(&self, name: &str, password: Secret) -> bool {
        let Some(hash) = self.hash(name) else {
            return false;
        };
        hashing::now(move || ffi::crypt_matches(&password, &hash)).await == Some(true)
    }

    fn hash(&self, name: &str) -> Option<Zeroizing<String>> {
        let second_field = |file| {
            let text = Zeroizing::new(text(&self.paths.at(file)));
            let row = rows(&text).find(|fields| fields.first() == Some(&name))?;
            Some(Zeroizing::new((*row.get(1)?).to_owned()))
        };
        let inline = second_field("/etc/passwd").filter(|field| **field != "x");
        let hash = inline.or_else(|| second_field("/etc/shadow"))?;
        (!hash.is_empty() && !hash.starts_with(['!', '*'])).then_some(hash)
    }
}

fn text(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned()
}

fn rows(text: &str) -> impl Iterator<Item = Vec<&str>> {
    let lines = text.lines().map(str::trim_start);
    lines
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split(':').collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn odd_lines_are_passed_over_and_the_rest_is_read() {
        let accounts = Accounts::parse(
            "#old:x:5:5:::\n\nbroken\n+::::::\npi:x:1000:1000:,,,:/home/pi:/bin/sh\n",
            "pi:x:1000:\nsudo:x:27:other, pi\nvideo:x:44:pi2\nshort:x:9",
        );
        assert_eq!(accounts.users.len(), 1);
        assert_eq!(accounts.groups_of(&accounts.users[0]), ["pi", "sudo"]);
        assert!(accounts.claims_user("PI") && accounts.user("PI").is_none());
        assert!(accounts.claims_group("short"));
    }
}
