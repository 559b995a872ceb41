//! What the module returns to a real libpam.

use crate::*;
use sandbox::LOCAL_ACCOUNT;

const LOCAL: &str = LOCAL_ACCOUNT.0;

/// The codes of the auth, setcred, account and session hooks, given the right password.
fn codes(sandbox: &Sandbox, user: &str) -> Result<[Code; 4]> {
    let mut pam = sandbox.pam("login", user)?;
    Ok([
        pam.authenticate(&[&password_of(user)])?.code,
        pam.set_credentials()?.code,
        pam.account()?.code,
        pam.open_session()?.code,
    ])
}

#[test]
fn the_right_password_succeeds_after_one_prompt() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let mut pam = sandbox.pam("login", OFFICER)?;
    let outcome = pam.authenticate(&[&password_of(OFFICER)])?;
    assert_eq!((outcome.code, outcome.prompts.len()), (Code::Success, 1));
    assert_eq!(pam.set_credentials()?.code, Code::Success);
    assert_eq!(pam.account()?.code, Code::Success);
    assert_eq!(pam.open_session()?.code, Code::Success);
    Ok(())
}

#[test]
fn a_wrong_password_and_a_colleagues_fail() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    for password in ["wrong", &password_of("officer2"), &"x".repeat(2000)] {
        assert_eq!(sandbox.unlock(OFFICER, password)?.code, Code::AuthErr);
    }
    Ok(())
}

#[test]
fn an_empty_password_fails_though_the_directory_would_take_it() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    assert_eq!(sandbox.unlock(OFFICER, "")?.code, Code::AuthErr);
    assert!(!sandbox.slapd.log()?.contains("BIND dn=\"uid=officer1"));
    Ok(())
}

#[test]
fn a_locker_can_reuse_its_handle() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let mut pam = sandbox.pam("swaylock", OFFICER)?;
    let right = password_of(OFFICER);
    for (password, code) in [
        ("wrong", Code::AuthErr),
        (&right, Code::Success),
        ("wrong", Code::AuthErr),
    ] {
        assert_eq!(pam.authenticate(&[password])?.code, code);
    }
    Ok(())
}

#[test]
fn a_failed_conversation_lets_nobody_in() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let outcome = sandbox.pam("login", OFFICER)?.authenticate(&[])?;
    assert_eq!(outcome.prompts.len(), 1);
    assert!(
        !matches!(outcome.code, Code::Success | Code::Ignore),
        "{outcome:?}"
    );
    Ok(())
}

#[test]
fn an_unknown_user_is_left_to_the_other_modules() -> Result<()> {
    assert_eq!(codes(&Sandbox::new("")?, "nobody1")?, [Code::Ignore; 4]);
    Ok(())
}

#[test]
fn a_local_account_is_left_to_the_other_modules() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    for user in [LOCAL, "root"] {
        assert_eq!(codes(&sandbox, user)?, [Code::Ignore; 4]);
        assert_eq!(sandbox.unlock(user, "wrong")?.code, Code::Ignore);
    }
    Ok(())
}

#[test]
fn before_setup_the_module_stands_aside() -> Result<()> {
    let sandbox = Sandbox::installed("", &slapd::Options::default())?;
    assert!(!sandbox.status()?.enabled);
    for user in [OFFICER, LOCAL] {
        assert_eq!(codes(&sandbox, user)?, [Code::Ignore; 4]);
    }
    Ok(())
}

#[test]
fn with_riskd_stopped_the_module_stands_aside() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    sandbox.stop_riskd()?;
    for user in [OFFICER, LOCAL] {
        assert_eq!(codes(&sandbox, user)?, [Code::Ignore; 4]);
    }
    Ok(())
}

#[test]
fn with_riskd_frozen_the_module_gives_up() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.riskd()?.freeze()?;
    assert_eq!(codes(&sandbox, LOCAL)?, [Code::Ignore; 4]);
    sandbox.riskd()?.thaw()?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_challenge_refuses_sudo_but_not_cron() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    let account = |service| {
        sandbox
            .pam(service, OFFICER)?
            .requested_by(OFFICER)?
            .account()
    };
    assert_eq!(account("sudo")?.code, Code::Success);
    sandbox.riskctl(&["lock"])?;
    let refusal = account("sudo")?;
    assert_eq!(refusal.code, Code::PermDenied);
    assert!(refusal.says(Reason::Requested.explanation()), "{refusal:?}");
    let unasked = sandbox
        .pam("sudo", OFFICER)?
        .authenticate(&[&password_of(OFFICER)])?;
    assert_eq!((unasked.code, unasked.prompts.len()), (Code::Abort, 0));
    assert_eq!(account("cron")?.code, Code::Success);
    Ok(())
}

#[test]
fn a_hold_refuses_directory_and_local_accounts_whatever_the_password() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    for user in [OFFICER, LOCAL] {
        sandbox.log_in(user)?;
        hold(&sandbox, user)?;
        let outcome = sandbox.unlock(user, &password_of(user))?;
        assert_eq!(outcome.code, Code::PermDenied);
        assert!(outcome.says("Access denied"), "{outcome:?}");
        assert_eq!(sandbox.pam("sshd", user)?.account()?.code, Code::PermDenied);
    }
    Ok(())
}

#[test]
fn a_directory_password_is_changed_only_with_the_old_one() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let change = |user, old: &str| {
        anyhow::Ok(
            sandbox
                .pam("passwd", user)?
                .change_password(&[old, "new-secret", "new-secret"])?
                .code,
        )
    };
    assert_eq!(change(LOCAL, &password_of(LOCAL))?, Code::Ignore);
    assert_eq!(change(OFFICER, "wrong")?, Code::AuthtokErr);
    assert_eq!(change(OFFICER, &password_of(OFFICER))?, Code::Success);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::AuthErr);
    assert_eq!(sandbox.unlock(OFFICER, "new-secret")?.code, Code::Success);
    Ok(())
}
