//! A file of motion, read whole.

use anyhow::{Context, ensure};
use signals::motion::{Window, windows};
use signals::{MOTION_RATE_HZ, Reading, recording};
use std::fs::File;
use std::path::Path;

/// A longer step is a gap, in which nothing was measured.
const LONGEST_STEP_S: f64 = 1.0;
/// A window's 3 s, less one step at the slowest rate and a margin for rounded times.
const SHORTEST_SPAN_S: f64 = 2.94;

pub struct Recording {
    /// The file's name, without its folder.
    pub name: String,
    pub readings: Vec<Reading>,
    pub windows: Vec<Window>,
}

impl Recording {
    pub fn new(name: String, readings: Vec<Reading>) -> Self {
        Self {
            name,
            windows: windows(readings.iter().copied().chain(held_last(&readings))),
            readings,
        }
    }

    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self::new(name.into(), readings(path, true)?))
    }

    /// As [`Self::read`], but refuses what is shorter than a window.
    pub fn read_enough(path: &Path) -> anyhow::Result<Self> {
        let recording = Self::read(path)?;
        let seconds = recording.measured_s();
        ensure!(
            seconds >= SHORTEST_SPAN_S,
            "{}: it holds {seconds:.1} s of readings, and motion needs 3 s",
            path.display()
        );
        Ok(recording)
    }

    /// Its length without its gaps.
    pub fn measured_s(&self) -> f64 {
        let pairs = self.readings.iter().zip(self.readings.iter().skip(1));
        let steps = pairs.map(|(from, to)| to.t_s - from.t_s);
        steps
            .filter(|step_s| (0.0..=LONGEST_STEP_S).contains(step_s))
            .fold(0.0, |sum, step_s| sum + step_s)
    }

    /// Whether most of it is movement.
    pub fn is_moving(&self) -> bool {
        2 * self.windows.iter().filter(|w| w.is_moving()).count() > self.windows.len()
    }
}

/// A file's readings, timed from 0. Played after another, it thus starts with a gap.
pub fn readings(path: &Path, needs_motion: bool) -> anyhow::Result<Vec<Reading>> {
    let read = || match needs_motion {
        true => recording::read_motion(&mut File::open(path)?),
        false => recording::Reader::new(File::open(path)?)?.whole(),
    };
    let mut readings = read().with_context(|| path.display().to_string())?;
    let start_s = readings.first().map_or(0.0, |first| first.t_s);
    for reading in &mut readings {
        reading.t_s -= start_s;
    }
    Ok(readings)
}

/// The last reading again, at the end of the step that it stands for. Without it, 3 s at a rate
/// below 50 Hz would fall just short of a window.
fn held_last(readings: &[Reading]) -> Option<Reading> {
    let [before, last] = readings.last_chunk()?;
    let t_s = last.t_s + (last.t_s - before.t_s) - 1.0 / MOTION_RATE_HZ;
    (t_s > last.t_s).then_some(Reading { t_s, ..*last })
}
