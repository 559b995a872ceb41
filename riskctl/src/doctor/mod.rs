//! `riskctl doctor`: names the cause and the fix of each fault.

mod directory;
mod report;
mod system;

use crate::daemon;
use crate::health::{Health, Output};
use anyhow::ensure;
use protocol::status::{COMPANION, OfflineStatus, SensorState, Status};
use report::{Report, Style};
use riskd::{Paths, exposure, settings};

pub async fn run(user: Option<&str>, output: Output, paths: &Paths) -> anyhow::Result<()> {
    let mut report = Report::new(if output.json { Style::Json } else { Style::All });
    match paths.are_ours() {
        true => examine(&mut report, user, paths).await?,
        false => report.fault("doctor reads files that are root's", "Run it with sudo.")?,
    }
    report.finish(output.check)
}

async fn examine(report: &mut Report, user: Option<&str>, paths: &Paths) -> anyhow::Result<()> {
    let (config, mistake) = match settings::installed(paths) {
        Ok(config) => {
            let mistake = settings::check_models(&config).err();
            (config, mistake)
        }
        Err(error) => (Default::default(), Some(error)),
    };
    match mistake {
        None => report.ok("the configuration has no mistake")?,
        Some(error) => report.fault(
            format!("{error:#}"),
            "Correct it, then run `riskctl reload`.",
        )?,
    }
    match daemon::status().await {
        Ok(status) => check_daemon(report, &status)?,
        Err(error) => report.fault_of(
            Health::Unreachable,
            format!("{error:#}"),
            "If it does not start, `journalctl -u riskd` says why.",
        )?,
    }
    system::check_logins(report, paths)?;
    if let Err(error) = riskd::companion::Pairings::of_companions(paths) {
        report.fault(
            format!("{error:#}"),
            "Remove it, and pair each companion again.",
        )?;
    }
    system::check_i2c(report, paths, &config.sensors)?;
    for exposure in exposure::find(paths) {
        report.fault(exposure.to_string(), exposure.fix())?;
    }
    let local = riskd::local::Accounts::read(paths);
    let directory_user = user.filter(|name| local.user(name).is_none());
    match (&config.directory, directory_user) {
        (Some(settings), _) => directory::check(report, settings, directory_user, &local).await?,
        (None, Some(name)) => report.fault(
            format!("{name} is no local account, and no directory is configured"),
            "Check the name, or run `riskctl setup --uri URI`.",
        )?,
        (None, None) => {}
    }
    if let Some(name) = user {
        check_offline(report, name).await?;
    }
    Ok(())
}

/// Fails if logins do not reach riskauth.
pub fn check_after_setup(paths: &Paths) -> anyhow::Result<()> {
    let report = &mut Report::new(Style::Faults);
    system::check_logins(report, paths)?;
    ensure!(
        report.faults() == 0,
        "the configuration is saved, but logins do not use riskauth yet"
    );
    Ok(())
}

fn check_daemon(report: &mut Report, status: &Status) -> anyhow::Result<()> {
    match status.enabled {
        true => report.ok("riskd is running, and protection is on")?,
        false => report.fault_of(Health::Off, "protection is off", "Run `riskctl setup`.")?,
    }
    for sensor in &status.sensors {
        let state = format!("sensor {sensor}");
        match sensor.state {
            SensorState::Working => report.ok(state)?,
            SensorState::Absent => report.note(state)?,
            SensorState::Lost if sensor.name == COMPANION => report.fault(
                state,
                "Check that it is the paired device, in reach, and running riskauth-companion.",
            )?,
            SensorState::Lost => report.fault(
                state,
                "Check that the Sense HAT is seated, and that no other program uses it.",
            )?,
            SensorState::Asleep => {}
        }
    }
    Ok(())
}

async fn check_offline(report: &mut Report, name: &str) -> anyhow::Result<()> {
    let call = daemon::call(async |riskd| riskd.offline_status(name).await);
    let status = match call.await {
        Ok(json) => serde_json::from_str(&json)?,
        Err(error) => OfflineStatus::Never(format!("{error:#}")),
    };
    match status {
        OfflineStatus::Always => report.ok(format!(
            "{name} is a local account, and can always sign in offline"
        )),
        OfflineStatus::Seconds(left) => {
            let until =
                jiff::ZonedDateTime::now().saturating_add(std::time::Duration::from_secs(left));
            report.ok(format!(
                "{name} can sign in offline until {}",
                until.strftime("%F %R %Z")
            ))
        }
        OfflineStatus::Never(why) => report.note(format!("{name} cannot sign in offline: {why}")),
    }
}
