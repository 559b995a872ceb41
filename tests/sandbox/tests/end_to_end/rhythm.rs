//! The password's rhythm, as the lock screen reports it.

use crate::lock_screen::finish_unlock_in;
use crate::*;
use protocol::Signal;
use protocol::lock::{Effect, Stroke};
use protocol::socket::Verdict;
use protocol::status::SignalStatus;
use sandbox::motion::THIEF;
use signals::simulated;

/// Unlocks with the password as `person` types it, and waits until that has been scored.
fn type_as(sandbox: &Sandbox, password: &str, person: u64, take: u64) -> Result<SignalStatus> {
    let stroke = |key: &signals::keys::Keystroke| Stroke {
        down_ms: key.down_ms as u32,
        up_ms: key.up_ms as u32,
        effect: Effect::Typed,
        touch: None,
        keyboard: 1,
    };
    let (rhythm, before) = (
        simulated::password(person, take)
            .iter()
            .map(stroke)
            .collect(),
        sealed(sandbox),
    );
    assert_eq!(finish_unlock_in(sandbox, password, rhythm)?, Verdict::Allow);
    eventually("the rhythm to be stored", || {
        Ok((sealed(sandbox) != before).then_some(()))
    })?;
    let mut signals = sandbox.user(OFFICER)?.watch.unwrap().signals.into_iter();
    Ok(signals
        .find(|signal| signal.name == Signal::Password)
        .unwrap())
}

fn sealed(sandbox: &Sandbox) -> Option<Vec<u8>> {
    std::fs::read(sandbox.path(&format!("var/lib/riskauth/profiles/{UID}.rhythm"))).ok()
}

fn learnt() -> Result<Sandbox> {
    let sandbox = Sandbox::new("")?;
    enrol(&sandbox)?;
    for take in 0..5 {
        type_as(&sandbox, &password_of(OFFICER), OWNER, take)?;
    }
    Ok(sandbox)
}

#[test]
fn a_thief_who_knows_the_password_gets_in_and_ends_up_held() -> Result<()> {
    let sandbox = learnt()?;
    for take in 0..2 {
        assert!(type_as(&sandbox, &password_of(OFFICER), THIEF, take)?.risk > Some(0.5));
        assert_eq!(standing(&sandbox, OFFICER)?, LOW);
        assert_mentions(
            &sandbox.riskctl(&["status"])?,
            &["mostly by", "inactive: there is no keyboard"],
        );
        sandbox.play(OFFICER, motion::walk(THIEF, take, 60))?;
    }
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::High, Some(Reason::SignalsAgree))
    );
    Ok(())
}

#[test]
fn the_rhythm_opens_offline_after_a_restart_and_a_new_password_starts_again() -> Result<()> {
    let mut sandbox = learnt()?;
    let profile = std::fs::read(sandbox.path(&format!("var/lib/riskauth/profiles/{UID}.profile")))?;
    assert_eq!(
        signals::Profile::from_bytes(&profile)?.password,
        Default::default()
    );
    sandbox.stop_riskd()?;
    sandbox.start_riskd()?;
    sandbox.await_user(OFFICER, |user| user.watch.is_some())?;
    sandbox.slapd.daemon()?.freeze()?;
    assert_eq!(
        type_as(&sandbox, &password_of(OFFICER), OWNER, 9)?.state,
        SignalState::Active
    );
    sandbox.slapd.daemon()?.thaw()?;
    await_directory(&sandbox, "online")?;

    sandbox.slapd.set(ENTRY, "userPassword", &["another one"])?;
    let signal = type_as(&sandbox, "another one", THIEF, 0)?;
    assert_eq!(
        (signal.state, signal.risk),
        (SignalState::Learning, Some(0.0))
    );
    sandbox.riskctl(&["forget", OFFICER])?;
    assert_eq!(sealed(&sandbox), None);
    Ok(())
}
