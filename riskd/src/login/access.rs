//! The access rules in PAM's account stage, and the password that they may ask for.

use super::{Answer, Inquiry};
use crate::audit::What;
use crate::caller::Origin;
use crate::daemon::{Account, OVERRIDE_LASTS, Petition};
use policy::request::Incident;
use policy::{Purpose, Route};
use protocol::Secret;
use protocol::access::Response;
use protocol::socket::{Emergency, Reply, Verdict};

const MAX_REASON_LEN: usize = 500;

impl Inquiry<'_> {
    /// Applies the access rules. `named` is whom the attempt names, if riskd knows them.
    pub(super) fn screen_access(&self, named: Option<&Account>) -> Result<(), Reply> {
        let subject = match self.purpose {
            _ if self.daemon.config().access.is_none() => None,
            Purpose::Scheduled => None,
            Purpose::Elevation => self.invoker(),
            // Whatever the hour, a session that is running can be unlocked.
            Purpose::Login => named.cloned().filter(|account| {
                !self.is_near_keyboard()
                    || !self
                        .daemon
                        .device
                        .sessions
                        .is_logged_in_locally(account.uid)
            }),
        };
        let Some(account) = &subject else {
            return Ok(());
        };
        let (origins, resource) = (self.origins(account), self.attempt.service.as_str());
        let petition = Petition {
            account,
            caller: self.caller,
            origins,
            resource,
            action: None,
            named: named.map(|named| named.uid),
        };
        let (response, assessment) = self
            .daemon
            .judge_access(&petition, self.record(account, What::Allowed));
        let reason = assessment.reason();
        // sshd cannot prompt at this stage, nor can an autologin.
        let can_prompt =
            self.attempt.service != "sshd" && self.attempt.service != super::REFUSED_AT_SESSION;
        Err(match response {
            Response::Allow => return Ok(()),
            Response::Ask if can_prompt => {
                Verdict::Prompt.saying(format!("Your password is needed: {reason}."))
            }
            Response::Ask => Verdict::Deny.saying(format!(
                "Access denied: {reason}. Log in with your password."
            )),
            Response::Refuse if can_prompt && self.takes_emergencies(resource) => {
                Verdict::OfferOverride.saying(format!("Access denied: {reason}."))
            }
            Response::Refuse => Verdict::Deny.saying(format!("Access denied: {reason}.")),
        })
    }

    /// Takes the password that was asked for, or one that overrides a refusal.
    pub(super) async fn confirm(&self, password: &Secret, emergency: Option<&Emergency>) -> Answer {
        let asker = (self.purpose == Purpose::Elevation).then(|| self.invoker());
        let account = asker
            .unwrap_or_else(|| self.known_account())
            .ok_or(Verdict::Ignore)?;
        let resource = emergency.map(|emergency| {
            emergency
                .resource
                .as_deref()
                .unwrap_or(&self.attempt.service)
        });
        if resource.is_some_and(|resource| !self.takes_emergencies(resource)) {
            return Err(self.refuse(&account, "That resource has no emergency override."));
        }
        let reason = emergency.map(|emergency| emergency.reason.trim());
        if reason.is_some_and(|reason| reason.is_empty() || reason.chars().count() > MAX_REASON_LEN)
        {
            return Err(Verdict::Deny.saying(format!(
                "An override needs a reason, of at most {MAX_REASON_LEN} characters."
            )));
        }
        self.prove(&account, password).await?;
        let Some((resource, reason)) = resource.zip(reason) else {
            return Ok(Verdict::Allow.into());
        };
        let resource: String = resource.chars().take(256).collect();
        self.daemon.audit(
            self.record(&account, What::Override)
                .because(format_args!("{resource}: {reason}")),
        );
        self.daemon.note_incident(account.uid, Incident::Override);
        // The record is on the card before the door opens.
        self.daemon.disk.flush().await;
        self.daemon.note_proof(
            account.uid,
            self.caller,
            self.origins(&account),
            Some(resource),
        );

        let lasts = humantime::format_duration(OVERRIDE_LASTS);
        Ok(Verdict::Allow.saying(format!("The override is recorded, and lasts {lasts}.")))
    }

    pub(super) fn origins(&self, account: &Account) -> Vec<Origin> {
        match &self.attempt.rhost {
            // sudo can be set to name this very machine here.
            Some(host) if self.purpose == Purpose::Login => vec![Origin::Host(host.clone())],
            _ if self.route == Route::Device => vec![Origin::Device],
            _ => self.caller.origins(
                account.uid,
                &self.daemon.paths,
                &self.daemon.device.sessions,
            ),
        }
    }

    /// polkit names the administrator who vouches, and not whoever asks.
    fn invoker(&self) -> Option<Account> {
        self.askers().filter(|asker| asker.uid != 0).last()
    }

    fn takes_emergencies(&self, resource: &str) -> bool {
        self.daemon
            .config()
            .access
            .as_ref()
            .is_some_and(|access| access.resource(resource).emergency)
    }
}
