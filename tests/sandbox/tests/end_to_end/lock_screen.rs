//! What riskd does for the lock screen, short of a console.

use crate::*;
use protocol::lock::Stroke;
use protocol::socket::{Attempt, LOCK_SERVICE, Request, Verdict};
use std::time::Duration;

/// Speaks as the warden does after its PAM transaction.
fn finish_unlock(sandbox: &Sandbox, password: &str) -> Result<Verdict> {
    finish_unlock_in(sandbox, password, Vec::new())
}

pub fn finish_unlock_in(sandbox: &Sandbox, password: &str, rhythm: Vec<Stroke>) -> Result<Verdict> {
    let (attempt, password) = (attempt(), password.into());
    ask(
        sandbox,
        &Request::Unlock {
            attempt,
            password,
            rhythm,
        },
    )
}

fn attempt() -> Attempt {
    let invoker = nix::unistd::getuid().as_raw();
    Attempt {
        user: OFFICER.into(),
        service: LOCK_SERVICE.into(),
        invoker,
        ..Attempt::default()
    }
}

fn ask(sandbox: &Sandbox, request: &Request) -> Result<Verdict> {
    let socket = sandbox.path("run/riskauth/socket");
    Ok(protocol::ask(&socket, request, Duration::from_secs(30))?.verdict)
}

fn challenged() -> Result<Sandbox> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["lock", OFFICER])?;
    Ok(sandbox)
}

#[test]
fn the_lock_opens_only_once_its_whole_transaction_has_passed() -> Result<()> {
    let sandbox = challenged()?;
    let mut pam = sandbox.pam(LOCK_SERVICE, OFFICER)?;
    assert_eq!(
        pam.authenticate(&[&password_of(OFFICER)])?.code,
        Code::Success
    );
    assert_eq!(pam.account()?.code, Code::Success);
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::Medium);
    assert_eq!(finish_unlock(&sandbox, "")?, Verdict::Allow);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    Ok(())
}

#[test]
fn the_wardens_word_alone_opens_nothing() -> Result<()> {
    let sandbox = challenged()?;
    assert_eq!(finish_unlock(&sandbox, "wrong")?, Verdict::WrongPassword);
    assert_eq!(sandbox.user(OFFICER)?.tries_left, Some(4));
    assert_eq!(
        finish_unlock(&sandbox, &password_of(OFFICER))?,
        Verdict::Allow
    );

    // One password opens one lock.
    sandbox.riskctl(&["lock", OFFICER])?;
    assert_eq!(finish_unlock(&sandbox, "")?, Verdict::WrongPassword);
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::Medium);
    Ok(())
}

#[test]
fn a_wrong_password_ends_no_shift_and_counts() -> Result<()> {
    let sandbox = challenged()?;
    let request = Request::EndShift {
        attempt: attempt(),
        password: "wrong".into(),
    };
    assert_eq!(ask(&sandbox, &request)?, Verdict::WrongPassword);
    assert_eq!(sandbox.user(OFFICER)?.tries_left, Some(4));
    Ok(())
}

#[test]
fn loginds_lock_is_a_challenge_and_the_session_stays_marked() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    let await_mark = |mark| {
        eventually("LockedHint", || {
            Ok((sandbox.logind.is_marked_locked(&session)? == mark).then_some(()))
        })
    };
    sandbox.await_user(OFFICER, |user| user.watch.is_some())?;
    sandbox.logind.lock(&session)?;
    await_mark(true)?;
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::Medium, Some(Reason::Requested))
    );
    sandbox.unlock(OFFICER, &password_of(OFFICER))?;
    await_mark(false)?;
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    Ok(())
}

#[test]
fn the_overall_limit_locks_the_device_but_not_sudo_over_the_network() -> Result<()> {
    let sandbox = Sandbox::new("lock.overall = '1s'")?;
    let session = sandbox.log_in(OFFICER)?.session;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::TimeLimit));
    assert_eq!(
        sandbox.pam("sudo", OFFICER)?.account()?.code,
        Code::PermDenied
    );
    let mut remote = sandbox.pam("sudo", OFFICER)?.from_host("192.0.2.7")?;
    assert_eq!(remote.account()?.code, Code::Success);
    Ok(())
}

#[test]
fn a_user_is_told_what_is_measured_once() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    assert_mentions(
        &sandbox.log_in(OFFICER)?.messages.concat(),
        &["measures how you move"],
    );
    sandbox.stop_riskd()?;
    sandbox.start_riskd()?;
    assert_eq!(sandbox.log_in(OFFICER)?.messages, [""; 0]);
    Ok(())
}
