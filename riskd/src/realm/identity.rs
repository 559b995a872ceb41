//! How much of what the directory says this device believes. Local accounts always win.

use crate::directory::{Bar, Group, User};
use crate::local::Accounts;
use policy::config::{self, is_among};

/// A directory user, as this device knows them.
#[derive(Clone, Debug, PartialEq)]
pub struct Identity {
    /// Their entry.
    pub user: User,
    /// Their directory groups that can be Unix groups here.
    pub unix_groups: Vec<(String, u32)>,
    /// The local groups that rules grant them.
    pub local_groups: Vec<String>,
    /// Every group name that the configuration can mean them by.
    pub groups: Vec<String>,
    /// Whether they are in an allowed group.
    pub allowed: bool,
    /// Whether the directory has lost them since they logged in.
    pub deleted: bool,
}

/// Why a directory user cannot exist on this device.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Conflict {
    /// By name.
    #[error("a local account has the same name")]
    Name,
    /// By uid.
    #[error("uid {0} is a system id or a local account's")]
    Uid(u32),
    /// By primary group.
    #[error("primary gid {0} is a system id or a local group's")]
    Gid(u32),
}

impl Conflict {
    /// What to do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Name => "Rename one of them.",
            Self::Uid(_) => "Give the user another uidNumber.",
            Self::Gid(_) => {
                "Give the user another gidNumber, or grant that group in [directory.local_groups]."
            }
        }
    }
}

impl Identity {
    /// Applies this device's rules to a user and their groups.
    pub fn admit(
        user: &User,
        groups: &[Group],
        local: &Accounts,
        settings: &config::Directory,
    ) -> Result<Self, Conflict> {
        let names: Vec<_> = groups.iter().map(|group| group.name.clone()).collect();
        let rules = settings.local_groups.iter();
        let granted: Vec<_> = rules
            .filter(|(name, _)| *name == "*" || is_among(name, &names))
            .flat_map(|(_, granted)| granted)
            .collect();
        let granted: Vec<_> = local
            .groups
            .iter()
            .filter(|group| granted.contains(&&group.name))
            .collect();

        if local.claims_user(&user.name) {
            return Err(Conflict::Name);
        }
        if !is_ordinary(user.uid, settings) || local.user_by_id(user.uid).is_some() {
            return Err(Conflict::Uid(user.uid));
        }
        if !is_free_gid(user.gid, local, settings)
            && !granted.iter().any(|group| group.gid == user.gid)
        {
            return Err(Conflict::Gid(user.gid));
        }
        let local_groups: Vec<_> = granted.iter().map(|group| group.name.clone()).collect();
        let own_names = names.iter().filter(|name| !local.claims_group(name));
        Ok(Self {
            user: user.clone(),
            unix_groups: groups
                .iter()
                .filter_map(|group| unix_group(group, local, settings))
                .collect(),
            groups: own_names.chain(&local_groups).cloned().collect(),
            local_groups,
            allowed: settings.allowed_groups.is_empty()
                || settings
                    .allowed_groups
                    .iter()
                    .any(|name| is_among(name, &names)),
            deleted: false,
        })
    }

    /// Why they may not log in now, if they may not.
    pub fn bar(&self) -> Option<Bar> {
        if self.deleted {
            Some(Bar::Deleted)
        } else if !self.allowed {
            Some(Bar::NotAllowed)
        } else {
            self.user.validity.bar(jiff::Timestamp::now().as_second())
        }
    }

    /// The names of every Unix group that they are in.
    pub fn memberships(&self) -> impl Iterator<Item = &String> {
        self.unix_groups
            .iter()
            .map(|(name, _)| name)
            .chain(&self.local_groups)
    }
}

/// A directory group's name and id, unless either is the device's own.
pub fn unix_group(
    group: &Group,
    local: &Accounts,
    settings: &config::Directory,
) -> Option<(String, u32)> {
    let gid = group.gid.filter(|&gid| is_free_gid(gid, local, settings))?;
    (!local.claims_group(&group.name)).then(|| (group.name.clone(), gid))
}

/// Not a system id, `nobody`, the 16-bit -1, or a number that signed code reads as negative.
pub fn is_ordinary(id: u32, settings: &config::Directory) -> bool {
    (settings.min_id..1 << 31).contains(&id) && !matches!(id, 65534 | 65535)
}

fn is_free_gid(gid: u32, local: &Accounts, settings: &config::Directory) -> bool {
    is_ordinary(gid, settings) && local.group_by_id(gid).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn admit(
        name: &str,
        uid: u32,
        gid: u32,
        groups: &[(&str, u32)],
        rules: &str,
    ) -> Result<Identity, Conflict> {
        let local = Accounts::parse(
            "root:x:0:0\npi:x:1000:1000",
            "sudo:x:27:\nusers:x:100:\npi:x:1000:",
        );
        let text = format!("[directory]\nuris = ['ldaps://a']\nbase = ''\n{rules}");
        let settings = policy::Config::parse(&text).unwrap().directory.unwrap();
        let group = |&(name, gid): &(&str, u32)| Group {
            dn: name.into(),
            name: name.into(),
            gid: Some(gid),
        };
        let user = User {
            name: name.into(),
            uid,
            gid,
            ..User::default()
        };
        Identity::admit(
            &user,
            &Vec::from_iter(groups.iter().map(group)),
            &local,
            &settings,
        )
    }

    #[test]
    fn the_directory_supplies_no_local_or_system_identity() {
        assert_eq!(admit("Root", 2000, 2000, &[], ""), Err(Conflict::Name));
        for id in [0, 27, 999, 1000, 65534, 65535, 1 << 31, u32::MAX] {
            assert_eq!(admit("a", id, 2000, &[], ""), Err(Conflict::Uid(id)));
            assert_eq!(admit("a", 2000, id, &[], ""), Err(Conflict::Gid(id)));
        }
    }

    #[test]
    fn local_groups_come_by_rule_alone() {
        let groups = [("SUDO", 3000), ("disguise", 27), ("officers", 3001)];
        let plain = admit("a", 2000, 2000, &groups, "").unwrap();
        assert_eq!(Vec::from_iter(plain.memberships()), ["officers"]);
        assert!(!is_among("sudo", &plain.groups));

        let rules =
            "local_groups = { '*' = ['users', 'absent'], Officers = ['sudo'], others = ['pi'] }";
        assert_eq!(
            admit("a", 2000, 100, &groups, rules).unwrap().local_groups,
            ["sudo", "users"]
        );
    }

    #[test]
    fn only_allowed_groups_may_log_in() {
        let bar = |group| {
            admit(
                "a",
                2000,
                2000,
                &[(group, 3000)],
                "allowed_groups = ['Officers']",
            )
            .unwrap()
            .bar()
        };
        assert_eq!(
            (bar("officers"), bar("clerks")),
            (None, Some(Bar::NotAllowed))
        );
    }
}
