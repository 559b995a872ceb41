//! `riskctl doctor`: names the cause and the fix of each fault.

mod directory;
mod system;

use crate::daemon;
use crate::terminal::say;
use anyhow::{bail, ensure};
use protocol::status::{OfflineStatus, SensorState, Status};
use riskd::{Paths, exposure, settings};

/// Prints findings as they are made, and counts the faults.
#[derive(Default)]
struct Report {
    faults: usize,
    /// Print faults alone.
    terse: bool,
}

impl Report {
    fn ok(&self, what: impl AsRef<str>) -> anyhow::Result<()> {
        if self.terse {
            Ok(())
        } else {
            say!("ok     {}", what.as_ref())
        }
    }

    fn note(&self, what: impl AsRef<str>) -> anyhow::Result<()> {
        say!("note   {}", what.as_ref())
    }

    fn fault(&mut self, cause: impl AsRef<str>, fix: impl AsRef<str>) -> anyhow::Result<()> {
        self.faults += 1;
        say!("FAULT  {}", cause.as_ref())?;
        say!("       Fix: {}", fix.as_ref())
    }
}

pub async fn run(user: Option<&str>, paths: &Paths) -> anyhow::Result<()> {
    ensure!(
        paths.are_ours(),
        "doctor reads files that are root's: run it with sudo"
    );
    let report = &mut Report::default();
    let path = paths.config();
    let config = match settings::read_text(&path).and_then(|text| settings::parse(&text, &path)) {
        Ok(config) => report
            .ok("the configuration has no mistake")
            .map(|()| config)?,
        Err(error) => report
            .fault(
                format!("{error:#}"),
                "Correct it, then run `riskctl reload`.",
            )
            .map(|()| Default::default())?,
    };
    match daemon::status().await {
        Ok(status) => check_daemon(report, &status)?,
        Err(error) => report.fault(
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
    match report.faults {
        0 => say!("No faults."),
        1 => bail!("found 1 fault"),
        count => bail!("found {count} faults"),
    }
}

/// Fails if logins do not reach riskauth.
pub fn check_after_setup(paths: &Paths) -> anyhow::Result<()> {
    let report = &mut Report {
        terse: true,
        ..Report::default()
    };
    system::check_logins(report, paths)?;
    ensure!(
        report.faults == 0,
        "the configuration is saved, but logins do not use riskauth yet"
    );
    Ok(())
}

fn check_daemon(report: &mut Report, status: &Status) -> anyhow::Result<()> {
    match status.enabled {
        true => report.ok("riskd is running, and protection is on")?,
        false => report.fault("protection is off", "Run `riskctl setup`.")?,
    }
    for sensor in &status.sensors {
        let state = format!(
            "sensor {} is {}: {}",
            sensor.name, sensor.state, sensor.detail
        );
        match sensor.state {
            SensorState::Working => report.ok(state)?,
            SensorState::Absent => report.note(state)?,
            SensorState::Lost => report.fault(
                state,
                "Check that the Sense HAT is seated, and that no other program uses it.",
            )?,
            SensorState::Asleep => {}
        }
    }
    Ok(())
}

async fn check_offline(report: &Report, name: &str) -> anyhow::Result<()> {
    let status = match daemon::call(async |riskd| riskd.offline_status(name).await).await {
        Ok(json) => serde_json::from_str(&json)?,
        Err(error) => OfflineStatus::Never(format!("{error:#}")),
    };
    match status {
        OfflineStatus::Always => report.ok(format!(
            "{name} is a local account, and can always sign in offline"
        )),
        OfflineStatus::Seconds(left) => {
            let until = jiff::Zoned::now().saturating_add(std::time::Duration::from_secs(left));
            report.ok(format!(
                "{name} can sign in offline until {}",
                until.strftime("%F %R %Z")
            ))
        }
        OfflineStatus::Never(why) => report.note(format!("{name} cannot sign in offline: {why}")),
    }
}
