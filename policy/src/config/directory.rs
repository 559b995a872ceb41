//! The `[directory]` table.

use super::values::{between, duration, expecting, minutes};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;
use url::Url;

/// Where users come from, and who of them may use this device.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Directory {
    /// The servers, in order of preference.
    #[serde(deserialize_with = "uris")]
    pub uris: Vec<ServerUri>,
    /// Where searches start.
    pub base: String,
    /// The certificates to trust, in place of the system's.
    pub ca_file: Option<PathBuf>,
    /// The account that searches. Without it, searches are anonymous.
    pub bind_dn: Option<String>,
    /// The file that holds its password.
    #[serde(default = "bind_password_file")]
    pub bind_password_file: PathBuf,
    /// Whether Active Directory's ids come from `uidNumber` and `gidNumber`, not from `objectSid`.
    #[serde(default)]
    pub posix_ids: bool,
    /// The lowest uid or gid that the directory may supply.
    #[serde(default = "number::<1000>")]
    #[serde(deserialize_with = "between::<_, 1000, 2147483647>")]
    pub min_id: u32,
    /// Directory groups whose members may log in. Empty means everyone.
    #[serde(default)]
    pub allowed_groups: Vec<String>,
    /// The local groups that each directory group's members get; `"*"` is everyone.
    #[serde(default)]
    pub local_groups: BTreeMap<String, Vec<String>>,
    /// How long a server may take over one step.
    #[serde(default = "timeout", deserialize_with = "duration")]
    pub timeout: Duration,
    /// Wrong passwords at which the directory locks an account.
    #[serde(default = "number::<3>", deserialize_with = "between::<_, 2, 1000>")]
    pub lockout_tries: u32,
    /// How long the directory remembers a wrong password.
    #[serde(default = "lockout_window", deserialize_with = "duration")]
    pub lockout_window: Duration,
    /// Logins while no server answers.
    #[serde(default)]
    pub offline: Offline,
}

/// Logins while no server answers. None of this stops a running session from being unlocked.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Offline {
    /// Whether they are allowed.
    pub login: bool,
    /// How many users' passwords are kept.
    #[serde(deserialize_with = "between::<_, 1, 500>")]
    pub users: u32,
    /// How long after the directory last accepted it a password works.
    #[serde(deserialize_with = "duration")]
    pub max_age: Duration,
    /// Wrong passwords in a row after which only the directory can let the user in.
    #[serde(deserialize_with = "between::<_, 1, 1000>")]
    pub tries: u32,
}

impl Default for Offline {
    fn default() -> Self {
        Self {
            login: true,
            users: 50,
            max_age: minutes(7 * 24 * 60),
            tries: 10,
        }
    }
}

/// A server: `ldaps://`, or `ldap://`, which always means StartTLS.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ServerUri(Url);

impl ServerUri {
    const WANTED: &str = "ldaps://HOST or, for StartTLS, ldap://HOST, with an optional :PORT";

    /// The address as a URL, which has a host.
    pub fn url(&self) -> &Url {
        &self.0
    }
}

impl FromStr for ServerUri {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "ldap" | "ldaps") && url.has_host())
            .filter(|url| matches!(url.path(), "" | "/") && !url.authority().contains('@'))
            .map(Self)
            .ok_or_else(|| format!("write {}", Self::WANTED))
    }
}

impl std::fmt::Display for ServerUri {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

fn uris<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<ServerUri>, D::Error> {
    let wanted = format!(
        r#"a list such as ["ldaps://HOST"], each {}"#,
        ServerUri::WANTED
    );
    expecting(input, &wanted, |texts: Vec<String>| {
        let uris: Option<Vec<_>> = texts.iter().map(|text| text.parse().ok()).collect();
        uris.filter(|uris| !uris.is_empty())
    })
}

fn number<const N: u32>() -> u32 {
    N
}

fn bind_password_file() -> PathBuf {
    "/etc/riskauth/bind-password".into()
}

fn timeout() -> Duration {
    Duration::from_secs(5)
}

fn lockout_window() -> Duration {
    minutes(24 * 60)
}
