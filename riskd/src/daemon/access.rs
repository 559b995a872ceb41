//! Judging a request for access: where it comes from, what has been proved, and what is recorded.

use super::{Account, Daemon};
use crate::audit::{Record, What};
use crate::caller::{Caller, Origin};
use crate::directory::Key;
use crate::{clock, own_addresses};
use policy::request::{Assessment, Incident, Situation};
use policy::{Purpose, Route};
use protocol::access::{Action, Response};
use protocol::{Mode, Uid};
use std::time::Duration;

/// How long a password answers an application's "ask".
const PASSWORD_LASTS: Duration = Duration::from_secs(120);
pub const OVERRIDE_LASTS: Duration = Duration::from_secs(15 * 60);
/// The oldest makes room.
const MAX_PROOFS: usize = 256;

/// A password that riskd has checked lately.
pub struct Proof {
    pub(super) uid: Uid,
    pid: i32,
    origins: Vec<Origin>,
    /// The resource whose refusal it overrides, if it came with an emergency.
    overrides: Option<String>,
    until: Duration,
}

/// One request.
pub struct Petition<'a> {
    pub account: &'a Account,
    pub caller: Caller,
    pub origins: Vec<Origin>,
    pub resource: &'a str,
    /// An application names it. A PAM service has its own, and needs a password of its own.
    pub action: Option<Action>,
    /// Whom PAM names. su and polkit take that user's password.
    pub named: Option<Uid>,
}

impl Daemon {
    /// A user as they stand now, asking from these places.
    pub fn situation(&self, account: &Account, origins: &[Origin]) -> Situation {
        let addresses = |origin: &Origin| match origin {
            Origin::Device => own_addresses(&self.config()),
            Origin::Host(host) => host.parse().into_iter().collect(),
        };
        let (ledger, live_risk) = (&self.device.ledger, self.watcher.risk_of(account.uid));
        let now = ledger.now();
        let history = ledger.lock().histories.factor(account.uid, now);
        Situation {
            user: account.name.clone(),
            groups: account.groups.clone(),
            time: ledger.wall_time(),
            origins: origins.iter().map(addresses).collect(),
            // The sensors say nothing of a remote login.
            live_risk: live_risk
                .filter(|_| origins.contains(&Origin::Device))
                .unwrap_or_default(),
            history,
        }
    }

    /// Notes that this caller has given the user's password.
    pub fn note_proof(
        &self,
        uid: Uid,
        caller: Caller,
        origins: Vec<Origin>,
        overrides: Option<String>,
    ) {
        let (mut proofs, now) = (self.proofs.lock(), clock::uptime());
        let until = now
            + if overrides.is_some() {
                OVERRIDE_LASTS
            } else {
                PASSWORD_LASTS
            };
        proofs.retain(|proof| proof.until > now);
        if proofs.len() == MAX_PROOFS {
            proofs.remove(0);
        }
        proofs.push(Proof {
            uid,
            pid: caller.pid,
            origins,
            overrides,
            until,
        });
    }

    /// An application's request, and the reason for any answer but yes.
    pub fn check_access(
        &self,
        caller: Caller,
        resource: &str,
        action: Action,
    ) -> (Response, String) {
        let known = self.account(&Key::Id(caller.uid));
        // A user of another name service has no groups that riskd knows, and the common rules.
        let account = &known.unwrap_or(Account {
            uid: caller.uid,
            name: caller.uid.to_string(),
            groups: Vec::new(),
            identity: None,
        });
        let origins = caller.origins(caller.uid, &self.paths, &self.device.sessions);
        let route = if origins.contains(&Origin::Device) {
            Route::Device
        } else {
            Route::Network
        };
        let restriction = self.restriction(caller.uid);
        let refusal = restriction.filter(|state| {
            state
                .refusal(Purpose::Elevation, route, Duration::ZERO)
                .is_some()
        });
        if let Some(restriction) = refusal {
            return (Response::Refuse, restriction.reason().explanation().into());
        }
        let petition = Petition {
            account,
            caller,
            origins,
            resource,
            action: Some(action),
            named: None,
        };
        match self
            .is_enabled()
            .then(|| self.judge_access(&petition, account.record(What::Allowed)))
        {
            None | Some((Response::Allow, _)) => (Response::Allow, String::new()),
            Some((response, assessment)) => (response, assessment.reason()),
        }
    }

    /// Judges a request, and records it in `record`'s terms. The response is what must follow.
    pub fn judge_access(&self, petition: &Petition, record: Record) -> (Response, Assessment) {
        let Petition {
            account,
            caller,
            origins,
            resource,
            action,
            named,
        } = petition;
        let (config, estimator) = (self.config(), self.settings.lock().estimator.clone());
        let mut situation = self.situation(account, origins);
        let now = clock::uptime();
        let has_proof = |suits: &dyn Fn(&Proof) -> bool| {
            self.proofs
                .lock()
                .iter()
                .any(|proof| proof.until > now && suits(proof))
        };
        let is_own = |proof: &Proof| proof.uid == account.uid && proof.origins == *origins;
        let has_password = match action {
            Some(_) => has_proof(&|proof| is_own(proof) && proof.overrides.is_none()),
            None => has_proof(&|proof| {
                proof.pid == caller.pid
                    && proof.overrides.is_none()
                    && (proof.uid == account.uid || Some(proof.uid) == *named)
            }),
        };
        if has_password {
            situation.live_risk = 0.0;
        }
        let assessment = situation.assess(resource, *action, &config, &estimator);
        let overrides = |proof: &Proof| {
            proof
                .overrides
                .as_ref()
                .is_some_and(|name| name.eq_ignore_ascii_case(resource))
        };
        let is_reported = config.mode_for(&account.name, &account.groups) == Mode::Report;
        let (response, what, reason) = match assessment.response {
            _ if account.uid == 0 => return (Response::Allow, assessment),
            // Applications may ask many times a second.
            Response::Allow if action.is_some() || config.access.is_none() => {
                return (Response::Allow, assessment);
            }
            Response::Allow => (Response::Allow, What::Allowed, None),
            Response::Ask if has_password => (
                Response::Allow,
                What::Allowed,
                Some("the password was given".into()),
            ),
            _ if has_proof(&|proof| is_own(proof) && overrides(proof)) => (
                Response::Allow,
                What::Allowed,
                Some("emergency override".into()),
            ),
            Response::Ask if is_reported => {
                (Response::Allow, What::WouldAsk, Some(assessment.reason()))
            }
            Response::Refuse if is_reported => (
                Response::Allow,
                What::WouldRefuse,
                Some(assessment.reason()),
            ),
            Response::Ask => (Response::Ask, What::Asked, Some(assessment.reason())),
            Response::Refuse => (Response::Refuse, What::Refused, Some(assessment.reason())),
        };
        if response == Response::Refuse {
            self.note_incident(account.uid, Incident::Refusal);
        }
        self.audit(Record {
            what,
            reason,
            access: Some(assessment.clone()),
            ..record
        });
        (response, assessment)
    }

    pub fn note_incident(&self, uid: Uid, incident: Incident) {
        let (ledger, now) = (&self.device.ledger, self.device.ledger.now());
        let has_counted = ledger.lock().histories.note(uid, incident, now);
        if has_counted {
            ledger.save();
        }
    }
}
