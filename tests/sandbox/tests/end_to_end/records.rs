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
fn watch_and_the_summary_show_what_report_mode_would_have_done() -> Result<()> {
    let mut sandbox = Sandbox::new("mode = 'report'")?;
    enrol(&sandbox)?;
    sandbox.play(OFFICER, motion::walk(OWNER, 1, 10))?;
    let live: Value = serde_json::from_str(&sandbox.riskctl(&["watch", "--once", "--json"])?)?;
    let signal = &live["status"]["users"][0]["watch"]["signals"][0];
    assert!(signal["evidence"].as_f64() > Some(0.0), "{signal}");
    assert!(live["readings"]["accel_g"][2].is_number());

    sandbox.play(OFFICER, motion::walk(motion::THIEF, 0, 21))?;
    audit_until(&sandbox, "motion")?;
    let view = sandbox.riskctl(&["watch"])?;
    let words = ["officer1: low, report only", "at 0.60", "would-challenge"];
    assert_mentions(&view, &words);
    assert!(!sandbox.riskctl(&["status", "--json"])?.contains("accel"));

    // Use is counted every 2 s, and recorded when riskd stops.
    std::thread::sleep(std::time::Duration::from_secs(5));
    sandbox.stop_riskd()?;
    let summary = sandbox.riskctl(&["log", "--summary", "--json", "--user", OFFICER])?;
    let row: Value = serde_json::from_str(summary.lines().next().unwrap())?;
    assert_eq!(row["group"], OFFICER);
    assert!(row["used_s"].as_u64() > Some(0) && row["reasons"]["motion"].as_u64() > Some(0));
    Ok(())
}

#[test]
fn log_filters_and_sums_up() -> Result<()> {
    let sandbox = Sandbox::installed("", &Options::default())?;
    let line = |time: &str, who: &str, what: &str, reason: &str| {
        let record = serde_json::json!({
            "version": 1, "time": format!("2027-01-{time}:00:00Z"), "who": who, "uid": who.len(),
            "sequence": 1, "what": what, "reason": reason, "seconds": (what == "used").then_some(7200),
        });
        format!("{record}\n")
    };
    let trail = [
        line("01T12", "day", "used", ""),
        line("01T12", "day", "would-challenge", "motion"),
        line("01T12", "day", "challenge", "idle"),
        line("04T12", "night", "used", ""),
        line("04T12", "night", "challenge", "typing"),
        line("04T12", "night", "challenge", "typing"),
        line("04T13", "night", "hold", "signals-agree"),
        line("04T14", "night", "challenge", "wait-over"),
    ];
    fs::create_dir_all(sandbox.path("var/log/riskauth"))?;
    fs::write(
        sandbox.path("var/log/riskauth/audit.9.jsonl"),
        trail.concat(),
    )?;
    let log = |options: &str| sandbox.riskctl(&Vec::from_iter(options.split(' ')));

    for (options, records) in [
        ("--user Day", 3),
        ("--user 5 --kind challenge,hold", 4),
        ("--since 2027-01-03", 5),
        ("--since 2027-01-03 --until 2027-01-04T13:00Z", 3),
    ] {
        let found = log(&format!("log {options}"))?;
        assert_eq!(found.lines().count(), records, "{options}:\n{found}");
    }
    let summary = log("log --summary")?;
    let rows = summary.lines().skip(1);
    let rows = rows.map(|row| Vec::from_iter(row.split_whitespace()).join(" "));
    assert_eq!(
        Vec::from_iter(rows),
        [
            "day 2.00 1 0.50 0 0 motion 1",
            "night 2.00 2 1.00 1 0 typing 2",
            "In all 4.00 3 0.75 1 0 motion 1, typing 2"
        ]
    );
    assert_eq!(log("log --summary hour --json")?.lines().count(), 4);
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
