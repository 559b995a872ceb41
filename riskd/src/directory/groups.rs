//! Finding groups, a user's groups and a group's members, through any depth of nesting.

use super::connection::{Connection, Schema};
use super::entry::{Entry, first_in_dn};
use super::link::Job;
use super::{Directory, Fault, Key, User, any_of, is_valid_name};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Never the members: a login must not pay for a large group.
const ATTRIBUTES: &[&str] = &["cn", "gidNumber", "sAMAccountName", "objectSid"];
const MAX_DEPTH: usize = 16;
/// Entries asked for in one filter, or read at once.
const BATCH: usize = 64;

/// A group as the directory describes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// Its entry.
    pub dn: String,
    /// The canonical name.
    pub name: String,
    /// Its id. A group without one is no Unix group, but rules can still name it.
    pub gid: Option<u32>,
}

impl Schema {
    fn group_filter(&self) -> &'static str {
        match self {
            Self::Posix => {
                "(|(objectClass=posixGroup)(objectClass=groupOfNames)\
                 (objectClass=groupOfUniqueNames)(objectClass=groupOfMembers))"
            }
            // Security groups, not mailing lists.
            Self::ActiveDirectory(_) => "(|(sAMAccountType=268435456)(sAMAccountType=536870912))",
        }
    }

    fn having_member(&self, dns: &[String]) -> String {
        let any = |attribute| any_of(attribute, dns.iter().map(String::as_str));
        match self {
            Self::Posix => any("member") + &any("uniqueMember"),
            Self::ActiveDirectory(_) => any("member"),
        }
    }

    fn group(&self, entry: &Entry) -> Option<Group> {
        let (name, gid) = (self.name(entry, "cn")?, self.id(entry, "gidNumber"));
        Some(Group {
            dn: entry.dn.clone(),
            name,
            gid,
        })
    }
}

impl Directory {
    /// The Unix groups that have this key.
    pub async fn groups(&self, key: &Key) -> Result<Vec<Group>, Fault> {
        self.run(Job::Search, |mut connection| async move {
            let schema = connection.schema.clone();
            let Some(term) = schema.key_filter(key, "cn", "gidNumber") else {
                return Ok(Vec::new());
            };
            let entries = self.search_groups(&mut connection, &term).await?;
            let groups = entries.iter().filter_map(|entry| schema.group(entry));
            Ok(groups.filter(|group| group.gid.is_some()).collect())
        })
        .await
    }

    /// A user's groups: the primary one, the direct ones, and those that hold any of these.
    pub async fn groups_of(&self, user: &User) -> Result<Vec<Group>, Fault> {
        self.groups_above(user, &[]).await
    }

    /// The same, for a user whose groups were `usual`. Naming the primary one spares the server
    /// a walk through its index of every user with that gidNumber.
    pub async fn groups_again(&self, user: &User, usual: &[Group]) -> Result<Vec<Group>, Fault> {
        let is_primary = |group: &&Group| group.gid == Some(user.gid);
        let names = Vec::from_iter(usual.iter().filter(is_primary).map(|group| &*group.name));
        let groups = self.groups_above(user, &names).await?;
        let is_renamed = !names.is_empty() && groups.iter().filter(is_primary).count() == 0;
        match is_renamed {
            true => self.groups_of(user).await,
            false => Ok(groups),
        }
    }

