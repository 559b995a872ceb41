//! One request for access: its four factors, its band, and the response.

mod history;
mod shift;
#[cfg(test)]
mod tests;

pub use history::{Histories, Incident};
pub use shift::Shift;

use crate::config::{Access, Resource};
use crate::fuzzy::{Estimator, Factors};
use crate::{Config, Purpose};
use jiff::{Timestamp, tz::TimeZone};
use protocol::access::{Action, Band, Response};
use serde::{Deserialize, Serialize};
use std::net::IpAddr;

/// The paper's Table 8: the context with none, one and both of duty and place amiss.
const CONTEXTS: [f64; 3] = [0.2, 0.4, 0.7];
/// The user is told of a history above this.
const NOTABLE_HISTORY: f64 = 0.3;

/// Who asks, when and from where.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Situation {
    /// Their name.
    pub user: String,
    /// Their groups.
    pub groups: Vec<String>,
    /// `None` while the clock is not synchronised.
    pub time: Option<Timestamp>,
    /// Each machine that the request may come from, by its addresses.
    pub origins: Vec<Vec<IpAddr>>,
    /// The risk that someone else has their session.
    pub live_risk: f64,
    /// Their factor in [`Histories`].
    pub history: f64,
}

impl Default for Situation {
    fn default() -> Self {
        Self {
            user: String::new(),
            groups: Vec::new(),
            time: None,
            origins: vec![Vec::new()],
            live_risk: 0.0,
            history: history::SPOTLESS,
        }
    }
}

/// Whether the user is at work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Duty {
    /// They are, or have no duty hours.
    On,
    /// The clock is not synchronised.
    Unknown,
    /// They are not.
    Off,
}

protocol::display_as_serialized!(Duty);

/// A decision, with all that explains it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    /// What was asked for.
    pub resource: String,
    /// To do what.
    pub action: Action,
    /// Part of the context.
    pub duty: Duty,
    /// So is whether it came from the user's networks,
    pub inside: bool,
    /// and the risk that someone else has the session.
    pub live_risk: f64,
    /// What the risk was estimated from.
    pub factors: Factors,
    /// From 0 to 1.
    pub risk: f64,
    /// The risk's band.
    pub band: Band,
    /// What follows.
    pub response: Response,
}

impl Situation {
    /// Judges a request. Without an action it is the resource's own, as for a PAM service.
    ///
    /// With no `[access]` table the risk is estimated, and everything is allowed.
    pub fn assess(
        &self,
        name: &str,
        action: Option<Action>,
        config: &Config,
        estimator: &Estimator,
    ) -> Assessment {
        let unconfigured = Access::default();
        let access = config.access.as_ref().unwrap_or(&unconfigured);
        let resource = access.resource(name);
        let is_job = action.is_none() && Purpose::of(name) == Purpose::Scheduled;
        let action = action.unwrap_or(resource.action);
        let (duty, inside) = (self.duty(access, config), self.is_inside(access, config));
        let usual = context(duty, inside);
        let judge = |context: f64| {
            let factors = [
                context,
                resource.sensitivity,
                severity(action, &resource),
                self.history,
            ]
            .into();
            let risk = estimator.risk(factors);
            let band = access.bands.of(risk);
            let response = match band {
                _ if config.access.is_none() || is_job => Response::Allow,
                Band::Low => resource.low,
                Band::Moderate => resource.moderate,
                Band::High => resource.high,
            };
            (factors, risk, band, response)
        };
        let (factors, risk, band, mut response) = judge(usual.max(self.live_risk));
        // A doubt about who holds the device, or about the hour, is answered by the password.
        let undoubted = context(if duty == Duty::Off { duty } else { Duty::On }, inside);
        if response == Response::Refuse && judge(undoubted).3 != Response::Refuse {
            response = Response::Ask;
        }
        let (resource, live_risk) = (name.into(), self.live_risk);
        Assessment {
            resource,
            action,
            duty,
            inside,
            live_risk,
            factors,
            risk,
            band,
            response,
        }
    }

    fn duty(&self, access: &Access, config: &Config) -> Duty {
        let own = config.exceptions(&self.user, &self.groups, |exception| {
            exception.duty.as_ref()
        });
        let lists = if own.is_empty() {
            access.duty.iter().collect()
        } else {
            own
        };
        let zone = || access.time_zone.clone().unwrap_or_else(TimeZone::system);
        match self.time {
            _ if lists.is_empty() => Duty::On,
            None => Duty::Unknown,
            Some(time) => {
                let now = time.to_zoned_datetime(zone());
                if lists.into_iter().flatten().any(|shift| shift.covers(&now)) {
                    Duty::On
                } else {
                    Duty::Off
                }
            }
        }
    }

    fn is_inside(&self, access: &Access, config: &Config) -> bool {
        let own = config.exceptions(&self.user, &self.groups, |exception| {
            exception.networks.as_ref()
        });
        let theirs = access
            .networks
            .iter()
            .filter(|(name, _)| own.is_empty() || own.iter().any(|names| names.contains(name)));
        let networks = theirs.flat_map(|(_, networks)| networks);
        let is_inside = |address: &IpAddr| {
            networks
                .clone()
                .any(|network| network.0.contains(&address.to_canonical()))
        };
        access.networks.is_empty()
            || self
                .origins
                .iter()
                .all(|addresses| addresses.iter().any(is_inside))
    }
}

/// Unknown hours lie halfway between on and off.
fn context(duty: Duty, inside: bool) -> f64 {
    let [none, one, both] = CONTEXTS;
    let (on, off) = if inside { (none, one) } else { (one, both) };
    match duty {
        Duty::On => on,
        Duty::Unknown => on.midpoint(off),
        Duty::Off => off,
    }
}

/// The paper's equation 4 and Table 7: the probability, for each of confidentiality, integrity and
/// availability that the action can harm.
fn severity(action: Action, resource: &Resource) -> f64 {
    let harms = match action {
        // Confidentiality if the data is sensitive, and otherwise availability.
        Action::View => 1.0,
        // Integrity and availability.
        Action::Create | Action::Modify | Action::Delete => 2.0,
    };
    (harms * resource.probability).min(1.0)
}

impl Assessment {
    /// What counted against the request, as its user is told. It gives no score.
    pub fn reason(&self) -> String {
        let causes = [
            (self.duty == Duty::Off, "it is outside your duty hours"),
            (
                self.duty == Duty::Unknown,
                "the clock is not synchronised, so your duty hours are unknown",
            ),
            (!self.inside, "the request comes from outside your networks"),
            (
                self.live_risk > context(self.duty, self.inside),
                "the device is not sure that it is still you",
            ),
            (
                self.factors.history > NOTABLE_HISTORY,
                "there have been recent challenges, holds or refusals",
            ),
        ];
        let causes: Vec<_> = causes
            .into_iter()
            .filter_map(|(holds, cause)| holds.then_some(cause))
            .collect();
        match causes.is_empty() {
            true => "this action on this resource is a risk in itself".into(),
            false => causes.join(", and "),
        }
    }
}
