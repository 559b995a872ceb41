//! One line of the audit trail.

use jiff::Timestamp;
use policy::Route;
use policy::request::Assessment;
use protocol::{Level, Uid, display_as_serialized};
use serde::{Deserialize, Serialize};

/// So that a record fits one syslog message.
const MAX_REASON_CHARS: usize = 1000;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    /// riskd started, or took a new configuration.
    Configured,
    /// A configuration had a mistake.
    ConfigRefused,
    /// A password was right.
    PasswordAccepted,
    /// A password was wrong.
    PasswordWrong,
    /// A directory password was changed.
    PasswordChanged,
    /// A request was refused, whatever its password.
    Refused,
    /// The access rules allowed a request.
    Allowed,
    /// They asked for the password again.
    Asked,
    /// Report mode: they would have asked.
    WouldAsk,
    /// Report mode: they would have refused.
    WouldRefuse,
    /// A user declared an emergency, to override a refusal.
    Override,
    /// A login session began.
    SessionOpened,
    /// A user had the device, unlocked, for some time.
    Used,
    /// The owner logged out from the lock screen.
    ShiftEnded,
    /// The level became medium.
    Challenge,
    /// The level became high.
    Hold,
    /// The level became low.
    Unlock,
    /// Report mode: the level would have become medium.
    WouldChallenge,
    /// Report mode: the level would have become high.
    WouldHold,
    /// A user's heartbeat was recorded.
    HeartEnrolled,
    /// A heartbeat at a hold was someone else's, or a replay.
    HeartRefused,
    /// The waits that wrong passwords had brought were lifted.
    Pardoned,
    /// What riskd had learnt about a user was erased.
    Forgotten,
    /// A user's profile was copied out.
    Exported,
    /// A user's profile was brought from another device.
    Imported,
    /// The directory went away or came back.
    Directory,
    /// The oldest records were erased.
    Trimmed,
}

impl What {
    /// Whether it is a change of level, real or in report mode.
    pub fn is_level(self) -> bool {
        use What::{Challenge, Hold, Unlock, WouldChallenge, WouldHold};
        matches!(self, Challenge | Hold | Unlock | WouldChallenge | WouldHold)
    }

    /// Whether a request was questioned or refused, really or in report mode.
    pub fn is_objection(self) -> bool {
        use What::{Asked, Refused, WouldAsk, WouldRefuse};
        matches!(self, Asked | Refused | WouldAsk | WouldRefuse)
    }
}

display_as_serialized!(What);

/// One line of the trail. Release 0.1.0 wrote none of the fields from `synchronised` to `clock_s`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// The wall clock, for what it is worth.
    pub time: Timestamp,
    /// Whether a time service had set the wall clock since the boot.
    pub synchronised: Option<bool>,
    /// The device's name.
    pub host: Option<String>,
    /// The device's id, which tells apart clones of one name.
    pub device: Option<String>,
    /// The kernel's id for the boot.
    pub boot: Option<String>,
    /// One more than the device's last record.
    pub sequence: Option<u64>,
    /// The device's own clock, which the wall clock's jumps do not move.
    pub clock_s: Option<u64>,
    /// Whom it is about.
    pub who: Option<String>,
    /// Their user id.
    pub uid: Option<Uid>,
    /// What happened.
    pub what: What,
    /// Their level afterwards.
    pub level: Option<Level>,
    /// Why.
    pub reason: Option<String>,
    /// How long the device was used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u64>,
    /// Who asked for it, if that was someone else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The PAM service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// Where the request came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The remote host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rhost: Option<String>,
    /// How the access rules judged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Assessment>,
}

impl Record {
    pub(crate) fn new(what: What) -> Self {
        Self {
            version: 1,
            time: Timestamp::now(),
            synchronised: None,
            host: None,
            device: None,
            boot: None,
            sequence: None,
            clock_s: None,
            who: None,
            uid: None,
            what,
            level: None,
            reason: None,
            seconds: None,
            by: None,
            service: None,
            route: None,
            rhost: None,
            access: None,
        }
    }

    pub(crate) fn because(self, reason: impl ToString) -> Self {
        let reason = Some(reason.to_string().chars().take(MAX_REASON_CHARS).collect());
        Self { reason, ..self }
    }
}
