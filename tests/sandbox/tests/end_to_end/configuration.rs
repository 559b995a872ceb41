//! Changing the configuration of a running riskd.

use crate::*;

fn tries_at_a_challenge(sandbox: &Sandbox) -> Result<Option<u32>> {
    sandbox.riskctl(&["lock", OFFICER])?;
    let tries = sandbox.user(OFFICER)?.tries_left;
    assert_eq!(right_password(sandbox, OFFICER)?, Code::Success);
    Ok(tries)
}

#[test]
fn a_bad_reload_names_the_line_and_keeps_the_old_settings() -> Result<()> {
    let sandbox = Sandbox::new("[challenge]\ntries = 3")?;
    sandbox.log_in(OFFICER)?;
    sandbox.edit_configuration(|text| text.replace("tries = 3", "trys = 4"))?;
    let complaint = sandbox.riskctl(&["reload"]).unwrap_err().to_string();
    assert!(
        complaint.contains("line 2") && complaint.contains("tries"),
        "{complaint}"
    );
    assert!(sandbox.status()?.config_error.is_some());
    assert_eq!(tries_at_a_challenge(&sandbox)?, Some(3));

    sandbox.edit_configuration(|text| text.replace("trys", "tries"))?;
    sandbox.riskctl(&["reload"])?;
    assert_eq!(sandbox.status()?.config_error, None);
    assert_eq!(tries_at_a_challenge(&sandbox)?, Some(4));
    Ok(())
}

#[test]
fn new_sensor_settings_take_over_without_a_challenge() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.play(OFFICER, motion::walk(OWNER, 0, 2))?;
    sandbox.edit_configuration(|text| text.replace("speed = 1000.0", "speed = 500.0"))?;
    sandbox.riskctl(&["reload"])?;
    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 1, 10))?, 10);
    assert_eq!(standing(&sandbox, OFFICER)?, (Level::Low, None));
    Ok(())
}
