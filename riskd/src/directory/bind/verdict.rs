//! What a server's reply to a bind means.

use crate::directory::{Bar, Fault};
use ldap3::asn1::{StructureTag, parse_tag};
use ldap3::controls::RawControl;
use ldap3::{LdapError, LdapResult};

/// draft-behera-ldap-password-policy.
const POLICY_OID: &str = "1.3.6.1.4.1.42.2.27.8.5.1";
const MAX_CONTROL_LEN: usize = 64;

/// The directory's verdict on a password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bind {
    /// The bind succeeded.
    Right(Option<Notice>),
    /// The password is wrong.
    Wrong,
    /// The bind failed, but the server would take a change of this password.
    ChangeFirst,
    /// The account may not be used.
    Barred(Bar),
}

/// Something to know about a password that worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notice {
    /// It expires in this many seconds.
    ExpiresIn(u32),
    /// It has expired, and works this many more times.
    GraceLogins(u32),
    /// It must be changed now.
    MustChange,
}

#[derive(Debug, Default, PartialEq)]
struct Policy {
    warning: Option<Notice>,
    error: Option<u32>,
}

pub fn policy_request() -> RawControl {
    RawControl {
        ctype: POLICY_OID.into(),
        crit: false,
        val: None,
    }
}

impl Bind {
    /// A reply that judges neither the password nor the account is a fault.
    pub fn of(result: LdapResult) -> Result<Self, Fault> {
        let policy = Policy::of(&result);
        // Active Directory: "... AcceptSecurityContext error, data 52e, v1db1".
        let data = result
            .text
            .split_once(", data ")
            .and_then(|(_, rest)| rest.split(',').next());
        Ok(match (result.rc, policy.error, data) {
            (0, None, _) => Self::Right(policy.warning),
            (0, Some(0 | 2), _) => Self::Right(Some(Notice::MustChange)),
            (0 | 49, Some(1), _) | (49, _, Some("775")) | (19, ..) => Self::Barred(Bar::LockedOut),
            (49, Some(0), _) => Self::Barred(Bar::PasswordExpired),
            (49, _, Some("532" | "773")) => Self::ChangeFirst,
            (49, _, Some("533")) => Self::Barred(Bar::Disabled),
            (49, _, Some("701")) => Self::Barred(Bar::Expired),
            // OpenLDAP says this of itself, to everyone, when it has been taken out of service.
            (53, ..) if result.text == "operation restricted" => {
                return Err(LdapError::from(result).into());
            }
            (49, _, Some("530" | "531")) | (0 | 50 | 53, ..) => Self::Barred(Bar::Restricted),
            (32 | 48 | 49, ..) => Self::Wrong,
            _ => return Err(LdapError::from(result).into()),
        })
    }
}

/// Why the server refused a new password.
pub fn refusal(result: LdapResult) -> Result<String, Fault> {
    Ok(match (Policy::of(&result).error, result.rc) {
        (Some(3), _) | (_, 50) => "users may not change their own".into(),
        (Some(5), _) => "it is too simple".into(),
        (Some(6), _) => "it is too short".into(),
        (Some(7), _) => "the current one is too new to be changed".into(),
        (Some(8), _) => "it has been used before".into(),
        (Some(9), _) => "it is too long".into(),
        (_, 19) => "it is too short or simple, has been used before, or comes too soon".into(),
        (_, 49 | 53) => result.text.escape_debug().take(200).collect(),
        _ => return Err(LdapError::from(result).into()),
    })
}

impl Policy {
    fn of(result: &LdapResult) -> Self {
        let control = result
            .ctrls
            .iter()
            .find(|control| control.1.ctype == POLICY_OID);
        control
            .and_then(|control| Self::parse(control.1.val.as_ref()?))
            .unwrap_or_default()
    }

    /// `SEQUENCE { warning [0] CHOICE { expiry [0], grace [1] } OPTIONAL, error [1] OPTIONAL }`
    fn parse(bytes: &[u8]) -> Option<Self> {
        let (_, sequence) = parse_tag(bytes.get(..MAX_CONTROL_LEN).unwrap_or(bytes)).ok()?;
        let mut policy = Self::default();
        for field in sequence.expect_constructed()? {
            if field.id == 0 {
                let choice = field.expect_constructed()?.pop()?;
                let notice = if choice.id == 0 {
                    Notice::ExpiresIn
                } else {
                    Notice::GraceLogins
                };
                policy.warning = Some(notice(number(choice)?));
            } else {
                policy.error = Some(number(field)?);
            }
        }
        Some(policy)
    }
}

