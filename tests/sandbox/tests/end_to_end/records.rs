//! What is written down, and what never is.

use crate::*;
use sandbox::LOCAL_ACCOUNT;
use std::fs;

#[test]
fn the_audit_log_names_who_the_level_and_the_reason() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    hold(&sandbox, OFFICER)?;
    sandbox.riskctl(&["release", OFFICER])?;
    right_password(&sandbox, OFFICER)?;

    let log = audit_until(&sandbox, "password")?;
    let mut records = log.iter().filter(|record| record["who"] == OFFICER);
    for (level, reason) in [
        ("medium", "requested"),
        ("high", "wrong-passwords"),
        ("medium", "released"),
        ("low", "password"),
    ] {
        let found = records.any(|record| record["level"] == level && record["reason"] == reason);
        assert!(
            found,
            "{level} for {reason} is missing or out of order in {log:#?}"
        );
    }
    Ok(())
}

#[test]
fn records_name_the_device_and_count_on_across_restarts_and_forget() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    let machine_id = "0123456789abcdef0123456789abcdef";
    fs::write(sandbox.path("etc/hostname"), "# by the image\nbooth-4\n")?;
    fs::write(sandbox.path("etc/machine-id"), machine_id)?;
    fs::create_dir_all(sandbox.path("run/systemd/timesync"))?;
    fs::write(sandbox.path("run/systemd/timesync/synchronized"), "")?;
    sandbox.stop_riskd()?;
    sandbox.start_riskd()?;
    sandbox.log_in(OFFICER)?;
    sandbox.riskctl(&["forget", OFFICER])?;
    sandbox.riskctl(&["lock", OFFICER])?;

    let log = audit_until(&sandbox, "requested")?;
    assert!(log.iter().any(|record| record["what"] == "session-opened"));
    for (record, sequence) in log.iter().zip(1..) {
        assert_eq!(record["sequence"], sequence);
    }
    let last = log.last().unwrap();
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id")?;
    assert_eq!(last["boot"], boot.trim());
    assert_eq!(last["host"], "booth-4");
    assert_eq!(last["synchronised"], true);
    assert!(!machine_id.contains(last["device"].as_str().unwrap()));

    let lines = sandbox.riskctl(&["log", "--json"])?;
    let line = lines.lines().nth(log.len() - 1).unwrap();
    let syslog = eventually("syslog", || {
        Ok(Some(sandbox.syslog()).filter(|text| text.contains(line)))
    })?;
    let message = syslog.lines().find(|it| it.ends_with(line)).unwrap();
    // authpriv.info
    assert!(message.starts_with("<86>") && message.contains(" riskd["));
    Ok(())
}

#[test]
fn no_password_reaches_the_audit_log_syslog_or_the_state() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    let mistyped = "password-of-nobody";
    for user in [OFFICER, LOCAL_ACCOUNT.0] {
        sandbox.log_in(user)?;
        sandbox.riskctl(&["lock", user])?;
        sandbox.unlock(user, mistyped)?;
        right_password(&sandbox, user)?;
    }
    // People type their password at the prompt for their name.
    sandbox.unlock(&password_of(OFFICER), mistyped)?;
    sandbox.stop_riskd()?;
    eventually("syslog", || Ok(sandbox.syslog().find(LOCAL_ACCOUNT.0)))?;

    let mut texts = vec![
        sandbox.syslog(),
        fs::read_to_string(sandbox.path("riskd.log"))?,
    ];
    for folder in ["var/log/riskauth", "var/lib/riskauth", "etc", "run"] {
        for file in files(&sandbox.path(folder))? {
            texts.push(String::from_utf8_lossy(&fs::read(file)?).into());
        }
    }
    // On the socket a password is a JSON array of bytes.
    let as_array = serde_json::to_string(b"password-of-")?.replace(']', "");
    for text in texts {
        assert!(
            !text.contains("password-of-") && !text.contains(&as_array),
            "{text}"
        );
    }
    Ok(())
}
