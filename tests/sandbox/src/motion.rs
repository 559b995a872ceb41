//! Readings to play into the sandbox.

use anyhow::{Context, Result, ensure};
use signals::recording::{Reader, Writer};
use signals::{MOTION_RATE_HZ, Reading, simulated};
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

/// The simulated person who owns the device.
pub const OWNER: u64 = 1;
/// The simulated person who takes it.
pub const THIEF: u64 = 2;

/// A simulated walk. `person` fixes the gait, and each `take` varies it a little.
pub fn walk(person: u64, take: u64, seconds: u32) -> impl Iterator<Item = Reading> {
    simulated::walk(person, take).take(samples(seconds))
}

/// A simulated device that lies still.
pub fn rest(seconds: u32) -> impl Iterator<Item = Reading> {
    simulated::rest(0).take(samples(seconds))
}

/// How many readings there are in this time.
pub fn samples(seconds: u32) -> usize {
    (f64::from(seconds) * MOTION_RATE_HZ) as usize
}

/// A folder's `*.csv` recordings, in the order of their names.
pub fn recorded(folder: &Path) -> Result<Vec<Reading>> {
    let entries = fs::read_dir(folder).with_context(|| folder.display().to_string())?;
    let mut paths = entries
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "csv"));
    paths.sort();
    let mut readings = Vec::new();
    for path in paths {
        let read = || anyhow::Ok(Reader::new(File::open(&path)?)?.collect::<Result<Vec<_>, _>>()?);
        readings.extend(read().with_context(|| path.display().to_string())?);
    }
    ensure!(
        !readings.is_empty(),
        "{} has no *.csv recording",
        folder.display()
    );
    Ok(readings)
}

/// Writes readings as a recording.
pub fn write(output: impl Write, readings: impl IntoIterator<Item = Reading>) -> Result<()> {
    let mut writer = Writer::new(output)?;
    for reading in readings {
        writer.write(&reading)?;
    }
    Ok(writer.flush()?)
}
