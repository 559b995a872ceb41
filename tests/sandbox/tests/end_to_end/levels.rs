//! Challenges and holds, and the ways back.

use crate::*;
use protocol::status::SensorState;
use sandbox::LOCAL_ACCOUNT;
use sandbox::motion::THIEF;

const HELD: (Level, Option<Reason>) = (Level::High, Some(Reason::WrongPasswords));

#[test]
fn only_the_password_on_the_device_ends_a_challenge() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.riskctl(&["lock"])?;
    sandbox.await_lock(&session, true)?;

    let mut remote = sandbox.pam("sshd", OFFICER)?.from_host("192.0.2.7")?;
    assert_eq!(
        remote.authenticate(&[&password_of(OFFICER)])?.code,
        Code::Success
    );
    sandbox.logind.unlock(&session)?;
    sandbox.await_lock(&session, true)?;
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::Medium, Some(Reason::Requested))
    );

    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    sandbox.await_lock(&session, false)
}

#[test]
fn a_local_accounts_password_ends_its_challenge() -> Result<()> {
    let (sandbox, local) = (Sandbox::new("")?, LOCAL_ACCOUNT.0);
    sandbox.log_in(local)?;
    sandbox.riskctl(&["lock"])?;
    sandbox.unlock(local, "wrong")?;
    assert_eq!(sandbox.user(local)?.tries_left, Some(4));
    right_password(&sandbox, local)?;
    assert_eq!(standing(&sandbox, local)?, LOW);
    Ok(())
}

#[test]
fn empty_and_remote_guesses_do_not_count_towards_a_hold() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["lock"])?;
    for _ in 0..6 {
        sandbox.unlock(OFFICER, "")?;
        sandbox
            .pam("sshd", OFFICER)?
            .from_host("192.0.2.7")?
            .authenticate(&["wrong"])?;
    }
    assert_eq!(sandbox.user(OFFICER)?.tries_left, Some(5));
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_challenge_its_count_and_a_hold_survive_kill_9() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.riskctl(&["lock"])?;
    for tries_left in (1..=5).rev() {
        assert_eq!(sandbox.user(OFFICER)?.tries_left, Some(tries_left));
        sandbox.unlock(OFFICER, "wrong")?;
        sandbox.kill_riskd();
        sandbox.start_riskd()?;
    }
    assert_eq!(standing(&sandbox, OFFICER)?, HELD);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::PermDenied);
    sandbox.await_lock(&session, true)
}

#[test]
fn a_hold_outlives_its_session_and_spares_colleagues() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    hold(&sandbox, OFFICER)?;
    sandbox.logind.close(&session)?;
    sandbox.log_in("officer2")?;
    assert_eq!(standing(&sandbox, "officer2")?, LOW);
    assert_eq!(standing(&sandbox, OFFICER)?, HELD);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::PermDenied);
    Ok(())
}

#[test]
fn after_a_holds_wait_the_password_works() -> Result<()> {
    let sandbox = Sandbox::new("[hold]\nwait = '1s'")?;
    let session = sandbox.log_in(OFFICER)?.session;
    hold(&sandbox, OFFICER)?;
    let user = sandbox.await_user(OFFICER, |user| user.reason == Some(Reason::WaitOver))?;
    assert_eq!(user.level, Level::Medium);
    sandbox.await_lock(&session, true)?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    sandbox.await_lock(&session, false)
}

#[test]
fn a_lost_sensor_challenges_once() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.play(OFFICER, motion::walk(OWNER, 0, 2))?;
    sandbox.unplug()?;
    sandbox.await_sensor(SensorState::Lost)?;
    sandbox.await_lock(&session, true)?;
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::Medium, Some(Reason::SensorLost))
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);

    // It sleeps, wakes and is retried while still missing, and then it returns.
    sandbox.logind.close(&session)?;
    sandbox.log_in(OFFICER)?;
    sandbox.plug_in()?;
    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 0, 2))?, 2);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    let challenges = audit_until(&sandbox, "sensor-lost")?
        .into_iter()
        .filter(|record| record["reason"] == "sensor-lost");
    assert_eq!(challenges.count(), 1);
    Ok(())
}

#[test]
fn a_malformed_recording_is_reported_and_challenges_nobody() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.feed(b"not a recording\n")?;
    eventually("the complaint", || {
        let status = sandbox.riskctl(&["status"])?;
        Ok((status.contains("malformed") && sandbox.syslog().contains("malformed")).then_some(()))
    })?;
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    Ok(())
}

#[test]
fn report_mode_logs_a_takeover_and_locks_nothing() -> Result<()> {
    let sandbox = Sandbox::new("mode = 'report'")?;
    let session = enrol(&sandbox)?;
    assert_eq!(sandbox.play(OFFICER, motion::walk(THIEF, 0, 60))?, 60);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert!(!sandbox.logind.is_locked(&session)?);
    assert_eq!(sandbox.pam("sudo", OFFICER)?.account()?.code, Code::Success);
    let log = audit_until(&sandbox, "motion")?;
    assert!(
        log.iter().any(|record| record["what"] == "would-challenge"),
        "{log:#?}"
    );
    Ok(())
}

#[test]
fn a_logout_is_followed_without_an_error() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = sandbox.log_in(OFFICER)?.session;
    sandbox.logind.close(&session)?;
    eventually("the logout", || {
        Ok(sandbox.status()?.users.is_empty().then_some(()))
    })?;
    assert!(
        !sandbox.syslog().contains("logind:"),
        "{}",
        sandbox.syslog()
    );
    Ok(())
}
