//! A recording played as a sensor.

use super::error::Error;
use super::fifo::{self, Waiting};
use super::supervisor::{Sensor, Supervisor};
use signals::Reading;
use signals::recording::Reader;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A batch is this much real time, as from the Sense HAT, but never more than `LARGEST_BATCH`.
const BATCH_S: f64 = 0.2;
const LARGEST_BATCH: usize = 50;

/// A longer step in time is where two recordings were joined, not something to wait for.
const LONGEST_STEP_S: f64 = 60.0;

/// It keeps its place through sleep, so it waits there instead of returning to the supervisor.
pub fn sensor(path: PathBuf, speed: f64) -> Sensor {
    let mut played = false;
    Sensor {
        name: "recording",
        judges: true,
        device: path.clone(),
        driver: Box::new(move |supervisor| {
            if !played {
                let file = fifo::open(&path)?;
                if is_pipe(&file)? {
                    return follow(file, &path, speed, supervisor);
                }
                played = true;
                play(file, speed, supervisor)?;
            }
            Err(Error::Ended)
        }),
    }
}

fn follow(mut pipe: File, path: &Path, speed: f64, supervisor: &Supervisor) -> Result<(), Error> {
    let mut trouble = None;
    while supervisor.wait_until_awake() && is_pipe(&pipe)? {
        supervisor.working(trouble.as_ref());
        if fifo::is_ready(&pipe)? {
            let mut stream = Waiting {
                pipe: &pipe,
                supervisor,
            };
            trouble = play(&mut stream, speed, supervisor).err();
            if trouble.is_some() {
                io::copy(&mut stream, &mut io::sink())?;
            }
            // Opened before the old one closes, or a writer in between would lose its bytes.
            pipe = fifo::open(path)?;
        }
    }
    Ok(())
}

fn play(source: impl Read, speed: f64, supervisor: &Supervisor) -> Result<(), Error> {
    let mut readings = Reader::for_motion(source)?;
    let mut last_s = None;
    loop {
        let (mut batch, mut real_s) = (Vec::<Reading>::new(), 0.0);
        let mut end = None;
        while end.is_none() && batch.len() < LARGEST_BATCH && real_s < BATCH_S {
            match readings.next() {
                Some(Ok(reading)) => {
                    let step_s = reading.t_s - last_s.replace(reading.t_s).unwrap_or(reading.t_s);
                    if (0.0..=LONGEST_STEP_S).contains(&step_s) {
                        real_s += step_s / speed;
                    }
                    batch.push(reading);
                }
                last => end = Some(last.transpose()),
            }
        }
        if !batch.is_empty() {
            supervisor.beat(Duration::try_from_secs_f64(real_s).unwrap_or_default());
            if !supervisor.wait_until_awake() {
                return Ok(());
            }
            supervisor.working(None);
            supervisor.deliver(batch);
        }
        if let Some(end) = end {
            return Ok(end.map(drop)?);
        }
    }
}

fn is_pipe(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.file_type().is_fifo())
}
