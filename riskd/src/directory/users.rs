//! Finding users.

use super::connection::{Connection, Schema};
use super::entry::Entry;
use super::link::Job;
use super::{Directory, Fault, Key, Validity, any_of, is_valid_name};
use protocol::Uid;
use serde::{Deserialize, Serialize};

#[rustfmt::skip]
const ATTRIBUTES: &[&str] = &[
    "uid", "uidNumber", "gidNumber", "homeDirectory", "loginShell", "gecos", "cn",
    "shadowExpire", "shadowLastChange", "shadowMax", "shadowInactive", "nsAccountLock",
    "pwdAccountLockedTime", "pwdStartTime", "pwdEndTime", "pwdChangedTime", "pwdPolicySubentry",
    "sAMAccountName", "objectSid", "primaryGroupID", "unixHomeDirectory", "displayName",
    "userAccountControl", "msDS-User-Account-Control-Computed", "accountExpires", "logonHours",
    "pwdFailureTime", "badPwdCount", "pwdLastSet", "msDS-UserPasswordExpiryTimeComputed",
];

/// A user as the directory describes them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct User {
    /// Their entry.
    pub dn: String,
    /// The canonical name.
    pub name: String,
    /// The user id.
    pub uid: Uid,
    /// The primary group's id.
    pub gid: u32,
    /// The full name.
    pub real_name: String,
    /// The home directory.
    pub home: String,
    /// The login shell.
    pub shell: String,
    /// In Active Directory, the primary group's relative id.
    pub primary_rid: Option<u32>,
    /// The account's state.
    pub validity: Validity,
}

/// An entry that cannot be a Unix user.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{dn} has no usable {missing}")]
pub struct Incomplete {
    /// The entry.
    pub dn: String,
    /// The attribute.
    pub missing: &'static str,
}

impl Schema {
    pub(super) fn user_filter(&self) -> &'static str {
        match self {
            Self::Posix => "(objectClass=posixAccount)",
            Self::ActiveDirectory(_) => "(sAMAccountType=805306368)",
        }
    }

    /// The attribute that names a user, or else the one that names a group.
    pub(super) fn naming(&self, posix: &'static str) -> &'static str {
        match self {
            Self::Posix => posix,
            Self::ActiveDirectory(_) => "sAMAccountName",
        }
    }

    /// Active Directory keeps whatever case an account was created in; sssd lowers it, as we do.
    pub(super) fn name(&self, entry: &Entry, posix: &'static str) -> Option<String> {
        let name = entry
            .name(self.naming(posix))
            .filter(|name| is_valid_name(name))?;
        Some(if *self == Self::Posix {
            name.into()
        } else {
            name.to_lowercase()
        })
    }

    pub(super) fn id(&self, entry: &Entry, posix: &str) -> Option<u32> {
        match self {
            Self::ActiveDirectory(Some(domain)) => domain.id(entry.bytes("objectSid")?),
            _ => entry.number(posix),
        }
    }

    /// The filter for a key, given the POSIX attributes for a name and an id.
    pub(super) fn key_filter(&self, key: &Key, name: &'static str, id: &str) -> Option<String> {
        match (key, self) {
            (Key::Name(text), _) => Some(any_of(self.naming(name), [text.as_str()])),
            (Key::Id(number), Self::ActiveDirectory(Some(domain))) => {
                Some(format!("(objectSid={})", domain.sid(*number)?))
            }
            (Key::Id(number), _) => Some(format!("({id}={number})")),
        }
    }

    fn user(&self, entry: &Entry, lockout: Option<i64>) -> Result<User, Incomplete> {
        let missing = |missing| Incomplete {
            dn: entry.dn.clone(),
            missing,
        };
        let field = |name| {
            entry
                .text(name)
                .filter(|text| !text.contains(|c: char| c == ':' || c.is_control()))
        };
        let path = |name| {
            let is_plain = |path: &&str| {
                path.split('/')
                    .skip(1)
                    .all(|part| !matches!(part, "" | "." | ".."))
            };
            let path = field(name)?.trim_end_matches('/');
            Some(path)
                .filter(|path| path.starts_with('/'))
                .filter(is_plain)
                .map(String::from)
        };
        let name = self.name(entry, "uid").ok_or(missing(self.naming("uid")))?;
        let primary_rid = entry
            .number("primaryGroupID")
            .filter(|_| *self != Self::Posix);
        let gid = match self {
            Self::ActiveDirectory(Some(domain)) => {
                primary_rid.and_then(|rid| domain.id_of_rid(rid))
            }
            _ => entry.number("gidNumber"),
        };
        let home = path("unixHomeDirectory").or_else(|| path("homeDirectory"));
        Ok(User {
            dn: entry.dn.clone(),
            uid: self.id(entry, "uidNumber").ok_or(missing("uidNumber"))?,
            gid: gid.ok_or(missing("gidNumber"))?,
            real_name: ["gecos", "displayName", "cn"]
                .into_iter()
                .find_map(field)
                .unwrap_or(&name)
                .into(),
            home: home.unwrap_or_else(|| format!("/home/{name}")),
            shell: path("loginShell").unwrap_or_else(|| "/bin/bash".into()),
            primary_rid,
            validity: Validity::of(entry, lockout),
            name,
        })
    }
}

