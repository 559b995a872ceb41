//! `riskctl record`: the Sense HAT's readings, as a recording.

use crate::daemon::{self, NotRunning};
use crate::progress;
use crate::terminal::say;
use anyhow::{Context, ensure};
use protocol::status::{KEYBOARD, SensorState, SensorStatus};
use riskd::sensors::{self, Event, Sensors};
use riskd::{Paths, settings};
use signals::recording::Writer;
use signals::{Reading, Surroundings};
use std::fs::{self, File};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::time::Duration;
use tokio::sync::mpsc::{self, UnboundedReceiver};

pub async fn run(file: &Path, seconds: Option<u32>, paths: &Paths) -> anyhow::Result<()> {
    let config = settings::installed(paths)?;
    if config.sensors.recording.is_none() {
        keep_clear_of_riskd().await?;
    }
    // Movement is biometric data.
    let mut options = File::options();
    let output = options.write(true).create_new(true).mode(0o600).open(file);
    let output = output.with_context(|| format!("cannot create {}", file.display()))?;

    let (sink, mut events) = mpsc::unbounded_channel();
    let hat = sensors::Settings {
        i2c_bus: config.sensors.i2c_bus,
        recording: None,
        speed: 1.0,
    };
    let sensors = Sensors::start(hat, move |event| drop(sink.send(event)))?;
    sensors.set_awake(true);
    let limit = seconds.map_or(Duration::MAX, |seconds| Duration::from_secs(seconds.into()));
    let rows = write(Writer::new(output)?, &mut events, limit).await;
    drop(sensors);
    // The channel closes once every chip is powered down.
    while events.recv().await.is_some() {}

    let rows = rows?;
    if rows == 0 {
        fs::remove_file(file)?;
    }
    ensure!(rows > 0, "no sensor gave a reading");
    say!("Wrote {rows} readings to {}.", file.display())
}

/// Two readers would reset the chips under each other, and riskd would lock the device.
async fn keep_clear_of_riskd() -> anyhow::Result<()> {
    let sensors = match daemon::status().await {
        Err(error) if error.is::<NotRunning>() => Vec::new(),
        status => status?.sensors,
    };
    // A keyboard is read all the time, and is no part of the Sense HAT.
    let hat = sensors.iter().filter(|sensor| sensor.name != KEYBOARD);
    let any = |state| hat.clone().any(|sensor| sensor.state == state);
    ensure!(
        !any(SensorState::Working),
        "riskd is using the sensors: record while nobody is logged in on the device, \
         or run `systemctl stop riskd` first"
    );
    if any(SensorState::Asleep) {
        say!("A login on the device would disturb this recording, and be challenged.")?;
    }
    Ok(())
}

/// Writes until the limit or Ctrl-C, and gives the number of rows.
async fn write(
    mut writer: Writer<File>,
    events: &mut UnboundedReceiver<Event>,
    limit: Duration,
) -> anyhow::Result<usize> {
    let mut end = std::pin::pin!(tokio::time::timeout(limit, tokio::signal::ctrl_c()));
    let (mut rows, mut air) = (0, None);
    loop {
        progress::show(&format!("{rows} readings. Ctrl-C stops"));
        let event = tokio::select! { event = events.recv() => event, _ = &mut end => None };
        progress::show("");
        let Some(event) = event else { break };
        match event {
            Event::Readings(readings) => {
                for row in readings.into_iter().filter_map(|new| merge(new, &mut air)) {
                    writer.write(&row)?;
                    rows += 1;
                }
            }
            Event::Changed { status, .. } => report(&status)?,
        }
    }
    writer.flush()?;
    Ok(rows)
}

/// Motion comes late, in bursts, so the air joins its next row and time never runs backwards.
/// Air that no motion has collected gets a row of its own.
fn merge(reading: Reading, air: &mut Option<Surroundings>) -> Option<Reading> {
    let surroundings = std::mem::replace(air, reading.surroundings);
    (reading.motion.is_some() || surroundings.is_some()).then_some(Reading {
        surroundings,
        ..reading
    })
}

fn report(sensor: &SensorStatus) -> anyhow::Result<()> {
    match sensor.state {
        SensorState::Asleep => Ok(()),
        _ => say!("{sensor}"),
    }
}
