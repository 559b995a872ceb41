//! The parts of the system that riskauth leans on.

use super::Report;
use policy::config::Sensors;
use riskd::Paths;
use riskd::exposure::settings_in;

pub fn check_logins(report: &mut Report, paths: &Paths) -> anyhow::Result<()> {
    let position = |stack: &str, module: &str| {
        let lines = settings_in(&paths.at(&format!("/etc/pam.d/common-{stack}")));
        lines.iter().position(|line| line.contains(module))
    };
    let stacks = ["auth", "account", "password", "session"];
    let lacking: Vec<_> = stacks
        .into_iter()
        .filter(|stack| position(stack, "pam_riskauth.so").is_none())
        .collect();
    let fix = "Run `pam-auth-update --enable riskauth riskauth-password`. If it leaves hand-edited files alone, \
               copy the lines from /usr/share/pam-configs/riskauth* yourself.";
    if !lacking.is_empty() {
        let files = lacking.join(", common-");
        report.fault(
            format!("the PAM stack is not updated: pam_riskauth.so is missing from common-{files}"),
            fix,
        )?;
    } else if position("auth", "pam_unix.so")
        .is_some_and(|unix| Some(unix) < position("auth", "pam_riskauth.so"))
    {
        let cause = "the PAM stack has pam_unix.so above pam_riskauth.so, so no local password can end a challenge";
        report.fault(
            cause,
            "Move pam_riskauth.so above it in /etc/pam.d/common-auth.",
        )?;
    } else {
        report.ok("the PAM stack uses pam_riskauth.so")?;
    }

    let switch = settings_in(&paths.at("/etc/nsswitch.conf"));
    let uses_systemd = |database| {
        switch
            .iter()
            .any(|line| line.starts_with(database) && line.contains("systemd"))
    };
    match ["passwd:", "group:", "shadow:"].into_iter().find(|&database| !uses_systemd(database)) {
        None => report.ok("the name service asks systemd for users and groups"),
        Some(database) => report.fault(
            format!("/etc/nsswitch.conf lacks `systemd` on its `{database}` line, so directory users do not resolve"),
            "Add `systemd` after `files` on the passwd, group and shadow lines.",
        ),
    }
}

pub fn check_i2c(report: &mut Report, paths: &Paths, sensors: &Sensors) -> anyhow::Result<()> {
    let bus = sensors.i2c_bus.display();
    if sensors.recording.is_some() {
        report.note("a recording plays in place of the Sense HAT")
    } else if sensors.i2c_bus.exists() {
        report.ok(format!("I2C is on at {bus}"))
    } else if paths.at("/boot/firmware/config.txt").exists() {
        let cause = format!("I2C is off: there is no {bus}, so the Sense HAT cannot be read");
        report.fault(
            cause,
            "Run `riskctl setup` or `raspi-config nonint do_i2c 0`, and reboot.",
        )
    } else {
        report.note(format!(
            "I2C is off: there is no {bus}. A Sense HAT needs it, and the i2c-dev module"
        ))
    }
}
