//! Logins while no server answers.

use crate::*;
use argon2::{Algorithm, Argon2, Params, Version};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

/// A device that has kept the officer's password, and then lost its directory.
fn cut_off(limits: &str) -> Result<Sandbox> {
    let mut sandbox = Sandbox::new(&format!("[directory.offline]\n{limits}"))?;
    cache_password(&sandbox)?;
    sandbox.slapd.stop();
    Ok(sandbox)
}

fn restart_riskd(sandbox: &mut Sandbox) -> Result<()> {
    sandbox.kill_riskd();
    sandbox.start_riskd()
}

fn assert_unlocks(sandbox: &Sandbox, session: &str) -> Result<()> {
    sandbox.await_user(OFFICER, |user| user.watch.is_some())?;
    sandbox.riskctl(&["lock", OFFICER])?;
    sandbox.await_lock(session, true)?;
    assert_eq!(sandbox.unlock(OFFICER, "wrong")?.code, Code::AuthErr);
    assert_eq!(
        sandbox.unlock(OFFICER, &password_of(OFFICER))?.code,
        Code::Success
    );
    sandbox.await_lock(session, false)
}

#[test]
fn a_cached_password_logs_in_and_unlocks_after_a_restart() -> Result<()> {
    let mut sandbox = cut_off("")?;
    restart_riskd(&mut sandbox)?;
    let login = sandbox.log_in(OFFICER)?;
    assert!(
        !login.messages.concat().contains("Offline"),
        "{:?}",
        login.messages
    );
    assert_unlocks(&sandbox, &login.session)
}

#[test]
fn nobody_is_locked_who_could_not_unlock() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    assert_eq!(key_login(&sandbox, OFFICER)?.code, Code::Success);
    let session = sandbox.logind.open(OFFICER, UID, false)?;
    sandbox.slapd.stop();
    assert_told(
        &officer_login(&sandbox)?,
        Code::AuthinfoUnavail,
        "no recent password",
    );
    sandbox.await_user(OFFICER, |user| user.mode == protocol::Mode::Report)?;
    assert_mentions(
        &sandbox.riskctl(&["lock", OFFICER]).unwrap_err().to_string(),
        &["no password"],
    );
    assert!(!sandbox.logind.is_locked(&session)?);
    Ok(())
}

#[test]
fn a_rejected_password_never_falls_back_to_the_cache() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    cache_password(&sandbox)?;
    sandbox
        .slapd
        .set(ENTRY, "userPassword", &["changed-elsewhere"])?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthErr);
    sandbox.slapd.stop();
    restart_riskd(&mut sandbox)?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthinfoUnavail);
    Ok(())
}

#[test]
fn an_old_password_stops_once_the_device_has_seen_the_change() -> Result<()> {
    let mut sandbox = Sandbox::with_directory("", &policy("pwdMaxAge: 86400"))?;
    cache_password(&sandbox)?;
    sandbox
        .slapd
        .set(ENTRY, "userPassword", &["changed-elsewhere"])?;
    assert_eq!(key_login(&sandbox, OFFICER)?.code, Code::Success);
    sandbox.slapd.stop();
    assert_told(
        &officer_login(&sandbox)?,
        Code::AuthinfoUnavail,
        "has changed",
    );
    Ok(())
}

#[test]
fn the_last_day_of_offline_logins_brings_a_warning() -> Result<()> {
    let sandbox = cut_off("max_age = '23h 30m'")?;
    assert_told(&officer_login(&sandbox)?, Code::Success, "stop in 23 hours");
    Ok(())
}

#[test]
fn a_password_ages_while_riskd_is_stopped_and_then_only_unlocks() -> Result<()> {
    let mut sandbox = cut_off("max_age = '1s'")?;
    sandbox.kill_riskd();
    std::thread::sleep(Duration::from_secs(1));
    sandbox.start_riskd()?;
    assert_told(
        &officer_login(&sandbox)?,
        Code::AuthinfoUnavail,
        "too long ago",
    );
    assert_unlocks(&sandbox, &sandbox.logind.open(OFFICER, UID, false)?)
}

