//! Accounts that the directory has locked out, disabled, expired or deleted.

use crate::*;
use sandbox::slapd::Slapd;

const LOCKOUT: &str = "pwdLockout: TRUE\npwdMaxFailure: 3\npwdLockoutDuration: 3600";

type Revocation = fn(&Slapd) -> Result<()>;

/// Each way to take the officer's account away, and a word of what they are then told.
const REVOCATIONS: [(Revocation, &str); 4] = [
    (disable, "disabled"),
    (|slapd| slapd.delete(ENTRY), "no longer"),
    (|slapd| slapd.set(ENTRY, "shadowExpire", &["1"]), "expired"),
    (
        |slapd| slapd.set(ENTRY, "pwdEndTime", &[&ago(DAY)]),
        "expired",
    ),
];

fn disable(slapd: &Slapd) -> Result<()> {
    slapd.set(ENTRY, "pwdAccountLockedTime", &["000001010000Z"])
}

fn device() -> Result<Sandbox> {
    Sandbox::with_directory("", &policy(LOCKOUT))
}

#[test]
fn a_disabled_user_is_locked_by_the_periodic_round() -> Result<()> {
    let sandbox = device()?;
    let session = sandbox.log_in(OFFICER)?.session;
    await_cached(&sandbox, UID, true)?;
    disable(&sandbox.slapd)?;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::Revoked));
    await_cached(&sandbox, UID, false)
}

#[test]
fn a_revoked_account_is_refused_by_key_and_by_cron() -> Result<()> {
    for (revoke, words) in REVOCATIONS {
        let sandbox = device()?;
        assert_eq!(key_login(&sandbox, OFFICER)?.code, Code::Success);
        // A session keeps a deleted user's name known.
        sandbox.logind.open(OFFICER, UID, true)?;
        sandbox.await_user(OFFICER, |_| true)?;
        revoke(&sandbox.slapd)?;
        assert_told(&key_login(&sandbox, OFFICER)?, Code::PermDenied, words);
        assert_told(
            &sandbox.pam("cron", OFFICER)?.account()?,
            Code::PermDenied,
            words,
        );
        assert_told(&officer_login(&sandbox)?, Code::PermDenied, words);
    }
    Ok(())
}

#[test]
fn a_revoked_users_session_is_locked_and_stays_so_offline() -> Result<()> {
    for (revoke, words) in REVOCATIONS {
        let mut sandbox = device()?;
        let session = sandbox.log_in(OFFICER)?.session;
        await_cached(&sandbox, UID, true)?;
        revoke(&sandbox.slapd)?;
        sandbox.riskctl(&["reload"])?;
        assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::Revoked));
        await_cached(&sandbox, UID, false)?;
        sandbox.slapd.stop();
        assert_told(&officer_login(&sandbox)?, Code::PermDenied, words);
        eventually("a locked drop-in", || {
            Ok(sandbox
                .drop_in("20001.user")
                .filter(|record| record["locked"] == true))
        })?;
    }
    Ok(())
}

#[test]
fn a_revoked_user_who_is_not_logged_in_loses_the_cached_password() -> Result<()> {
    for (revoke, _) in REVOCATIONS {
        let mut sandbox = device()?;
        cache_password(&sandbox)?;
        revoke(&sandbox.slapd)?;
        sandbox.riskctl(&["reload"])?;
        await_cached(&sandbox, UID, false)?;
        sandbox.slapd.stop();
        assert_ne!(right_password(&sandbox, OFFICER)?, Code::Success);
    }
    Ok(())
}

#[test]
fn coming_back_online_brings_a_revocation_and_lifting_it_lets_the_user_unlock() -> Result<()> {
    let mut sandbox = device()?;
    let session = sandbox.log_in(OFFICER)?.session;
    disable(&sandbox.slapd)?;
    sandbox.slapd.stop();
    sandbox.riskctl(&["reload"])?;
    await_directory(&sandbox, "offline: ldaps")?;
    sandbox.slapd.restart()?;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::Revoked));
    sandbox.slapd.set(ENTRY, "pwdAccountLockedTime", &[])?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    sandbox.await_lock(&session, false)
}

#[test]
fn a_lockout_refuses_logins_for_its_duration_and_locks_no_session() -> Result<()> {
    let sandbox = device()?;
    let session = sandbox.log_in(OFFICER)?.session;
    await_cached(&sandbox, UID, true)?;
    for _ in 0..3 {
        assert_eq!(
            try_password(&sandbox, OFFICER, "wrong")?.code,
            Code::AuthErr
        );
    }
    assert_told(
        &officer_login(&sandbox)?,
        Code::PermDenied,
        "too many wrong",
    );
    assert_told(
        &key_login(&sandbox, OFFICER)?,
        Code::PermDenied,
        "too many wrong",
    );
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert!(!sandbox.logind.is_locked(&session)? && verifier(&sandbox, UID)?.is_some());

    // The server leaves the mark until the next bind, which a key login never makes.
    sandbox
        .slapd
        .set(ENTRY, "pwdAccountLockedTime", &[&ago(2 * HOUR)])?;
    assert_eq!(key_login(&sandbox, OFFICER)?.code, Code::Success);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_start_date_ahead_of_the_clock_refuses_logins_but_revokes_nothing() -> Result<()> {
    let sandbox = device()?;
    sandbox.log_in(OFFICER)?;
    await_cached(&sandbox, UID, true)?;
    sandbox.slapd.set(ENTRY, "pwdStartTime", &[&ago(-DAY)])?;
    assert_told(
        &key_login(&sandbox, OFFICER)?,
        Code::PermDenied,
        "not valid yet",
    );
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert!(verifier(&sandbox, UID)?.is_some());
    Ok(())
}

#[test]
fn a_lockout_does_not_keep_an_officer_from_ending_a_challenge() -> Result<()> {
    let sandbox = device()?;
    sandbox.log_in(OFFICER)?;
    await_cached(&sandbox, UID, true)?;
    sandbox
        .slapd
        .set(ENTRY, "pwdAccountLockedTime", &[&ago(0)])?;
    sandbox.riskctl(&["lock", OFFICER])?;
    assert_told(
        &sandbox.unlock(OFFICER, "wrong")?,
        Code::AuthErr,
        "4 tries left",
    );
    assert_eq!(
        sandbox.unlock(OFFICER, &password_of(OFFICER))?.code,
        Code::Success
    );
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::PermDenied);
    Ok(())
}
