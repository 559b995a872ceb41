//! What a server can say about itself, for `riskctl setup` and `riskctl doctor`.

use super::connection::{SIZE_LIMIT_EXCEEDED, Schema};
use super::entry::Entry;
use super::link::Job;
use super::{Directory, Fault, Lack, any_of};
use ldap3::{ResultEntry, Scope, SearchOptions};
use std::time::Duration;

/// What the configured base holds.
#[derive(Debug)]
pub struct Survey {
    /// Whether the server is Active Directory.
    pub active_directory: bool,
    /// The strictest published lockout: its tries, and how long failures count if not for ever.
    pub lockout: Option<(u32, Option<Duration>)>,
}

impl Directory {
    /// The bases that the server offers: its default, if it has one.
    pub async fn bases(&self) -> Result<Vec<String>, Fault> {
        self.run(Job::Search, |mut connection| async move {
            let root = connection
                .read("", &["defaultNamingContext", "namingContexts"])
                .await?;
            let root = root.unwrap_or_default();
            Ok(match root.text("defaultNamingContext") {
                Some(base) => vec![base.into()],
                None => root
                    .texts("namingContexts")
                    .filter(|base| !base.is_empty())
                    .map(String::from)
                    .collect(),
            })
        })
        .await
    }

    /// Looks at what the base holds. Seeing no user is a fault.
    pub async fn survey(&self) -> Result<Survey, Fault> {
        let base = &self.settings.base;
        self.run(Job::Search, |mut connection| async move {
            let active_directory = connection.schema != Schema::Posix;
            let filter = connection.schema.user_filter();
            let ldap = connection.ldap.with_search_options(SearchOptions::new().sizelimit(1));
            let users = ldap.search(base, Scope::Subtree, filter, ["1.1"]).await?;
            // Referrals come back among the entries, and are none.
            if users.1.rc != SIZE_LIMIT_EXCEEDED && users.success()?.0.iter().all(ResultEntry::is_ref) {
                return Err(Fault {
                    fix: "Correct `base`, give the users posixAccount with uidNumber and gidNumber, or give an account that may search.",
                    ..Fault::lacking(Lack::Account, format!("no Unix user can be seen under {base}"))
                });
            }

            let policies = "(|(&(objectClass=pwdPolicy)(pwdLockout=TRUE))(objectClass=domainDNS))";
            let attributes = &["pwdMaxFailure", "pwdFailureCountInterval", "lockoutThreshold", "lockOutObservationWindow"];
            let policies = connection.search(base, policies, attributes).await?;
            let lockout = policies.iter().filter_map(lockout).min_by_key(|&(tries, _)| tries);
            Ok(Survey { active_directory, lockout })
        })
        .await
    }

    /// The entries that carry this login name, whether or not they are Unix accounts.
    pub async fn entries_named(&self, name: &str) -> Result<Vec<String>, Fault> {
        self.run(Job::Search, |mut connection| async move {
            let filter = any_of(connection.schema.naming("uid"), [name]);
            let entries = connection
                .search(&self.settings.base, &filter, &["1.1"])
                .await?;
            Ok(entries.into_iter().map(|entry| entry.dn).collect())
        })
        .await
    }
}

fn lockout(policy: &Entry) -> Option<(u32, Option<Duration>)> {
    let tries = policy
        .number("pwdMaxFailure")
        .or(policy.number("lockoutThreshold"))?;
    // Active Directory writes an interval as a negative count of 100 ns.
    let window = policy
        .number::<i64>("lockOutObservationWindow")
        .map(|ticks| ticks.unsigned_abs() / 10_000_000);
    let seconds = window
        .or(policy.number("pwdFailureCountInterval"))
        .filter(|&seconds| seconds > 0);
    (tries > 0).then_some((tries, seconds.map(Duration::from_secs)))
}
