//! The main paper's preset, on the running service.

use crate::*;
use signals::simulated::seated;

const QUICK: &str = "preset = 'paper'\nlearning.after_password = '60s'\n\
                     rows = { sample_every = '1s', estimate_every = '10s' }";

#[test]
fn it_learns_the_owner_and_holds_on_its_one_signal() -> Result<()> {
    let sandbox = Sandbox::new(QUICK)?;
    sandbox.log_in(OFFICER)?;
    let mut owner = seated(OWNER, 0);
    sandbox.play(OFFICER, owner.by_ref().take(motion::samples(80)))?;
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    assert_mentions(&sandbox.riskctl(&["status"])?, &["rows", "active"]);

    let thief = seated(motion::THIEF, 0).skip(motion::samples(80));
    assert!(sandbox.play(OFFICER, thief.take(motion::samples(30)))? <= 12);
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::High, Some(Reason::Rows))
    );
    Ok(())
}

#[test]
fn one_failed_reauthentication_is_a_hold() -> Result<()> {
    let sandbox = Sandbox::new(QUICK)?;
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["lock", OFFICER])?;
    sandbox.unlock(OFFICER, "wrong")?;
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::High, Some(Reason::WrongPasswords))
    );
    Ok(())
}
