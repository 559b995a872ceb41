//! Whether an account may be used, by the attributes that each kind of server keeps.

use super::entry::Entry;
use serde::{Deserialize, Serialize};

pub(crate) const DAY: i64 = 86_400;
/// ppolicy's mark for an account that an administrator locked for good.
const LOCKED_FOR_GOOD: &str = "000001010000Z";

/// Why an account may not be used, whatever the password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Bar {
    /// An administrator turned it off.
    #[error("This account is disabled.")]
    Disabled,
    /// It is gone from the directory.
    #[error("This account is no longer in the directory.")]
    Deleted,
    /// It is past its last day.
    #[error("This account has expired.")]
    Expired,
    /// It is before its first day, by a clock that may be stale.
    #[error("This account is not valid yet.")]
    NotYetValid,
    /// It is in none of the allowed groups.
    #[error("This account is not allowed on this device.")]
    NotAllowed,
    /// The directory saw too many wrong passwords.
    #[error("This account is locked after too many wrong passwords.")]
    LockedOut,
    /// The password is past its age and its grace logins.
    #[error("The password has expired. An administrator must reset it.")]
    PasswordExpired,
    /// The directory refuses this hour, this device, or for a reason of its own.
    #[error("The directory does not allow this account to sign in here or now.")]
    Restricted,
}

impl Bar {
    /// Whether it takes the account away. A lockout, which any stranger can cause, does not.
    pub fn revokes(self) -> bool {
        matches!(
            self,
            Self::Disabled | Self::Deleted | Self::Expired | Self::NotAllowed
        )
    }
}

/// An account's state. Times are seconds since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Validity {
    disabled: bool,
    starts: Option<i64>,
    expires: Option<i64>,
    /// When a lockout for wrong passwords ends.
    pub locked_until: Option<i64>,
    /// Active Directory's `logonHours`: a bit for each hour of the week, from Sunday in UTC.
    hours: Option<Vec<u8>>,
    /// When the password must be changed, where the server leaves that to its clients.
    pub password_expires: Option<i64>,
    /// When the password was last changed.
    pub password_changed: Option<i64>,
    /// Whether the server shows wrong passwords that it still counts.
    pub has_failures: bool,
}

impl Validity {
    /// `lockout` is how long the server's policy keeps a lockout, if that is known and finite.
    pub(super) fn of(entry: &Entry, lockout: Option<i64>) -> Self {
        let time = |name| entry.text(name).and_then(generalized_time);
        let days = |name| {
            entry
                .number::<i32>(name)
                .filter(|&days| days >= 0)
                .map(|days| i64::from(days) * DAY)
        };
        let windows_time = |name| entry.number(name).and_then(file_time);
        let has_flag = |name, flag| {
            entry
                .number::<i64>(name)
                .is_some_and(|flags| flags & flag != 0)
        };

        let changed = days("shadowLastChange");
        let aged = changed
            .zip(days("shadowMax"))
            .map(|(changed, age)| changed + age);
        let abandoned = aged
            .zip(days("shadowInactive"))
            .map(|(aged, idle)| aged + idle);
        let ends = [
            time("pwdEndTime"),
            days("shadowExpire").filter(|&time| time > 0),
            abandoned.filter(|_| changed != Some(0)),
            windows_time("accountExpires"),
        ];
        let locked_until = match (time("pwdAccountLockedTime"), lockout) {
            (Some(since), Some(duration)) => Some(since.saturating_add(duration)),
            (Some(_), None) => Some(i64::MAX),
            (None, _) => has_flag("msDS-User-Account-Control-Computed", 0x10).then_some(i64::MAX),
        };
        Self {
            disabled: entry.text("pwdAccountLockedTime") == Some(LOCKED_FOR_GOOD)
                || entry
                    .text("nsAccountLock")
                    .is_some_and(|value| value.eq_ignore_ascii_case("true"))
                || has_flag("userAccountControl", 0x2),
            starts: time("pwdStartTime"),
            expires: ends.into_iter().flatten().min(),
            locked_until,
            hours: entry.bytes("logonHours").map(Vec::from),
            password_expires: changed
                .filter(|&changed| changed == 0)
                .or(aged)
                .or_else(|| windows_time("msDS-UserPasswordExpiryTimeComputed")),
            password_changed: time("pwdChangedTime")
                .or(windows_time("pwdLastSet"))
                .or(changed),
            has_failures: entry.text("pwdFailureTime").is_some()
                || entry
                    .number("badPwdCount")
                    .is_some_and(|count: u32| count > 0),
        }
    }

