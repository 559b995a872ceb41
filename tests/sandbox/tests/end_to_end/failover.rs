//! Servers that stop, freeze or half work.

use crate::*;
use sandbox::slapd::Slapd;
use std::fs;

/// A device that prefers its sandbox's server, and the second server.
fn two_servers() -> Result<(Sandbox, Slapd)> {
    let sandbox = Sandbox::installed("", &Options::default())?;
    let second = Slapd::start(
        &sandbox.path("second"),
        &sandbox.path("home"),
        &Options::default(),
    )?;
    let authorities = sandbox.path("authorities.pem");
    fs::write(
        &authorities,
        [
            fs::read(sandbox.slapd.ca_file())?,
            fs::read(second.ca_file())?,
        ]
        .concat(),
    )?;
    let (first, other) = (sandbox.slapd.ldaps_uri(), second.ldaps_uri());
    sandbox.riskctl(&[
        "setup",
        "--yes",
        "--uri",
        &first,
        "--uri",
        &other,
        "--ca-file",
        authorities.to_str().unwrap(),
    ])?;
    Ok((sandbox, second))
}

/// Nobody has logged in yet, so only a server can let the officer in.
fn assert_served_by(sandbox: &Sandbox, server: &Slapd) -> Result<()> {
    assert_eq!(right_password(sandbox, OFFICER)?, Code::Success);
    assert_mentions(&server.log()?, &["BIND dn=\"uid=officer1"]);
    assert_eq!(try_password(sandbox, OFFICER, "wrong")?.code, Code::AuthErr);
    Ok(())
}

fn refuse(slapd: &mut Slapd, operation: &str) -> Result<()> {
    slapd.reconfigure(&Options {
        database: format!("restrict {operation}"),
        ..Options::default()
    })
}

/// Has the server answer the officer's binds with "unavailable", as a proxy without its back end does.
fn lose_back_end(slapd: &mut Slapd) -> Result<()> {
    slapd.reconfigure(&Options {
        global: "moduleload retcode.so".into(),
        database: format!("overlay retcode\nretcode-parent ou=codes,{BASE}\nretcode-indir on"),
        ..Options::default()
    })?;
    slapd.set(
        ENTRY,
        "objectClass",
        &["account", "posixAccount", "extensibleObject"],
    )?;
    slapd.set(ENTRY, "errOp", &["bind"])?;
    slapd.set(ENTRY, "errCode", &["52"])?;
    slapd.set(
        ENTRY,
        "objectClass",
        &["account", "posixAccount", "errAuxObject"],
    )
}

const HALF_WORKING: [fn(&mut Slapd) -> Result<()>; 3] = [
    |slapd| refuse(slapd, "search"),
    |slapd| refuse(slapd, "bind"),
    lose_back_end,
];

#[test]
fn the_second_server_stands_in_for_a_stopped_one() -> Result<()> {
    let (mut sandbox, second) = two_servers()?;
    sandbox.slapd.stop();
    assert_served_by(&sandbox, &second)?;
    await_directory(&sandbox, &format!("online: {}", second.ldaps_uri()))
}

#[test]
fn the_second_server_stands_in_for_a_frozen_one() -> Result<()> {
    let (sandbox, second) = two_servers()?;
    sandbox.slapd.daemon()?.freeze()?;
    assert_served_by(&sandbox, &second)
}

#[test]
fn the_second_server_stands_in_for_a_half_working_one() -> Result<()> {
    for damage in HALF_WORKING {
        let (mut sandbox, second) = two_servers()?;
        damage(&mut sandbox.slapd)?;
        assert_served_by(&sandbox, &second)?;
    }
    Ok(())
}

#[test]
fn a_half_working_server_never_makes_a_right_password_look_wrong() -> Result<()> {
    for damage in HALF_WORKING {
        let mut sandbox = Sandbox::new("")?;
        cache_password(&sandbox)?;
        sandbox.user_record("officer2")?;
        damage(&mut sandbox.slapd)?;
        assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
        assert_ne!(right_password(&sandbox, "officer2")?, Code::AuthErr);
        assert_eq!(
            try_password(&sandbox, OFFICER, "wrong")?.code,
            Code::AuthErr
        );
        assert!(verifier(&sandbox, UID)?.is_some());
    }
    Ok(())
}

#[test]
fn connections_are_reused_and_replaced_when_their_server_restarts() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    cache_password(&sandbox)?;
    sandbox.slapd.restart()?;
    for _ in 0..20 {
        assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    }
    eventually("a bind for each login", || {
        let log = sandbox.slapd.log()?;
        assert!(log.matches("TLS established").count() < 10, "{log}");
        Ok((log
            .matches(&format!("uid=officer2,{BASE}\" method="))
            .count()
            == 20)
            .then_some(()))
    })
}

#[test]
fn the_device_comes_back_online_by_itself_and_shows_each_state() -> Result<()> {
    let mut sandbox = Sandbox::new("[directory]\ntimeout = '1h'")?;
    let uri = sandbox.slapd.ldaps_uri();
    cache_password(&sandbox)?;
    await_directory(&sandbox, &format!("online: {uri}"))?;
    sandbox.slapd.daemon()?.freeze()?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    await_directory(&sandbox, "offline: an answer is overdue")?;
    sandbox.slapd.stop();
    await_directory(&sandbox, &format!("offline: {uri}: Connection refused"))?;
    sandbox.slapd.restart()?;
    await_directory(&sandbox, &format!("online: {uri}"))?;
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    Ok(())
}