    async fn groups_above(&self, user: &User, primary_names: &[&str]) -> Result<Vec<Group>, Fault> {
        self.run(Job::Search, |mut connection| async move {
            let schema = connection.schema.clone();
            let mut direct = schema.having_member(std::slice::from_ref(&user.dn));
            let primary = schema.key_filter(&Key::Id(user.gid), "cn", "gidNumber");
            direct.extend(primary.map(|id| match primary_names {
                [] => id,
                names => format!("(&{}{id})", any_of(schema.naming("cn"), names.to_vec())),
            }));
            if schema == Schema::Posix {
                direct += &any_of("memberUid", [&*user.name, &user.name.to_lowercase()]);
            }
            let (mut found, mut filters) = (BTreeMap::new(), vec![direct]);
            for _ in 0..MAX_DEPTH {
                let mut new = Vec::new();
                for terms in filters {
                    for entry in self.search_groups(&mut connection, &terms).await? {
                        if found
                            .insert(entry.dn.clone(), schema.group(&entry))
                            .is_none()
                        {
                            new.push(entry.dn);
                        }
                    }
                }
                filters = new
                    .chunks(BATCH)
                    .map(|dns| schema.having_member(dns))
                    .collect();
            }
            Ok(found.into_values().flatten().collect())
        })
        .await
    }

    /// The names of a group's members, and of the members of the groups in it.
    pub async fn members(&self, group: &Group) -> Result<BTreeSet<String>, Fault> {
        let mut members = Members::default();
        members.visit(&group.dn);
        for _ in 0..MAX_DEPTH {
            // A request per batch, so that a large group does not look like a dead server.
            for dns in std::mem::take(&mut members.unread).chunks(BATCH) {
                let (names, nested) = self
                    .run(Job::Search, |connection| self.expand(connection, dns))
                    .await?;
                members
                    .names
                    .extend(names.into_iter().filter(|name| is_valid_name(name)));
                nested.iter().for_each(|dn| members.visit(dn));
            }
        }
        Ok(members.names)
    }

    /// The user names that these entries stand for, and the entries that they point to.
    async fn expand(
        &self,
        mut connection: Connection,
        dns: &[String],
    ) -> Result<(Vec<String>, Vec<String>), Fault> {
        let schema = connection.schema.clone();
        let (mut names, mut nested) = (Vec::new(), Vec::new());
        if schema == Schema::Posix {
            let read = |dn| {
                let mut connection = connection.clone();
                async move {
                    connection
                        .read(dn, &["uid", "memberUid", "member", "uniqueMember"])
                        .await
                }
            };
            for entry in try_join_all(dns.iter().map(String::as_str).map(read))
                .await?
                .iter()
                .flatten()
            {
                names.extend(
                    entry
                        .name("uid")
                        .into_iter()
                        .chain(entry.texts("memberUid"))
                        .map(String::from),
                );
                for dn in entry.texts("member").chain(entry.texts("uniqueMember")) {
                    match first_in_dn(dn, "uid") {
                        Some(name) => names.push(name.into()),
                        None => nested.push(dn.into()),
                    }
                }
            }
        } else {
            // Active Directory hands out a long `member` list only in ranges; this pages instead.
            let inside = any_of("memberOf", dns.iter().map(String::as_str));
            let users = format!("(&{}{inside})", schema.user_filter());
            let users = connection
                .search(&self.settings.base, &users, &["sAMAccountName"])
                .await?;
            names.extend(users.iter().filter_map(|entry| schema.name(entry, "uid")));
            let groups = self.search_groups(&mut connection, &inside).await?;
            nested.extend(groups.into_iter().map(|entry| entry.dn));
        }
        Ok((names, nested))
    }

    async fn search_groups(
        &self,
        connection: &mut Connection,
        terms: &str,
    ) -> Result<Vec<Entry>, Fault> {
        let filter = format!("(&{}(|{terms}))", connection.schema.group_filter());
        connection
            .search(&self.settings.base, &filter, ATTRIBUTES)
            .await
    }
}

#[derive(Default)]
struct Members {
    names: BTreeSet<String>,
    seen: BTreeSet<String>,
    unread: Vec<String>,
}

impl Members {
    /// Groups can hold each other, so each is read once.
    fn visit(&mut self, dn: &str) {
        if !dn.is_empty() && self.seen.insert(dn.to_lowercase()) {
            self.unread.push(dn.into());
        }
    }
}
