//! Recordings of motion, rows, keys, passwords and heartbeats. The first byte says which.

use crate::{Seeds, check_risk, tagged, watch};
use anyhow::{Result, bail};
use policy::Config;
use signals::companion::{Comparison, Trace};
use signals::heart::Beats;
use signals::password::Entry;
use signals::recording::{self, Reader, Writer};
use signals::{Profile, Reading, rows, simulated};
use std::time::Duration;

const MOTION: u8 = 0;
const ROWS: u8 = 1;
const KEYS: u8 = 2;
const HEART: u8 = 3;

/// Reads the file, and learns from it.
pub fn run(input: &[u8]) -> Result<()> {
    match input {
        [MOTION, file @ ..] => motion(file),
        [ROWS, file @ ..] => rows(file),
        [KEYS, file @ ..] => keys(file),
        [HEART, file @ ..] => heart(file),
        _ => bail!("no such tag"),
    }
}

fn motion(mut input: &[u8]) -> Result<()> {
    let readings = recording::read_motion(&mut input)?;
    let mut watch = watch(Profile::default(), &Config::default());
    watch.password_verified();
    for reading in &readings {
        watch.reading(reading);
    }
    check_risk(watch.risk());
    check_stored(&watch.finish().unwrap_or_default());
    if let Ok(trace) = Trace::new(&readings) {
        Comparison::new(&trace, &trace);
    }
    Ok(())
}

fn rows(input: &[u8]) -> Result<()> {
    let rows = rows::sample(Reader::new(input)?.whole()?, Duration::from_millis(500));
    let mut profile = Profile::default();
    profile.rows.learn(&rows, &"knn".parse()?)?;
    profile.rows.margins(&rows);
    check_stored(&profile);
    Ok(())
}

fn keys(input: &[u8]) -> Result<()> {
    let entries = recording::read_entries(input)?;
    let mut watch = watch(Profile::default(), &Config::default());
    for strokes in entries {
        watch.password_typed(&Entry::new(0, strokes.clone()));
        watch.password_verified();
        for stroke in strokes {
            watch.key(stroke);
        }
        check_risk(watch.risk());
    }
    check_stored(&watch.finish().unwrap_or_default());
    Ok(())
}

fn heart(input: &[u8]) -> Result<()> {
    let beats = Beats::find(&recording::read_heart(input)?)?;
    let mut profile = Profile::default();
    profile.heart.enroll(&beats);
    assert!(profile.heart.evidence(&beats).is_finite());
    check_stored(&profile);
    Ok(())
}

/// Whatever was learnt must open again.
#[track_caller]
fn check_stored(profile: &Profile) {
    assert_eq!(Profile::from_bytes(&profile.to_bytes()).err(), None);
}

/// Simulated people, as the product writes them and as a spreadsheet saves them.
pub fn seeds() -> Seeds {
    let [mut keys, mut entries, mut heart] = [const { Vec::new() }; 3];
    recording::write_keys(&mut keys, simulated::typing(1, 1).take(80))?;
    let takes = Vec::from_iter((0..4).map(|take| simulated::password(1, take)));
    recording::write_entries(&mut entries, &takes)?;
    recording::write_heart(&mut heart, &simulated::heart(1, 1, 125.0, 10.0))?;
    let seated = written(simulated::seated(1, 1).take(4))?;
    let foreign = "Title\nTime,Pressure (kPa),Temperature\n\"2024-01-31 16:21:10.02\",101.3,21\n";
    let unstated =
        "t_ms,ax,ay,az,gx,gy,gz\n0,0,0.5,9.8,0.1,0,0\n20,3,1,9,0.3,0.1,0\n40,0,2,9,0,0,0.2\n";
    let mut seeds = vec![
        tagged(MOTION, written(simulated::walk(1, 1).step_by(2).take(90))?),
        tagged(MOTION, written(simulated::snatch(1).take(20))?),
        tagged(MOTION, unstated),
        tagged(ROWS, written(simulated::seated(1, 1).step_by(50).take(8))?),
        tagged(ROWS, foreign),
        tagged(HEART, heart),
    ];
    for (tag, file) in [(MOTION, seated), (KEYS, keys), (KEYS, entries)] {
        let saved = str::from_utf8(&file)?.replace(',', ";").replace('.', ",");
        let saved = format!("\u{feff}{}", saved.replace('\n', "\r\n"));
        let saved = Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes));
        seeds.extend([tagged(tag, file), tagged(tag, saved)]);
    }
    Ok(seeds)
}

fn written(readings: impl Iterator<Item = Reading>) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut writer = Writer::new(&mut file)?;
    for reading in readings {
        writer.write(&reading)?;
    }
    drop(writer);
    Ok(file)
}
