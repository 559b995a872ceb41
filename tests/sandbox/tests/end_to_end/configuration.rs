//! Checking the configuration, and changing that of a running riskd.

use crate::*;
use std::fs;

/// Writes a file in `conf.d`.
pub fn drop_in(sandbox: &Sandbox, name: &str, text: &str) -> Result<()> {
    let folder = sandbox.path("etc/riskauth/conf.d");
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join(name), text)?)
}

/// Asserts that riskctl exits with this code, and says these words.
#[track_caller]
pub fn assert_fails(sandbox: &Sandbox, arguments: &[&str], code: u8, words: &str) {
    let said = sandbox.riskctl(arguments).unwrap_err().to_string();
    assert_mentions(&said, &[words, &format!("(exit status: {code})")]);
}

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

#[test]
fn drop_ins_apply_in_order_and_the_last_good_ones_outlive_a_restart() -> Result<()> {
    let mut sandbox = Sandbox::new("[challenge]\ntries = 3")?;
    sandbox.log_in(OFFICER)?;
    drop_in(&sandbox, "20-late.toml", "challenge.tries = 7")?;
    drop_in(&sandbox, "10-early.toml", "challenge.tries = 6")?;
    for ignored in ["30.toml.dpkg-old", "30.toml~", ".30.toml", "README"] {
        drop_in(&sandbox, ignored, "not a setting")?;
    }
    sandbox.riskctl(&["reload"])?;
    assert_eq!(tries_at_a_challenge(&sandbox)?, Some(7));

    drop_in(&sandbox, "10-early.toml", "\n[hold]\nwait = 5")?;
    for command in ["reload", "check-config", "doctor"] {
        assert_fails(&sandbox, &[command], 1, "conf.d/10-early.toml, line 3");
    }
    sandbox.stop_riskd()?;
    sandbox.start_riskd()?;
    assert_eq!(tries_at_a_challenge(&sandbox)?, Some(7));
    Ok(())
}

#[test]
fn a_last_good_copy_from_before_drop_ins_opens() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    sandbox.stop_riskd()?;
    let stored = r##"{"version":1,"data":"# Ours.\nmode = \"report\"\n"}"##;
    fs::write(
        sandbox.path("var/lib/riskauth/last-good-config.json"),
        stored,
    )?;
    sandbox.edit_configuration(|_| "mistake".into())?;
    sandbox.start_riskd()?;
    let (name, uid) = sandbox::LOCAL_ACCOUNT;
    sandbox.logind.open(name, uid, false)?;
    assert_eq!(
        sandbox.await_user(name, |_| true)?.mode,
        protocol::Mode::Report
    );
    Ok(())
}

#[test]
fn check_config_takes_a_whole_file_or_a_fragment() -> Result<()> {
    let mut sandbox = Sandbox::new("risk.high = 0.7")?;
    sandbox.stop_riskd()?;
    let file = sandbox.path("candidate");
    let name = file.to_str().unwrap();
    let (either, whole, part) = (
        ["check-config", name],
        ["check-config", name, "--as", "riskauth.toml"],
        ["check-config", name, "--as", "conf.d/50-site.toml"],
    );
    assert_fails(&sandbox, &either, 1, "does not exist");

    fs::write(&file, "[directory]\ntimeout = '2s'")?;
    assert_mentions(&sandbox.riskctl(&either)?, &["as the last drop-in"]);
    sandbox.riskctl(&part)?;
    assert_fails(
        &sandbox,
        &whole,
        1,
        "candidate, line 1: missing field `uris`",
    );

    fs::write(&file, "\nrisk.medium = 0.8")?;
    assert_mentions(&sandbox.riskctl(&either)?, &["as a whole configuration"]);
    assert_fails(&sandbox, &part, 1, "candidate, line 2: `medium` is above");

    // What it replaces does not count.
    drop_in(&sandbox, "50-site.toml", "mistake")?;
    fs::write(&file, "mode = 'report'")?;
    sandbox.riskctl(&part)?;
    drop_in(&sandbox, "50-site.toml", "")?;

    for (text, cause) in [
        ("directory.ca_file = '/etc/passwd'", "no PEM certificate"),
        ("directory.bind_dn = 'cn=a'", "bind-password is missing"),
        ("access.rules = '/etc/rules'", "/etc/rules does not exist"),
        ("access.model = '/etc/passwd'", "/etc/passwd"),
        ("learning.population = '/etc/passwd'", "/etc/passwd"),
        ("sensors.recording = '/none'", "/none does not exist"),
    ] {
        fs::write(&file, text)?;
        assert_fails(&sandbox, &either, 1, cause);
    }
    assert_fails(
        &sandbox,
        &["check-config", name, "--as", "a.conf"],
        1,
        "would not read",
    );
    Ok(())
}

#[test]
fn drop_ins_have_limits() -> Result<()> {
    let sandbox = Sandbox::installed("", &Options::default())?;
    (0..256).try_for_each(|n| drop_in(&sandbox, &format!("{n}.toml"), ""))?;
    sandbox.riskctl(&["check-config"])?;
    drop_in(&sandbox, "0.toml", &"#".repeat(1 << 20))?;
    assert_fails(&sandbox, &["check-config"], 1, "longer than 1048576 bytes");
    drop_in(&sandbox, "0.toml", "")?;
    drop_in(&sandbox, "256.toml", "")?;
    assert_fails(&sandbox, &["check-config"], 1, "more than 256 files");
    Ok(())
}
