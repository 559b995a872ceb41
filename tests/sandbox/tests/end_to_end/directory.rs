//! The link to the directory.

use crate::*;
use std::path::Path;

/// Neither setup nor a configuration written by hand may get a password to this server.
fn assert_distrusted(sandbox: &Sandbox, uri: &str, ca_file: &Path) -> Result<()> {
    let refusal = sandbox.set_up(uri, ca_file).unwrap_err().to_string();
    assert!(refusal.contains("certificate"), "{refusal}");
    assert!(!sandbox.status()?.enabled);

    sandbox.riskctl(&["setup", "--yes"])?;
    sandbox.edit_configuration(|text| {
        format!("{text}\n[directory]\nuris = [{uri:?}]\nbase = {BASE:?}\nca_file = {ca_file:?}\n")
    })?;
    sandbox.riskctl(&["reload"])?;
    assert_ne!(right_password(sandbox, OFFICER)?, Code::Success);
    let directory = sandbox.status()?.directory.unwrap();
    assert!(
        !directory.online && directory.detail.contains("certificate"),
        "{directory:?}"
    );
    assert!(!sandbox.slapd.log()?.contains("BIND"));
    Ok(())
}

#[test]
fn a_certificate_from_another_authority_is_refused() -> Result<()> {
    for uri in [slapd::Slapd::ldaps_uri, slapd::Slapd::starttls_uri] {
        let sandbox = Sandbox::installed("", &Options::default())?;
        slapd::certify(&sandbox.path("etc"), "127.0.0.1")?;
        assert_distrusted(&sandbox, &uri(&sandbox.slapd), &sandbox.path("etc/ca.pem"))?;
    }
    Ok(())
}

#[test]
fn a_certificate_for_another_host_is_refused() -> Result<()> {
    let options = Options {
        certified_name: Some("other.example.org".into()),
        ..Options::default()
    };
    for uri in [slapd::Slapd::ldaps_uri, slapd::Slapd::starttls_uri] {
        let sandbox = Sandbox::installed("", &options)?;
        assert_distrusted(&sandbox, &uri(&sandbox.slapd), &sandbox.slapd.ca_file())?;
    }
    Ok(())
}

#[test]
fn a_plain_uri_uses_starttls() -> Result<()> {
    let sandbox = Sandbox::installed("", &Options::default())?;
    sandbox.set_up(&sandbox.slapd.starttls_uri(), &sandbox.slapd.ca_file())?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert!(sandbox.slapd.log()?.contains("STARTTLS"));
    Ok(())
}

#[test]
fn filter_characters_in_a_name_match_nobody() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    for name in [
        "*",
        "officer1*",
        "*1",
        "officer1)(uid=*",
        "x)(|(uid=officer1",
        r"officer\31",
        "(",
        r"\",
    ] {
        let outcome = sandbox.unlock(name, &password_of(OFFICER))?;
        assert_eq!(outcome.code, Code::Ignore, "{name}");
    }
    assert!(!sandbox.slapd.log()?.contains("BIND dn=\"uid="));
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_first_login_needs_the_directory_and_works_when_it_returns() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    // Makes officer1 known to the device, with no password kept.
    assert_eq!(sandbox.pam("cron", OFFICER)?.account()?.code, Code::Success);
    sandbox.slapd.stop();
    let stranger = sandbox.unlock("officer2", &password_of("officer2"))?;
    assert_eq!(stranger.code, Code::Ignore);
    assert!(stranger.says("cannot be reached"), "{stranger:?}");
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthinfoUnavail);
    sandbox.slapd.restart()?;
    eventually("a login", || {
        Ok((right_password(&sandbox, OFFICER)? == Code::Success).then_some(()))
    })
}

#[test]
fn a_frozen_directory_holds_up_no_local_account() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.slapd.daemon()?.freeze()?;
    let local = sandbox::LOCAL_ACCOUNT.0;
    sandbox.log_in(local)?;
    assert_eq!(standing(&sandbox, local)?, (Level::Low, None));
    Ok(())
}

#[test]
fn referrals_are_not_followed() -> Result<()> {
    let elsewhere = std::net::TcpListener::bind("127.0.0.1:0")?;
    let referral = format!(
        "dn: ou=far,{BASE}\nobjectClass: referral\nobjectClass: extensibleObject\nou: far\n\
         ref: ldap://{}/ou=far,{BASE}\n\n",
        elsewhere.local_addr()?
    );
    let sandbox = Sandbox::with_directory("", &holding(&[referral]))?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(sandbox.groups_of(OFFICER)?, ["officers"]);
    let stranger = sandbox.unlock("nobody1", "wrong")?;
    assert_eq!((stranger.code, stranger.messages.len()), (Code::Ignore, 0));
    elsewhere.set_nonblocking(true)?;
    assert!(elsewhere.accept().is_err());
    Ok(())
}

#[test]
fn two_hundred_logins_at_once_all_get_the_right_answer() -> Result<()> {
    let name = |login: u32| format!("recruit{}", login % 50);
    let recruits: Vec<_> = (0..50).map(|n| account(&name(n), 30000 + n)).collect();
    let sandbox = Sandbox::with_directory("", &holding(&recruits))?;
    let (stack, start) = (&sandbox.path("etc/pam.d"), &std::sync::Barrier::new(200));
    std::thread::scope(|scope| {
        for login in 0..200 {
            scope.spawn(move || {
                // A wrong password is a colleague's, which a mixed-up answer would accept.
                let (owner, expected) = match login % 3 {
                    0 => (login + 1, Code::AuthErr),
                    _ => (login, Code::Success),
                };
                let pam = sandbox::Transaction::start(stack, "login", &name(login));
                start.wait();
                let outcome = pam
                    .unwrap()
                    .authenticate(&[&password_of(&name(owner))])
                    .unwrap();
                assert_eq!(outcome.code, expected, "{outcome:?}");
            });
        }
    });
    Ok(())
}