    /// Why the account may not be used at `now`, if it may not.
    pub fn bar(&self, now: i64) -> Option<Bar> {
        // 1970 began on a Thursday.
        let hour = (now / 3600 + 4 * 24).rem_euclid(7 * 24) as usize;
        let hours = self.hours.as_ref().and_then(|hours| hours.get(hour / 8));
        if self.disabled {
            Some(Bar::Disabled)
        } else if self.expires.is_some_and(|at| now >= at) {
            Some(Bar::Expired)
        } else if self.starts.is_some_and(|at| now < at) {
            Some(Bar::NotYetValid)
        } else if hours.is_some_and(|bits| bits >> (hour % 8) & 1 == 0) {
            Some(Bar::Restricted)
        } else {
            self.locked_until
                .filter(|&until| now < until)
                .map(|_| Bar::LockedOut)
        }
    }
}

/// RFC 4517's form, to the minute or the second, in UTC or with an offset.
fn generalized_time(text: &str) -> Option<i64> {
    let text = text.replace('Z', "+0000");
    let formats = ["%Y%m%d%H%M%S%.f%z", "%Y%m%d%H%M%z"];
    let time = formats
        .iter()
        .find_map(|format| jiff::Timestamp::strptime(format, &text).ok());
    time.map(|time| time.as_second())
}

/// Windows counts 100 ns from 1601, and writes "never" as zero or the largest number.
fn file_time(ticks: i64) -> Option<i64> {
    (ticks > 0 && ticks < i64::MAX).then(|| ticks / 10_000_000 - 11_644_473_600)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Monday 2024-01-01, 12:00 UTC, which is day 19723.
    const NOW: i64 = 1_704_110_400;

    #[test]
    fn each_servers_way_of_barring_an_account_is_understood() {
        let sundays_only = "\x7f\x7f\x7f\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
        for (name, value, expected) in [
            ("pwdAccountLockedTime", LOCKED_FOR_GOOD, Some(Bar::Disabled)),
            (
                "pwdAccountLockedTime",
                "20240101115900Z",
                Some(Bar::LockedOut),
            ),
            ("pwdAccountLockedTime", "20240101110000.123456Z", None),
            ("pwdEndTime", "202401011100Z", Some(Bar::Expired)),
            ("pwdEndTime", "20240101123000+0100", Some(Bar::Expired)),
            ("pwdStartTime", "20240102000000Z", Some(Bar::NotYetValid)),
            ("shadowExpire", "19723", Some(Bar::Expired)),
            ("shadowExpire", "19724", None),
            ("shadowExpire", "-1", None),
            ("nsAccountLock", "TRUE", Some(Bar::Disabled)),
            ("userAccountControl", "514", Some(Bar::Disabled)),
            ("userAccountControl", "512", None),
            (
                "msDS-User-Account-Control-Computed",
                "16",
                Some(Bar::LockedOut),
            ),
            ("accountExpires", "133485408000000000", Some(Bar::Expired)),
            ("accountExpires", "0", None),
            ("accountExpires", "9223372036854775807", None),
            ("logonHours", sundays_only, Some(Bar::Restricted)),
            ("logonHours", "\0\0\0\0\x10", None),
        ] {
            let validity = Validity::of(&Entry::of(&[(name, value)]), Some(600));
            assert_eq!(validity.bar(NOW), expected, "{name}: {value}");
        }
    }

    #[test]
    fn shadow_ageing_expires_the_password_and_then_the_account() {
        let ageing = [
            ("shadowLastChange", "19700"),
            ("shadowMax", "20"),
            ("shadowInactive", "5"),
        ];
        let validity = Validity::of(&Entry::of(&ageing), None);
        assert_eq!(validity.password_expires, Some(19720 * DAY));
        assert_eq!(validity.bar(NOW), None);
        assert_eq!(validity.bar(19725 * DAY), Some(Bar::Expired));
    }
}
