//! Wrong passwords, on the device and from the network.

use crate::*;

fn over_ssh(sandbox: &Sandbox, user: &str, password: &str) -> Result<Code> {
    let mut pam = sandbox.pam("sshd", user)?.from_host("192.0.2.7")?;
    Ok(pam.authenticate(&[password])?.code)
}

#[test]
fn five_wrong_passwords_throttle_one_user_on_one_route() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    for _ in 0..5 {
        assert_eq!(
            try_password(&sandbox, OFFICER, "wrong")?.code,
            Code::AuthErr
        );
        assert_eq!(over_ssh(&sandbox, "officer2", "wrong")?, Code::AuthErr);
    }
    assert_told(&officer_login(&sandbox)?, Code::PermDenied, "Too many");
    assert_eq!(
        over_ssh(&sandbox, "officer2", &password_of("officer2"))?,
        Code::PermDenied
    );
    assert_eq!(
        over_ssh(&sandbox, OFFICER, &password_of(OFFICER))?,
        Code::Success
    );
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    Ok(())
}

#[test]
fn guesses_from_the_network_lock_neither_the_account_nor_the_screen() -> Result<()> {
    let mut sandbox = Sandbox::with_directory("", &policy("pwdLockout: TRUE\npwdMaxFailure: 3"))?;
    let session = sandbox.log_in(OFFICER)?.session;
    await_cached(&sandbox, UID, true)?;
    let guess = |sandbox: &Sandbox, times| {
        for _ in 0..times {
            assert_ne!(over_ssh(sandbox, OFFICER, "wrong")?, Code::Success);
        }
        anyhow::Ok(sandbox.slapd.values(ENTRY, "pwdFailureTime")?.len())
    };
    assert_eq!(guess(&sandbox, 2)?, 2);
    sandbox.kill_riskd();
    sandbox.start_riskd()?;
    assert_eq!(guess(&sandbox, 2)?, 2);
    assert_eq!(
        over_ssh(&sandbox, OFFICER, &password_of(OFFICER))?,
        Code::Success
    );
    assert_eq!(guess(&sandbox, 20)?, 2);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert!(!sandbox.logind.is_locked(&session)?);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn guesses_that_a_slow_directory_answers_late_do_not_lock_the_account() -> Result<()> {
    let sandbox = Sandbox::with_directory(
        "[directory]\ntimeout = '2s'",
        &policy("pwdLockout: TRUE\npwdMaxFailure: 3"),
    )?;
    cache_password(&sandbox)?;
    let binds = || {
        anyhow::Ok(
            sandbox
                .slapd
                .log()?
                .matches(&format!("{ENTRY},{BASE}\" method="))
                .count(),
        )
    };
    for _ in 0..3 {
        // Leaves a connection in the pool, on which the next guess is sent but not answered.
        await_directory(&sandbox, "online")?;
        assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
        sandbox.slapd.daemon()?.freeze()?;
        assert_eq!(over_ssh(&sandbox, OFFICER, "wrong")?, Code::AuthErr);
        sandbox.slapd.daemon()?.thaw()?;
    }
    await_directory(&sandbox, "online")?;
    assert!(binds()? <= 3, "the login, and two guesses");
    assert!(
        sandbox
            .slapd
            .values(ENTRY, "pwdAccountLockedTime")?
            .is_empty()
    );
    Ok(())
}
