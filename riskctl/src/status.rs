//! `riskctl status`.

use crate::daemon;
use crate::terminal::{duration, say};
use protocol::status::{SignalState, SignalStatus, Status, UserStatus};
use protocol::{Level, Mode};

pub async fn show(json: bool) -> anyhow::Result<()> {
    let status = daemon::status().await?;
    match json {
        true => crate::terminal::print_json(&status),
        false => describe(&status),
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
        let colon = if sensor.detail.is_empty() { "" } else { ": " };
        say!(
            "Sensor      {} is {}{colon}{}",
            sensor.name,
            sensor.state,
            sensor.detail
        )?;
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
