//! A sensor that returns stuck or absurd values.

use crate::*;
use protocol::status::SensorState;
use sandbox::motion::THIEF;
use signals::{Motion, Profile, Reading};

type Spoil = fn(&mut f64, &mut Motion);

/// Each fault, and what `riskctl status` says of it.
const FAULTS: [(Spoil, &str); 10] = [
    (|_, m| m.gyro_rads = [0.0; 3], "gyroscope is stuck"),
    (|_, m| m.accel_g = [0.0, 0.0, 1.0], "accelerometer is stuck"),
    (|_, m| m.accel_g[0] = 8.0, "accelerometer is stuck"),
    (|_, m| m.accel_g[0] = f32::NAN, "accelerometer gives imp"),
    (|_, m| m.gyro_rads[1] = f32::INFINITY, "gyroscope gives imp"),
    (|_, m| m.accel_g[2] = 1e30, "accelerometer gives imp"),
    (|t_s, _| *t_s = -*t_s, "clock runs backwards"),
    (|t_s, _| *t_s = 7.0, "clock is stuck"),
    (|t_s, _| *t_s = 1e30, "clock gives impossible"),
    (|t_s, _| *t_s = f64::NAN, "clock gives impossible"),
];

/// Plays 5 s of the owner's walk, which unspoilt would teach, and count for them.
fn feed(sandbox: &Sandbox, spoil: Spoil) -> Result<()> {
    let spoilt = motion::walk(OWNER, 1, 5).map(|mut reading: Reading| {
        spoil(&mut reading.t_s, reading.motion.as_mut().unwrap());
        reading
    });
    let mut recording = Vec::new();
    motion::write(&mut recording, spoilt)?;
    sandbox.feed(&recording)
}

fn lose_sensor(sandbox: &Sandbox, (spoil, cause): (Spoil, &str)) -> Result<()> {
    sandbox.await_sensor(SensorState::Working)?;
    feed(sandbox, spoil)?;
    sandbox.await_sensor(SensorState::Lost)?;
    assert_mentions(&sandbox.riskctl(&["status"])?, &["lost", cause]);
    assert_eq!(motion_state(sandbox)?, SignalState::Inactive);
    Ok(())
}

/// Lays the device down for long enough that its sensor is believed again.
fn recover(sandbox: &Sandbox) -> Result<()> {
    let mut recording = Vec::new();
    motion::write(&mut recording, motion::rest(5))?;
    sandbox.feed(&recording)?;
    sandbox.await_sensor(SensorState::Working)
}

fn scored(sandbox: &Sandbox) -> Result<u64> {
    Ok(sandbox.user(OFFICER)?.watch.unwrap().readings)
}

#[test]
fn each_fault_is_named_and_teaches_nothing() -> Result<()> {
    for fault in FAULTS {
        let mut sandbox = Sandbox::new("")?;
        sandbox.log_in(OFFICER)?;
        lose_sensor(&sandbox, fault)?;
        // Motion is judged by 3 s, and only what came before the fault could show has passed.
        assert!(scored(&sandbox)? <= 25, "{}", fault.1);
        recover(&sandbox)?;
        assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
        sandbox.stop_riskd()?;
        let stored =
            std::fs::read(sandbox.path(&format!("var/lib/riskauth/profiles/{UID}.profile")));
        let profile = stored.map_or(Ok(Profile::default()), |bytes| Profile::from_bytes(&bytes))?;
        assert_eq!(profile.motion, Default::default(), "{}", fault.1);
    }
    Ok(())
}

#[test]
fn a_fault_challenges_and_a_thief_is_caught_once_it_has_passed() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    let session = enrol(&sandbox)?;
    lose_sensor(&sandbox, FAULTS[0])?;
    assert_eq!(lock_reason(&sandbox, &session)?, Some(Reason::SensorLost));
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    recover(&sandbox)?;

    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 1, 30))?, 30);
    sandbox.play(OFFICER, motion::walk(THIEF, 0, 60))?;
    let caught = (Level::Medium, Some(Reason::Motion));
    assert_eq!(standing(&sandbox, OFFICER)?, caught);
    Ok(())
}

#[test]
fn a_device_on_a_desk_is_not_stuck() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    assert_eq!(sandbox.play(OFFICER, motion::rest(30))?, 30);
    assert_eq!(scored(&sandbox)?, 1500);
    assert_eq!(standing(&sandbox, OFFICER)?, LOW);
    Ok(())
}
