//! `riskctl doctor`.

use crate::configuration::assert_fails;
use crate::*;
use std::fs;

fn write(sandbox: &Sandbox, file: &str, text: &str) -> Result<()> {
    let path = sandbox.path(file);
    fs::create_dir_all(path.parent().unwrap())?;
    Ok(fs::write(path, text)?)
}

/// A device in which doctor finds no fault.
fn healthy(directory: &Options) -> Result<Sandbox> {
    let sandbox = Sandbox::with_directory("", directory)?;
    for stack in ["auth", "account", "password", "session"] {
        let lines = format!("{stack} sufficient pam_riskauth.so\n{stack} required pam_unix.so\n");
        write(&sandbox, &format!("etc/pam.d/common-{stack}"), &lines)?;
    }
    write(
        &sandbox,
        "etc/nsswitch.conf",
        "passwd: files systemd\ngroup: files systemd\nshadow: files systemd\n",
    )?;
    assert_mentions(&sandbox.riskctl(&["doctor"])?, &["No faults."]);
    Ok(sandbox)
}

/// Doctor must fail, and have this fix on the line after this cause.
fn assert_fault(sandbox: &Sandbox, user: &str, cause: &str, fix: &str) {
    let report = sandbox.riskctl(&["doctor", user]).unwrap_err().to_string();
    let mut lines = report
        .lines()
        .skip_while(|line| !(line.starts_with("FAULT") && line.contains(cause)));
    assert!(
        lines.nth(1).is_some_and(|line| line.contains(fix)),
        "wanted {cause:?} and {fix:?}:\n{report}"
    );
}

#[test]
fn doctor_says_until_when_a_user_can_sign_in_offline() -> Result<()> {
    let mut sandbox = healthy(&Options::default())?;
    assert_mentions(
        &sandbox.riskctl(&["doctor", "local1"])?,
        &["can always sign in offline"],
    );
    assert_mentions(
        &sandbox.riskctl(&["doctor", OFFICER])?,
        &["uid 20001", "cannot sign in offline"],
    );
    cache_password(&sandbox)?;
    sandbox.slapd.stop();
    let report = sandbox
        .riskctl(&["doctor", OFFICER])
        .unwrap_err()
        .to_string();
    let (_, until) = report.split_once("can sign in offline until ").unwrap();
    let until = jiff::civil::DateTime::strptime("%F %R", &until[..16])?;
    let left = jiff::ZonedDateTime::now()
        .datetime()
        .duration_until(until)
        .as_secs();
    assert!((left - 7 * DAY).abs() < DAY, "{report}");
    Ok(())
}

#[test]
fn doctor_names_a_wrong_authority_that_the_cache_would_hide() -> Result<()> {
    let sandbox = healthy(&Options::default())?;
    cache_password(&sandbox)?;
    slapd::certify(&sandbox.path("etc/riskauth"), "127.0.0.1")?;
    sandbox.riskctl(&["reload"])?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_fault(&sandbox, OFFICER, "CA that is not trusted", "--ca-file");
    Ok(())
}

#[test]
fn doctor_names_a_wrong_host_name() -> Result<()> {
    let mut sandbox = healthy(&Options::default())?;
    slapd::certify(&sandbox.path("slapd"), "other.example.org")?;
    fs::copy(sandbox.slapd.ca_file(), sandbox.path("etc/riskauth/ca.pem"))?;
    sandbox.slapd.restart()?;
    assert_fault(&sandbox, OFFICER, "other.example.org", "Use a host name");
    Ok(())
}