impl Directory {
    /// Every entry that has one of these keys. Several for one key are the caller's problem.
    pub async fn users(&self, keys: &[Key]) -> Result<Vec<Result<User, Incomplete>>, Fault> {
        self.run(Job::Search, |mut connection| async move {
            let schema = connection.schema.clone();
            let terms = keys
                .iter()
                .filter_map(|key| schema.key_filter(key, "uid", "uidNumber"));
            let terms: String = terms.collect();
            if terms.is_empty() {
                return Ok(Vec::new());
            }
            let filter = format!("(&{}(|{terms}))", schema.user_filter());
            let mut users = Vec::new();
            for entry in connection
                .search(&self.settings.base, &filter, ATTRIBUTES)
                .await?
            {
                let lockout = self.lockout_duration(&mut connection, &entry).await?;
                users.push(schema.user(&entry, lockout));
            }
            Ok(users)
        })
        .await
    }

    /// ppolicy leaves its mark on an account after the lockout is over, until the next bind.
    async fn lockout_duration(
        &self,
        connection: &mut Connection,
        user: &Entry,
    ) -> Result<Option<i64>, Fault> {
        const DURATION: &[&str] = &["pwdLockoutDuration"];
        let policies = match (
            user.text("pwdAccountLockedTime"),
            user.text("pwdPolicySubentry"),
        ) {
            (None, _) => Vec::new(),
            (_, Some(dn)) => Vec::from_iter(connection.read(dn, DURATION).await?),
            // Which policy is the default is not published, so the strictest counts.
            (_, None) => {
                connection
                    .search(&self.settings.base, "(objectClass=pwdPolicy)", DURATION)
                    .await?
            }
        };
        let finite = |policy: &Entry| {
            policy
                .number("pwdLockoutDuration")
                .filter(|&seconds| seconds > 0)
        };
        let durations: Option<Vec<i64>> = policies.iter().map(finite).collect();
        Ok(durations.and_then(|durations| durations.into_iter().max()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_that_would_corrupt_a_passwd_line_get_defaults() {
        let entry = Entry::of(&[
            ("uid", "Officer1"),
            ("uidNumber", "20001"),
            ("gidNumber", "20000"),
            ("gecos", "a:b"),
            ("cn", "Officer One"),
            ("homeDirectory", "/home/../root"),
            ("loginShell", "bash\n"),
        ]);
        let user = Schema::Posix.user(&entry, None).unwrap();
        let fields = [&user.name, &user.real_name, &user.home, &user.shell];
        assert_eq!(
            fields,
            ["Officer1", "Officer One", "/home/Officer1", "/bin/bash"]
        );
    }

    #[test]
    fn a_missing_id_is_named() {
        let entry = Entry::of(&[("uid", "officer1"), ("uidNumber", "-1"), ("gidNumber", "5")]);
        assert_eq!(
            Schema::Posix.user(&entry, None).unwrap_err().missing,
            "uidNumber"
        );
    }
}