fn number(tag: StructureTag) -> Option<u32> {
    let bytes = tag.expect_primitive()?;
    bytes.iter().try_fold(0u32, |sum, &byte| {
        Some(sum.checked_mul(256)? | u32::from(byte))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use ldap3::controls::Control;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn reply(rc: u32, text: &str, control: &[u8]) -> Option<Bind> {
        let control = RawControl {
            val: Some(control.into()),
            ..policy_request()
        };
        let (matched, text, ctrls) = (String::new(), text.into(), vec![Control(None, control)]);
        Bind::of(LdapResult {
            rc,
            matched,
            text,
            refs: Vec::new(),
            ctrls,
        })
        .ok()
    }

    #[test]
    fn the_policy_control_is_read() {
        let right = |notice| Some(Bind::Right(Some(notice)));
        assert_eq!(reply(0, "", b"\x30\x00"), Some(Bind::Right(None)));
        assert_eq!(
            reply(0, "", b"\x30\x06\xa0\x04\x80\x02\x0e\x10"),
            right(Notice::ExpiresIn(3600))
        );
        assert_eq!(
            reply(0, "", b"\x30\x05\xa0\x03\x81\x01\x02"),
            right(Notice::GraceLogins(2))
        );
        assert_eq!(
            reply(0, "", b"\x30\x03\x81\x01\x02"),
            right(Notice::MustChange)
        );
        assert_eq!(
            reply(49, "", b"\x30\x03\x81\x01\x00"),
            Some(Bind::Barred(Bar::PasswordExpired))
        );
        assert_eq!(
            reply(49, "", b"\x30\x03\x81\x01\x01"),
            Some(Bind::Barred(Bar::LockedOut))
        );
    }

    #[test]
    fn a_control_that_is_or_claims_to_be_too_long_is_ignored() {
        let padded = |length: usize| {
            let zeros = vec![0; length - 5];
            let head = [0x30, length as u8 - 2, 0x81, length as u8 - 4];
            reply(0, "", &[&head[..], &zeros, &[2]].concat()).unwrap()
        };
        assert_eq!(
            padded(MAX_CONTROL_LEN),
            Bind::Right(Some(Notice::MustChange))
        );
        assert_eq!(padded(MAX_CONTROL_LEN + 1), Bind::Right(None));
        let boast = b"\x30\x88\x7f\xff\xff\xff\xff\xff\xff\xff";
        assert_eq!(reply(0, "", boast), Some(Bind::Right(None)));
    }

    #[test]
    fn active_directorys_codes_are_read() {
        for (code, expected) in [
            ("52e", Bind::Wrong),
            ("525", Bind::Wrong),
            ("530", Bind::Barred(Bar::Restricted)),
            ("532", Bind::ChangeFirst),
            ("533", Bind::Barred(Bar::Disabled)),
            ("701", Bind::Barred(Bar::Expired)),
            ("773", Bind::ChangeFirst),
            ("775", Bind::Barred(Bar::LockedOut)),
        ] {
            let text =
                format!("80090308: LdapErr: DSID-0C0903A9, comment: error, data {code}, v1db1");
            assert_eq!(reply(49, &text, b""), Some(expected));
        }
    }

    #[test]
    fn a_busy_server_or_a_referral_does_not_make_a_password_wrong() {
        for rc in [1, 10, 51, 52, 80] {
            assert_eq!(reply(rc, "", b""), None);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn no_control_turns_a_failed_bind_into_success(
            rc in 1..90u32,
            body in prop::collection::vec(prop::sample::select(&b"\x00\x01\x02\x03\x30\x80\x81\x88\xa0\xff"[..]), 0..80),
        ) {
            let control = [&[0x30, body.len() as u8], &body[..]].concat();
            prop_assert!(!matches!(reply(rc, "", &control), Some(Bind::Right(_))));
        }
    }
}