#[test]
fn a_stale_clock_is_named_and_the_cache_serves_meanwhile() -> Result<()> {
    let mut sandbox = healthy(&Options::default())?;
    cache_password(&sandbox)?;
    sandbox.slapd.postdate_certificate()?;
    fs::copy(sandbox.slapd.ca_file(), sandbox.path("etc/riskauth/ca.pem"))?;
    assert_fault(
        &sandbox,
        OFFICER,
        "not valid yet by this device's clock",
        "timedatectl",
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn doctor_names_a_wrong_base() -> Result<()> {
    let sandbox = healthy(&Options::default())?;
    sandbox.edit_configuration(|text| text.replace(BASE, &format!("cn=officers,{BASE}")))?;
    assert_fault(
        &sandbox,
        OFFICER,
        "no Unix user can be seen",
        "Correct `base`",
    );
    sandbox.edit_configuration(|text| text.replace("cn=officers", "ou=missing"))?;
    assert_fault(&sandbox, OFFICER, "base does not exist", "Correct `base`");
    Ok(())
}

#[test]
fn doctor_names_what_is_wrong_with_an_entry() -> Result<()> {
    let plain = format!("dn: uid=plain,{BASE}\nobjectClass: account\nuid: plain\n\n");
    let sandbox = healthy(&Options {
        database: format!("access to dn=uid=officer2,{BASE} attrs=uidNumber by * none"),
        ..holding(&[plain, account("system", 999)])
    })?;
    sandbox.slapd.set(ENTRY, "shadowExpire", &["1"])?;
    for (user, cause, fix) in [
        ("plain", "is no posixAccount", "Add the missing attributes"),
        (
            "officer2",
            "no usable uidNumber",
            "let the search account read",
        ),
        ("system", "uid 999 is a system id", "another uidNumber"),
        ("nobody1", "there is no user", "Check the name"),
        (OFFICER, "has expired", "state in the directory"),
    ] {
        assert_fault(&sandbox, user, cause, fix);
    }
    Ok(())
}

#[test]
fn doctor_names_what_is_wrong_with_the_system() -> Result<()> {
    let sandbox = healthy(&Options::default())?;
    let i2c_bus = format!("i2c_bus = {:?}\n#recording = ", sandbox.path("dev/i2c-1"));
    sandbox.edit_configuration(|text| text.replace("recording = ", &i2c_bus))?;
    for (file, text, cause, fix) in [
        (
            "etc/pam.d/common-auth",
            "auth required pam_unix.so\nauth required pam_riskauth.so",
            "pam_unix.so above",
            "Move",
        ),
        (
            "etc/pam.d/common-account",
            "#account required pam_riskauth.so",
            "PAM stack is not updated",
            "pam-auth-update",
        ),
        (
            "etc/nsswitch.conf",
            "passwd: files",
            "lacks `systemd`",
            "Add `systemd`",
        ),
        (
            "boot/firmware/config.txt",
            "#dtparam=i2c_arm=on",
            "I2C is off",
            "raspi-config",
        ),
        (
            "etc/lightdm/lightdm.conf",
            "autologin-user=local1",
            "autologin is on",
            "riskctl setup",
        ),
        (
            "etc/sudoers.d/nopasswd",
            "local1 ALL=(ALL) NOPASSWD: ALL",
            "passwordless sudo",
            "a password",
        ),
    ] {
        write(&sandbox, file, text)?;
        assert_fault(&sandbox, OFFICER, cause, fix);
    }
    Ok(())
}

/// The JSON that a command prints, whether or not it fails.
fn json_of(sandbox: &Sandbox, command: &str) -> Result<Value> {
    let said = sandbox.riskctl(&[command, "--json"]);
    let said = said.unwrap_or_else(|error| error.to_string());
    Ok(serde_json::from_str(said.lines().next().unwrap())?)
}

#[test]
fn scripts_get_the_health_as_json_and_as_an_exit_code() -> Result<()> {
    let assert_health = |sandbox: &Sandbox, health: &str, code| {
        for command in ["doctor", "status"] {
            assert_eq!(json_of(sandbox, command).unwrap()["health"], health);
            match code {
                0 => drop(sandbox.riskctl(&[command, "--check"]).unwrap()),
                _ => assert_fails(sandbox, &[command, "--check"], code, ""),
            }
        }
        assert_eq!(sandbox.riskctl(&["status"]).is_ok(), code != 4);
        if code != 0 {
            assert_fails(sandbox, &["doctor"], 1, "FAULT");
        }
    };
    let mut sandbox = healthy(&Options::default())?;
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["lock", OFFICER])?;
    assert_health(&sandbox, "healthy", 0);

    write(&sandbox, "etc/lightdm/lightdm.conf", "autologin-user=pi")?;
    assert_health(&sandbox, "faulty", 1);
    let report = json_of(&sandbox, "doctor")?;
    let mut findings = report["findings"].as_array().unwrap().iter();
    let fault = findings.find(|found| found["result"] == "fault").unwrap();
    assert_mentions(fault["message"].as_str().unwrap(), &["autologin"]);
    assert_mentions(fault["fix"].as_str().unwrap(), &["riskctl setup"]);
    assert_eq!(report["faults"], 1);

    fs::remove_file(sandbox.path("etc/riskauth/enabled"))?;
    sandbox.riskctl(&["reload"])?;
    assert_health(&sandbox, "off", 3);
    sandbox.stop_riskd()?;
    assert_health(&sandbox, "unreachable", 4);
    assert_fails(&sandbox, &["status"], 4, "riskd is not running");
    Ok(())
}
