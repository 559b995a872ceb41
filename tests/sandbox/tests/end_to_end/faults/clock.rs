//! A wall clock that jumps, and a device that wakes.

use super::*;
use sandbox::Clocks;

#[test]
fn a_jump_of_a_year_each_way_ends_no_hold_and_expires_nothing() -> Result<()> {
    let mut sandbox = Sandbox::new("hold.wait = '1h'")?;
    sandbox.log_in("officer2")?;
    hold(&sandbox, "officer2")?;
    enrol(&sandbox)?;
    await_cached(&sandbox, UID, true)?;
    sandbox.fake(Clocks::Wall)?;
    sandbox.slapd.stop();
    for days in [365, -365] {
        jump_to(&sandbox, days)?;
        let wait = sandbox.user("officer2")?.wait_s.unwrap();
        assert!((1800..=3601).contains(&wait), "{wait}");
        assert_eq!(right_password(&sandbox, "officer2")?, Code::PermDenied);
        assert_eq!(standing(&sandbox, OFFICER)?, LOW);
        assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
        // A restart in between checkpoints the clock, and looks for what has expired.
        sandbox.stop_riskd()?;
        sandbox.start_riskd()?;
        assert_eq!(motion_state(&sandbox)?, SignalState::Active);
        assert_eq!(standing(&sandbox, "officer2")?.0, Level::High);
        sandbox.fake(Clocks::Wall)?;
    }
    Ok(())
}

#[test]
fn the_directory_is_reached_after_its_connections_died_during_a_sleep() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    cache_password(&sandbox)?;
    sandbox.riskd()?.freeze()?;
    sandbox.slapd.restart()?;
    sandbox.riskd()?.thaw()?;
    assert_eq!(right_password(&sandbox, "officer2")?, Code::Success);
    await_directory(&sandbox, "online")
}
