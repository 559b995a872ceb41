//! What the PAM module and riskd say to each other.

use crate::lock::Stroke;
use crate::{Secret, Uid};
use serde::{Deserialize, Serialize};

/// Where riskd listens.
pub const PATH: &str = "/run/riskauth/socket";

/// The lock screen's PAM service.
pub const LOCK_SERVICE: &str = "risklock";

/// Who asks for what, as PAM knows it.
///
/// Nothing here lets an unprivileged caller speak for another uid, or claim to be on the device.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempt {
    /// The name as it was typed.
    pub user: String,
    /// The PAM service, such as `sshd`.
    pub service: String,
    /// The remote host, if the caller names one.
    pub rhost: Option<String>,
    /// The requesting user, if the caller names one.
    pub ruser: Option<String>,
    /// The caller's real uid: whoever started a setuid program.
    pub invoker: Uid,
    /// Whether riskd accepted a password earlier in this PAM transaction.
    pub authenticated: bool,
}

/// A question for riskd. Each gets one [`Reply`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// Asks, before any prompt, whether riskd wants the password. Answered from memory.
    Begin(Attempt),
    /// Checks a password.
    Authenticate {
        /// Whose it is.
        attempt: Attempt,
        /// What was typed.
        password: Secret,
    },
    /// Asks whether the account may be used now.
    Account(Attempt),
    /// Gives the password again, for the access rules.
    Confirm {
        /// Who asks.
        attempt: Attempt,
        /// Their own password.
        password: Secret,
        /// Set if it is to override a refusal.
        emergency: Option<Emergency>,
    },
    /// Announces a session.
    OpenSession(Attempt),
    /// Asks, before any prompt, whether riskd is the one to change this user's password.
    BeginChange(Attempt),
    /// Changes a directory password.
    ChangePassword {
        /// Whose it is.
        attempt: Attempt,
        /// The current password.
        old: Secret,
        /// The new one.
        new: Secret,
    },
    /// From the lock screen, once its whole PAM transaction has passed: ends the challenge.
    Unlock {
        /// Whose.
        attempt: Attempt,
        /// What was typed, in case riskd has not seen it.
        password: Secret,
        /// How it was typed.
        rhythm: Vec<Stroke>,
    },
    /// From the lock screen: logs the owner out.
    EndShift {
        /// The owner.
        attempt: Attempt,
        /// Their password.
        password: Secret,
    },
    /// From the lock screen: listens to the ECG sensor, and lifts the hold if both proofs match.
    Heartbeat {
        /// The owner.
        attempt: Attempt,
        /// Their password.
        password: Secret,
    },
    /// From the lock screen: leaves every session locked, and shows the login screen.
    SwitchUser,
    /// From the lock screen: the first-login notice has been read.
    Acknowledge,
    /// Asks whether riskd is there.
    Ping,
    /// Lifts a hold on a supervisor's word.
    Release {
        /// The supervisor.
        attempt: Attempt,
        /// The supervisor's own password.
        password: Secret,
        /// Who is held.
        held: String,
    },
}

/// Why a refusal is to be overridden.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Emergency {
    /// What was refused, if it is not the attempt's own service.
    pub resource: Option<String>,
    /// In the user's words.
    pub reason: String,
}

/// riskd's decision.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// Not riskd's to decide: the rest of the stack does.
    #[default]
    Ignore,
    /// riskd wants to see a local account's password, and leaves the verdict to pam_unix.
    Observe,
    /// riskd wants a directory account's password or, at the account stage, anyone's again.
    Prompt,
    /// Yes.
    Allow,
    /// Yes, and the account stage must demand a new password.
    AllowThenChange,
    /// No, unless the password is changed here and now.
    ChangeFirst,
    /// The directory refuses the new password; another may do.
    WeakPassword,
    /// The password is wrong.
    WrongPassword,
    /// No, whatever the password.
    Deny,
    /// No, unless the password comes with an [`Emergency`].
    OfferOverride,
    /// The password cannot be checked now.
    Unavailable,
}

/// The answer to a [`Request`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reply {
    /// The decision.
    pub verdict: Verdict,
    /// The user's canonical name, where it differs from the typed one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// What to tell the person.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<String>,
}

impl From<Verdict> for Reply {
    fn from(verdict: Verdict) -> Self {
        Self {
            verdict,
            ..Self::default()
        }
    }
}

impl Verdict {
    /// This verdict, with something to tell the person.
    pub fn saying(self, message: impl Into<String>) -> Reply {
        Reply {
            messages: vec![message.into()],
            ..self.into()
        }
    }
}
