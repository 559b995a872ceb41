//! State files that are damaged, or cannot be written. The container tests fill a real disk.

use super::*;
use std::fs;

/// A device with a hold on the officer, a profile and a cached password.
fn held() -> Result<(Sandbox, String)> {
    let sandbox = Sandbox::new("hold.wait = '1h'")?;
    let session = enrol(&sandbox)?;
    await_cached(&sandbox, UID, true)?;
    hold(&sandbox, OFFICER)?;
    Ok((sandbox, session))
}

#[test]
fn no_one_damaged_file_lifts_a_hold_or_keeps_anyone_out() -> Result<()> {
    let (mut sandbox, _) = held()?;
    sandbox.stop_riskd()?;
    let mut whole = Vec::new();
    for path in files(&sandbox.path(STATE))? {
        whole.push((fs::read(&path)?, path));
    }
    assert!(whole.len() >= 5, "ledgers, settings, a user and a profile");
    for (bytes, path) in &whole {
        for damaged in [&bytes[..bytes.len() / 2], &vec![0; bytes.len()]] {
            whole.iter().try_for_each(|(all, to)| fs::write(to, all))?;
            fs::write(path, damaged)?;
            sandbox.start_riskd()?;
            let code = right_password(&sandbox, OFFICER)?;
            assert_eq!(code, Code::PermDenied, "{path:?}");
            assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
            // The spare is read only if it is needed.
            if !path.ends_with("ledger-spare.json") {
                let kept = eventually("a file set aside", || Ok(set_aside(&sandbox)?.pop()))?;
                assert_eq!(fs::read(&kept)?, damaged);
                fs::remove_file(kept)?;
            }
            sandbox.kill_riskd();
        }
    }
    Ok(())
}

#[test]
fn a_changed_digit_does_not_move_a_hold_to_someone_else() -> Result<()> {
    let (mut sandbox, _) = held()?;
    sandbox.stop_riskd()?;
    let path = sandbox.path(STATE).join("ledger.json");
    fs::write(&path, fs::read_to_string(&path)?.replace("20001", "20003"))?;
    sandbox.start_riskd()?;
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::High);
    Ok(())
}

#[test]
fn with_both_ledgers_lost_everyone_needs_their_password() -> Result<()> {
    let (mut sandbox, session) = held()?;
    sandbox.stop_riskd()?;
    for name in ["ledger.json", "ledger-spare.json"] {
        fs::write(sandbox.path(STATE).join(name), "")?;
    }
    sandbox.logind.unlock(&session)?;
    sandbox.start_riskd()?;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::Unconfirmed));
    let autologin = sandbox.pam("login", "local1")?.account()?;
    assert_told(&autologin, Code::PermDenied, "left locked");
    let confirmed = verifier(&sandbox, UID)?.unwrap()["confirmed"].take();
    let clock = ledger(&sandbox)?["clock"]["checkpoint"][0].take();
    let [confirmed, clock] = [confirmed, clock].map(serde_json::from_value::<std::time::Duration>);
    assert!(clock? >= confirmed?, "a cached password must go on ageing");
    eventually("a complaint", || {
        Ok(sandbox.syslog().contains("holds is lost").then_some(()))
    })?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    sandbox.await_lock(&session, false)
}

#[test]
fn a_hold_that_cannot_be_written_outlives_riskd_and_is_written_later() -> Result<()> {
    let mut sandbox = Sandbox::new("hold.wait = '1h'")?;
    sandbox.log_in(OFFICER)?;
    // Every write goes through this name, which a folder blocks even for root.
    let obstacle = sandbox.path(STATE).join(".riskauth-new");
    eventually("a pause in writing", || Ok(fs::create_dir(&obstacle).ok()))?;
    hold(&sandbox, OFFICER)?;
    let complains =
        |sandbox: &Sandbox| anyhow::Ok(sandbox.status()?.unprotected.concat().contains("be saved"));
    assert!(complains(&sandbox)?);
    sandbox.kill_riskd();
    sandbox.start_riskd()?;
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::High);
    eventually("the fault", || Ok(complains(&sandbox)?.then_some(())))?;

    fs::remove_dir(obstacle)?;
    eventually("the retry", || Ok((!complains(&sandbox)?).then_some(())))?;
    assert!(!sandbox.path("run/riskauth/unsaved/ledger.json").exists());
    sandbox.kill_riskd();
    sandbox.start_riskd()?;
    assert_eq!(standing(&sandbox, OFFICER)?.0, Level::High);
    Ok(())
}
