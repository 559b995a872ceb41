//! `riskctl status`.

use crate::daemon;
use crate::health::{Health, Output};
use crate::terminal::{duration, print_json, say};
use protocol::status::{SensorState, SignalState, SignalStatus, Status, UserStatus};
use protocol::{Level, Mode};
use serde_json::json;

#[derive(serde::Serialize)]
struct Answer<'a> {
    health: Health,
    #[serde(flatten)]
    status: &'a Status,
}

pub async fn show(output: Output) -> anyhow::Result<()> {
    let status = match daemon::status().await {
        Ok(status) => status,
        Err(error) => {
            let (health, cause) = (Health::Unreachable, format!("{error:#}"));
            if output.json {
                print_json(&json!({ "health": health, "error": cause }))?;
            }
            return health.ensure_sound(cause);
        }
    };
    let (status, (health, cause)) = (&status, judge(&status));
    match output.json {
        true => print_json(&Answer { health, status })?,
        false => describe(status)?,
    }
    match output.check {
        true => health.ensure_sound(cause),
        false => Ok(()),
    }
}

/// A locked user is no fault: that is the device at work.
fn judge(status: &Status) -> (Health, String) {
    if !status.enabled {
        return (Health::Off, "protection is off".into());
    }
    let mut faults = status.unprotected.clone();
    faults.extend(status.config_error.clone());
    let offline = status.directory.iter().filter(|link| !link.online);
    faults.extend(offline.map(|_| "the directory is offline".into()));
    let sensors = status.sensors.iter();
    let lost = sensors.filter(|sensor| sensor.state == SensorState::Lost);
    faults.extend(lost.map(|sensor| format!("sensor {} is lost", sensor.name)));
    match faults.is_empty() {
        true => (Health::Healthy, String::new()),
        false => (Health::Faulty, faults.join("; ")),
    }
}

fn describe(status: &Status) -> anyhow::Result<()> {
    match status.enabled {
        true if status.unprotected.is_empty() => say!("Protection  on")?,
        true => say!("Protection  unprotected: {}", status.unprotected.join("; "))?,
        false => say!("Protection  off: run `riskctl setup`")?,
    }
    if let Some(error) = &status.config_error {
        say!("Mistake     {error}")?;
    }
    if !status.enabled {
        return Ok(());
    }
    match &status.directory {
        Some(directory) if directory.online => say!("Directory   online: {}", directory.detail)?,
        Some(directory) => say!("Directory   offline: {}", directory.detail)?,
        None => say!("Directory   none: local accounts only")?,
    }
    for sensor in &status.sensors {
        say!("Sensor      {sensor}")?;
    }
    if status.users.is_empty() {
        say!("Users       nobody is logged in")?;
    }
    status.users.iter().try_for_each(describe_user)
}

fn describe_user(user: &UserStatus) -> anyhow::Result<()> {
    let why = user.reason.map_or("", |reason| reason.explanation());
    let level = match (user.level, user.tries_left, user.wait_s) {
        (Level::Medium, Some(tries), _) => {
            format!("medium, challenged: {why} (tries left: {tries})")
        }
        (Level::High, _, Some(wait)) => format!("high, held: {why} ({} left)", duration(wait)),
        (level, ..) => level.to_string(),
    };
    let mode = if user.mode == Mode::Report {
        " (report only)"
    } else {
        ""
    };
    say!("User        {}: {level}{mode}", user.name)?;
    let Some(watch) = &user.watch else {
        return Ok(());
    };
    if let Some(risk) = watch.risk {
        let cause = watch.moved_by.map(|signal| format!(", mostly by {signal}"));
        say!("  risk         {risk:.2}{}", cause.unwrap_or_default())?;
    }
    watch
        .signals
        .iter()
        .try_for_each(|signal| say!("  {:<12} {}", signal.name.to_string(), state(signal)))
}

fn state(signal: &SignalStatus) -> String {
    if let Some(cause) = &signal.why_inactive {
        return format!("inactive: {cause}");
    }
    match (signal.state, signal.risk) {
        (SignalState::Learning, _) => format!("learning ({:.0}%)", signal.learnt * 100.0),
        (state, Some(risk)) => format!("{state}, risk {risk:.2}"),
        (state, None) => state.to_string(),
    }
}
