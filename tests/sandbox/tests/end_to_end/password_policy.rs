//! Passwords that age, expire and are changed.

use crate::*;

const NEW: &str = "a-new-secret";

/// A device whose officer's password is this old. It lasts 30 days.
fn aged(days: i64, more: &str) -> Result<Sandbox> {
    let sandbox =
        Sandbox::with_directory("", &policy(&format!("pwdMaxAge: {}\n{more}", 30 * DAY)))?;
    sandbox
        .slapd
        .set(ENTRY, "pwdChangedTime", &[&ago(days * DAY - HOUR)])?;
    Ok(sandbox)
}

fn passwd(sandbox: &Sandbox, answers: &[&str]) -> Result<Outcome> {
    sandbox.pam("passwd", OFFICER)?.change_password(answers)
}

/// Logs in as `login` does when the account stage demands a new password.
fn assert_change_is_forced(sandbox: &Sandbox, words: &str) -> Result<()> {
    let (mut pam, old) = (sandbox.pam("login", OFFICER)?, password_of(OFFICER));
    assert_told(&pam.authenticate(&[&old])?, Code::Success, words);
    assert_eq!(pam.account()?.code, Code::NewAuthtokReqd);
    let change = pam.change_password(&[&old, NEW, NEW])?;
    assert_eq!(change.code, Code::Success, "{change:?}");
    assert_eq!(pam.account()?.code, Code::Success);
    let next = try_password(sandbox, OFFICER, NEW)?;
    assert_eq!((next.code, next.messages), (Code::Success, vec![]));
    assert_eq!(right_password(sandbox, OFFICER)?, Code::AuthErr);
    Ok(())
}

#[test]
fn expiry_is_announced_as_the_policy_says() -> Result<()> {
    let sandbox = aged(27, &format!("pwdExpireWarning: {}", 5 * DAY))?;
    assert_told(
        &officer_login(&sandbox)?,
        Code::Success,
        "expires in 3 days",
    );
    sandbox.slapd.set(ENTRY, "pwdChangedTime", &[&ago(DAY)])?;
    assert!(officer_login(&sandbox)?.messages.is_empty());
    Ok(())
}

#[test]
fn grace_logins_are_counted_down_and_the_last_forces_a_change() -> Result<()> {
    let sandbox = aged(40, "pwdGraceAuthNLimit: 3")?;
    for left in ["2 grace logins left", "1 grace login left"] {
        assert_told(&officer_login(&sandbox)?, Code::Success, left);
    }
    assert_change_is_forced(&sandbox, "last grace login")
}

#[test]
fn unlocking_and_sudo_spend_no_grace_login() -> Result<()> {
    let sandbox = aged(40, "pwdGraceAuthNLimit: 3")?;
    sandbox.log_in(OFFICER)?;
    for service in ["swaylock", "sudo"].repeat(2) {
        let outcome = sandbox
            .pam(service, OFFICER)?
            .authenticate(&[&password_of(OFFICER)])?;
        assert_told(&outcome, Code::Success, "2 grace logins left");
    }
    assert_eq!(sandbox.unlock(OFFICER, "wrong")?.code, Code::AuthErr);
    assert_eq!(sandbox.slapd.values(ENTRY, "pwdGraceUseTime")?.len(), 1);
    Ok(())
}

#[test]
fn an_expired_password_fails_without_an_account_stage_and_then_offline_too() -> Result<()> {
    let mut sandbox = aged(40, "pwdGraceAuthNLimit: 1")?;
    cache_password(&sandbox)?;
    assert_told(
        &sandbox.unlock(OFFICER, &password_of(OFFICER))?,
        Code::PermDenied,
        "has expired",
    );
    sandbox.slapd.stop();
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthinfoUnavail);
    Ok(())
}

#[test]
fn a_reset_password_must_be_changed_at_the_account_stage() -> Result<()> {
    let sandbox = aged(1, "pwdMustChange: TRUE")?;
    sandbox.slapd.set(ENTRY, "pwdReset", &["TRUE"])?;
    assert_change_is_forced(&sandbox, "must be changed")
}

#[test]
fn shadow_ageing_warns_and_then_forces_a_change() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let changed = |days_ago: i64| {
        let day = jiff::Timestamp::now().as_second() / DAY - days_ago;
        sandbox
            .slapd
            .set(ENTRY, "shadowLastChange", &[&day.to_string()])
    };
    sandbox.slapd.set(ENTRY, "shadowMax", &["30"])?;
    changed(26)?;
    assert_told(&officer_login(&sandbox)?, Code::Success, "expires in");
    changed(40)?;
    assert_change_is_forced(&sandbox, "must be changed")?;
    changed(40)?;
    sandbox.slapd.set(ENTRY, "shadowInactive", &["5"])?;
    assert_told(&key_login(&sandbox, OFFICER)?, Code::PermDenied, "expired");
    Ok(())
}

#[test]
fn passwd_says_why_a_change_is_refused() -> Result<()> {
    let sandbox = aged(1, "pwdCheckQuality: 2\npwdMinLength: 10\npwdInHistory: 3")?;
    let old = &*password_of(OFFICER);
    for (answers, words) in [
        (&["wrong", NEW, NEW][..], "current password is wrong"),
        (&[old, NEW, "a", NEW, "b", NEW, "c"], "do not match"),
        (&[old, "short", "short"], "it is too short."),
        (&[old, old], "not been changed"),
    ] {
        assert_told(&passwd(&sandbox, answers)?, Code::AuthtokErr, words);
        assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    }
    assert_told(
        &passwd(&sandbox, &[old, "short", "short", NEW, NEW])?,
        Code::Success,
        "too short",
    );
    assert_told(
        &passwd(&sandbox, &[NEW, old, old])?,
        Code::AuthtokErr,
        "it has been used before",
    );
    Ok(())
}

#[test]
fn a_new_password_works_offline_where_it_cannot_be_changed() -> Result<()> {
    let mut sandbox = aged(1, "")?;
    cache_password(&sandbox)?;
    assert_eq!(
        passwd(&sandbox, &[&password_of(OFFICER), NEW, NEW])?.code,
        Code::Success
    );
    sandbox.slapd.stop();
    assert_eq!(try_password(&sandbox, OFFICER, NEW)?.code, Code::Success);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthErr);
    let refusal = passwd(&sandbox, &[NEW, "another-secret", "another-secret"])?;
    assert_told(&refusal, Code::AuthtokErr, "only be changed online");
    Ok(())
}
