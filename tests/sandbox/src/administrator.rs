//! What the directory's administrator does to its entries. Each is named without the base.

use crate::password_of;
use crate::slapd::{ADMINISTRATOR, BASE, Slapd};
use anyhow::Result;
use ldap3::controls::RelaxRules;
use ldap3::{Ldap, LdapConnAsync, Mod, Scope, SearchEntry};

impl Slapd {
    /// Replaces an attribute's values, even those that the server keeps itself.
    pub fn set(&self, entry: &str, attribute: &str, values: &[&str]) -> Result<()> {
        let change = Mod::Replace(attribute, values.iter().copied().collect());
        self.administer(async |ldap| {
            ldap.with_controls(RelaxRules)
                .modify(&dn(entry), vec![change])
                .await?
                .success()?;
            Ok(())
        })
    }

    /// An attribute's values.
    pub fn values(&self, entry: &str, attribute: &str) -> Result<Vec<String>> {
        self.administer(async |ldap| {
            let found = ldap
                .search(&dn(entry), Scope::Base, "(objectClass=*)", [attribute])
                .await?;
            let entries = found.success()?.0.into_iter().map(SearchEntry::construct);
            Ok(entries
                .flat_map(|entry| entry.attrs.into_values().flatten())
                .collect())
        })
    }

    /// Renames an entry, or moves it.
    pub fn rename(&self, entry: &str, to: &str) -> Result<()> {
        let to = dn(to);
        let (name, parent) = to.split_once(',').unwrap_or_default();
        self.administer(async |ldap| {
            ldap.modifydn(&dn(entry), name, true, Some(parent))
                .await?
                .success()?;
            Ok(())
        })
    }

    /// Deletes an entry.
    pub fn delete(&self, entry: &str) -> Result<()> {
        self.administer(async |ldap| {
            ldap.delete(&dn(entry)).await?.success()?;
            Ok(())
        })
    }

    fn administer<T>(&self, task: impl AsyncFnOnce(&mut Ldap) -> Result<T>) -> Result<T> {
        zbus::block_on(async {
            let (connection, mut ldap) = LdapConnAsync::new(&self.local_uri()).await?;
            tokio::spawn(connection.drive());
            ldap.simple_bind(ADMINISTRATOR, &password_of(ADMINISTRATOR))
                .await?
                .success()?;
            task(&mut ldap).await
        })
    }
}

fn dn(entry: &str) -> String {
    format!("{entry},{BASE}")
}
