//! What a challenged or held user may still do.

use crate::{Moment, Restriction};
use protocol::{Reason, display_as_serialized};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::time::Duration;

/// Where a request comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    /// From someone at the device.
    Device,
    /// From anywhere that cannot be shown to be the device.
    Network,
}

display_as_serialized!(Route);

/// What a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// Logging in or unlocking.
    Login,
    /// Gaining another user's rights from a running session.
    Elevation,
    /// A job or a greeter, with no person behind it.
    Scheduled,
}

impl Purpose {
    /// The purpose of a PAM service.
    pub fn of(service: &str) -> Self {
        match service {
            "sudo" | "sudo-i" | "su" | "su-l" | "doas" | "polkit-1" => Self::Elevation,
            "cron" | "atd" | "systemd-user" | "gdm-launch-environment" => Self::Scheduled,
            _ if service.ends_with("-greeter") => Self::Scheduled,
            _ => Self::Login,
        }
    }
}

/// Why a request is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// A challenge is waiting for the password.
    Challenged(Reason),
    /// A hold, with the wait that is left.
    Held(Reason, Duration),
    /// Too many wrong passwords on this route, with the wait that is left.
    Throttled(Duration),
}

impl Restriction {
    /// Why a request that brings no password is refused, if it is.
    pub fn refusal(self, purpose: Purpose, route: Route, now: Moment) -> Option<Refusal> {
        match (self, purpose, route) {
            (_, Purpose::Scheduled, _) => None,
            (Self::Held { reason, until }, ..) => {
                Some(Refusal::Held(reason, until.saturating_sub(now)))
            }
            // A challenge is about who holds the device, which says nothing of a remote login.
            (Self::Challenged { .. }, Purpose::Login, Route::Network) => None,
            // Or an administrator over SSH would lose sudo whenever their desktop dozed off.
            (Self::Challenged { reason, .. }, _, Route::Network) if reason.is_routine() => None,
            (Self::Challenged { reason, .. }, ..) => Some(Refusal::Challenged(reason)),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rounded_up =
            |wait: Duration| humantime::format_duration(Duration::from_secs(wait.as_secs() + 1));
        match *self {
            Self::Challenged(reason) => write!(
                formatter,
                "Confirm it's you: {}. Unlock the device with your password first.",
                reason.explanation()
            ),
            Self::Held(reason, wait) => write!(
                formatter,
                "Access denied: {}. Try again in {}, or ask a supervisor.",
                reason.explanation(),
                rounded_up(wait)
            ),
            Self::Throttled(wait) => write!(
                formatter,
                "Too many wrong passwords. Try again in {}.",
                rounded_up(wait)
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_each_restriction_refuses() {
        let (reason, now) = (Reason::Motion, Moment::ZERO);
        let challenged = Restriction::Challenged {
            reason,
            failures: 0,
        };
        let held = Restriction::Held { reason, until: now };
        for (service, route, when_challenged, when_held) in [
            ("sudo", Route::Device, true, true),
            ("su-l", Route::Network, true, true),
            ("polkit-1", Route::Device, true, true),
            ("lightdm-autologin", Route::Device, true, true),
            ("sshd", Route::Network, false, true),
            ("cron", Route::Device, false, false),
            ("systemd-user", Route::Device, false, false),
        ] {
            let refuses = |state: Restriction| state.refusal(Purpose::of(service), route, now);
            assert_eq!(refuses(challenged).is_some(), when_challenged, "{service}");
            assert_eq!(refuses(held).is_some(), when_held, "{service}");
        }
    }
}
