//! A recording played as a sensor.

use super::error::Error;
use super::fifo::{self, Waiting};
use super::supervisor::{Sensor, Supervisor};
use super::vetting::{Flaw, Vetting};
use signals::Reading;
use signals::recording::{self, Fault, Reader};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileTypeExt;
use std::path::PathBuf;
use std::time::Duration;

/// A batch is this much real time, as from the Sense HAT, but never more than `LARGEST_BATCH`.
const BATCH_S: f64 = 0.2;
const LARGEST_BATCH: usize = 50;

/// A longer step in time is where two recordings were joined, not something to wait for.
const LONGEST_STEP_S: f64 = 60.0;

struct Player {
    path: PathBuf,
    speed: f64,
    vetting: Vetting,
}

/// It keeps its place through sleep, so it waits there instead of returning to the supervisor.
pub fn sensor(path: PathBuf, speed: f64) -> Sensor {
    let (mut played, device, vetting) = (false, path.clone(), Vetting::default());
    let mut player = Player {
        path,
        speed,
        vetting,
    };
    Sensor {
        name: "recording",
        judges: true,
        device,
        driver: Box::new(move |supervisor| {
            if !played {
                let file = fifo::open(&player.path)?;
                if is_pipe(&file)? {
                    return player.follow(file, supervisor);
                }
                played = true;
                player.play(file, supervisor)?;
            }
            Err(Error::Ended)
        }),
    }
}

impl Player {
    fn follow(&mut self, mut pipe: File, supervisor: &Supervisor) -> Result<(), Error> {
        let mut trouble = None;
        while supervisor.wait_until_awake() && is_pipe(&pipe)? {
            self.report(trouble.as_ref(), supervisor);
            if fifo::is_ready(&pipe)? {
                let mut stream = Waiting {
                    pipe: &pipe,
                    supervisor,
                };
                trouble = self.play(&mut stream, supervisor).err();
                if let Some(flaw) = trouble.as_ref().and_then(flaw_of_clock) {
                    self.vetting.condemn(flaw);
                    self.report(None, supervisor);
                }
                if trouble.is_some() {
                    io::copy(&mut stream, &mut io::sink())?;
                }
                // Opened before the old one closes, or a writer in between would lose its bytes.
                pipe = fifo::open(&self.path)?;
            }
        }
        Ok(())
    }

    fn play(&mut self, source: impl Read, supervisor: &Supervisor) -> Result<(), Error> {
        let mut readings = Reader::for_motion(source)?;
        let mut last_s = None;
        loop {
            let (mut batch, mut real_s) = (Vec::<Reading>::new(), 0.0);
            let mut end = None;
            while end.is_none() && batch.len() < LARGEST_BATCH && real_s < BATCH_S {
                match readings.next() {
                    Some(Ok(reading @ Reading { t_s, .. })) => {
                        let step_s = t_s - last_s.replace(t_s).unwrap_or(t_s);
                        if (0.0..=LONGEST_STEP_S).contains(&step_s) {
                            real_s += step_s / self.speed;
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
                let sound = batch.into_iter().filter_map(|new| self.vetting.pass(new));
                let sound = sound.collect();
                self.report(None, supervisor);
                supervisor.deliver(sound);
            }
            if let Some(end) = end {
                return Ok(end.map(drop)?);
            }
        }
    }

    fn report(&self, trouble: Option<&Error>, supervisor: &Supervisor) {
        match self.vetting.flaw() {
            Some(flaw) => supervisor.failed(&flaw.into()),
            None => supervisor.working(trouble),
        }
    }
}

/// The mistakes that are a failing sensor's, though the reader finds them first.
fn flaw_of_clock(error: &Error) -> Option<Flaw> {
    let Error::Malformed(recording::Error::Line { fault, .. }) = error else {
        return None;
    };
    match fault {
        Fault::Backwards => Some(Flaw::Backwards),
        Fault::NotATime { .. } => Some(Flaw::Absurd("clock")),
        _ => None,
    }
}

fn is_pipe(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.file_type().is_fifo())
}