#[test]
fn offline_tries_outlive_restarts_until_a_release() -> Result<()> {
    let mut sandbox = cut_off("tries = 3")?;
    for _ in 0..3 {
        assert_eq!(
            try_password(&sandbox, OFFICER, "wrong")?.code,
            Code::AuthErr
        );
        restart_riskd(&mut sandbox)?;
    }
    assert_told(
        &officer_login(&sandbox)?,
        Code::AuthinfoUnavail,
        "too many wrong",
    );
    sandbox.riskctl(&["release", OFFICER])?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn beyond_the_limit_of_users_the_oldest_password_is_erased() -> Result<()> {
    let mut sandbox = Sandbox::new("[directory.offline]\nusers = 1")?;
    cache_password(&sandbox)?;
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    await_cached(&sandbox, UID, false)?;
    sandbox.slapd.stop();
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthinfoUnavail);
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    Ok(())
}

#[test]
fn with_offline_logins_off_a_session_still_unlocks() -> Result<()> {
    let mut sandbox = Sandbox::new("[directory.offline]\nlogin = false")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.slapd.stop();
    assert_unlocks(&sandbox, &session)?;
    sandbox.logind.close(&session)?;
    eventually("the logout", || {
        Ok(sandbox.status()?.users.is_empty().then_some(()))
    })?;
    assert_told(
        &officer_login(&sandbox)?,
        Code::AuthinfoUnavail,
        "turned off",
    );
    Ok(())
}

#[test]
fn the_cache_answers_for_a_slow_directory_whose_late_rejection_challenges() -> Result<()> {
    let sandbox = Sandbox::new("[directory]\ntimeout = '1h'")?;
    cache_password(&sandbox)?;
    sandbox
        .slapd
        .set(ENTRY, "userPassword", &["changed-elsewhere"])?;
    sandbox.slapd.daemon()?.freeze()?;
    let session = sandbox.log_in(OFFICER)?.session;
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    sandbox.slapd.daemon()?.thaw()?;
    assert_eq!(
        lock_reason(&sandbox, &session)?,
        Some(Reason::PasswordRejected)
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthErr);
    assert_eq!(
        sandbox.unlock(OFFICER, "changed-elsewhere")?.code,
        Code::Success
    );
    sandbox.await_lock(&session, false)
}

#[test]
fn a_password_is_kept_as_argon2id_in_private_files() -> Result<()> {
    let sandbox = cut_off("")?;
    let stored = verifier(&sandbox, UID)?.unwrap();
    let bytes = |field: &str| serde_json::from_value::<Vec<u8>>(stored[field].clone());
    let (cost, mut hash) = (Params::new(46 * 1024, 1, 1, None).unwrap(), [0; 64]);
    Argon2::new(Algorithm::Argon2id, Version::V0x13, cost)
        .hash_password_into(password_of(OFFICER).as_bytes(), &bytes("salt")?, &mut hash)
        .unwrap();
    assert_eq!(bytes("hash")?, hash[..32]);
    assert_ne!(bytes("salt")?, [0; 16]);
    let folder = sandbox.path("var/lib/riskauth/directory");
    assert_eq!(folder.metadata()?.mode() & 0o777, 0o700);
    for file in files(&folder)? {
        assert_eq!(file.metadata()?.mode() & 0o777, 0o600, "{file:?}");
    }
    Ok(())
}

#[test]
fn a_configuration_that_is_missing_or_empty_for_a_while_erases_nothing() -> Result<()> {
    let sandbox = cut_off("")?;
    let path = sandbox.path("etc/riskauth/riskauth.toml");
    let text = std::fs::read(&path)?;
    std::fs::remove_file(&path)?;
    let refusal = sandbox.riskctl(&["reload"]).unwrap_err();
    assert_mentions(&refusal.to_string(), &["is missing"]);
    for content in [&b""[..], &text] {
        std::fs::write(&path, content)?;
        sandbox.riskctl(&["reload"])?;
    }
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn root_can_lift_the_limit_on_tries_during_a_challenge() -> Result<()> {
    let sandbox = cut_off("tries = 1")?;
    sandbox.riskctl(&["lock", OFFICER])?;
    assert_eq!(
        try_password(&sandbox, OFFICER, "wrong")?.code,
        Code::AuthErr
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthinfoUnavail);
    sandbox.riskctl(&["release", OFFICER])?;
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::Medium);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}
