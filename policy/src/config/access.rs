//! The `[access]` table.

use super::values::{self, Check, expecting, fraction, share};
use crate::fuzzy::Inference;
use crate::request::Shift;
use ipnet::IpNet;
use jiff::tz::TimeZone;
use protocol::access::{Action, Band, Response};
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;

/// How each request is judged.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Access {
    /// Everyone's duty hours, unless they have their own. Without any, all hours are.
    pub duty: Option<Vec<Shift>>,
    /// The zone that they are in, if it is not the device's.
    #[serde(deserialize_with = "time_zone")]
    pub time_zone: Option<TimeZone>,
    /// The networks that count as inside, by name. Without any, everywhere does.
    pub networks: BTreeMap<String, Vec<Network>>,
    /// Where one band ends and the next begins.
    #[serde(deserialize_with = "values::checked")]
    pub bands: Bands,
    /// PAM services and applications' resources, by name. `*` is all the others.
    pub resources: BTreeMap<String, Resource>,
    /// How the rules are applied.
    pub inference: Inference,
    /// A file of sets and rules, in place of the shipped one.
    pub rules: Option<PathBuf>,
    /// A network from `riskctl train`, in place of the rules.
    pub model: Option<PathBuf>,
}

/// A range of addresses, or one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Network(pub IpNet);

/// The highest risk of each band but the last.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Bands {
    #[serde(deserialize_with = "fraction")]
    low: f64,
    #[serde(deserialize_with = "fraction")]
    moderate: f64,
}

/// What is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Resource {
    /// From 0 to 1.
    #[serde(deserialize_with = "share")]
    pub sensitivity: f64,
    /// The paper's P: how likely an action is to do the harm that it can.
    #[serde(deserialize_with = "share")]
    pub probability: f64,
    /// What a PAM service is taken to do. An application says.
    pub action: Action,
    /// The response to a low risk.
    pub low: Response,
    /// To a moderate one.
    pub moderate: Response,
    /// To a high one.
    pub high: Response,
    /// Whether the password and a reason can override a refusal.
    pub emergency: bool,
}

impl Access {
    /// A resource's settings.
    pub fn resource(&self, name: &str) -> Resource {
        let named = |wanted: &str| {
            self.resources
                .iter()
                .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
        };
        // sudo-i and su-l are the services of `sudo -i` and `su -`.
        let command = match name {
            "sudo-i" => "sudo",
            "su-l" => "su",
            name => name,
        };
        [name, command, "*"]
            .into_iter()
            .find_map(named)
            .map(|(_, resource)| *resource)
            .unwrap_or_default()
    }
}

impl Bands {
    /// The band of a risk.
    pub fn of(self, risk: f64) -> Band {
        // A risk of just 0.3 is low, however it was rounded.
        match risk - 1e-9 {
            risk if risk <= self.low => Band::Low,
            risk if risk <= self.moderate => Band::Moderate,
            _ => Band::High,
        }
    }
}

/// The paper's Table 9.
impl Default for Bands {
    fn default() -> Self {
        Self {
            low: 0.3,
            moderate: 0.5,
        }
    }
}

impl Check for Bands {
    fn check(&self) -> Result<(), &'static str> {
        (self.low <= self.moderate)
            .then_some(())
            .ok_or("`low` is above `moderate`: lower the one or raise the other")
    }
}

impl Default for Resource {
    fn default() -> Self {
        Self {
            sensitivity: 0.4,
            probability: 0.2,
            action: Action::Modify,
            low: Response::Allow,
            moderate: Response::Allow,
            high: Response::Refuse,
            emergency: false,
        }
    }
}

impl<'de> Deserialize<'de> for Network {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        expecting(
            input,
            r#"a network in quotes, such as "10.1.0.0/16", or one address"#,
            |text: String| {
                let one = || text.trim().parse::<IpAddr>().map(IpNet::from).ok();
                text.trim().parse().ok().or_else(one).map(Self)
            },
        )
    }
}

fn time_zone<'de, D: Deserializer<'de>>(input: D) -> Result<Option<TimeZone>, D::Error> {
    expecting(
        input,
        r#"a zone that this device knows, such as "Europe/Lisbon""#,
        |name: String| TimeZone::get(&name).ok().map(Some),
    )
}
