//! A directory's reply to a bind or a change of password: a byte for the result code, one for the
//! length of the password policy control, the control, and the diagnostic text.

use crate::Seeds;
use anyhow::{Context, Result};
use ldap3::LdapResult;
use ldap3::controls::{Control, RawControl};
use riskd::directory::{Bind, Change};

/// Takes the reply as each of the two. Nothing in it may turn a failure into a success.
pub fn run(input: &[u8]) -> Result<()> {
    let (&[code, length], rest) = input.split_first_chunk().context("too short")?;
    let (control, text) = rest.split_at(rest.len().min(length.into()));
    let control = RawControl {
        ctype: "1.3.6.1.4.1.42.2.27.8.5.1".into(),
        crit: false,
        val: Some(control.into()),
    };
    let reply = LdapResult {
        rc: code.into(),
        matched: String::new(),
        text: String::from_utf8_lossy(text).into(),
        refs: Vec::new(),
        ctrls: vec![Control(None, control)],
    };
    match Change::of(reply.clone()) {
        Ok(Change::Refused(reason)) => assert!(!reason.contains(char::is_control)),
        change => assert_eq!(change.is_ok(), code == 0),
    }
    let bind = Bind::of(reply)?;
    assert!(code == 0 || !matches!(bind, Bind::Right(_)));
    Ok(())
}

/// Each field of the control, and Active Directory's text.
pub fn seeds() -> Seeds {
    let replies: [(u8, &[u8], &str); 5] = [
        (0, b"\x30\x06\xa0\x04\x80\x02\x0e\x10", ""),
        (0, b"\x30\x08\xa0\x03\x81\x01\x02\x81\x01\x02", ""),
        (19, b"\x30\x81\x03\x81\x01\x06", "Password is too short"),
        (49, b"\x30\x03\x81\x01\x01", "operation restricted"),
        (49, b"", "AcceptSecurityContext error, data 532, v1db1"),
    ];
    let seed = |(code, control, text): (u8, &[u8], &str)| {
        [&[code, control.len() as u8], control, text.as_bytes()].concat()
    };
    Ok(replies.map(seed).into())
}
