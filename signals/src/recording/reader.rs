//! Reads a recording as it arrives.

use super::columns::Layout;
use super::lines::{Lines, Splitter};
use super::{Error, Fault, HEADER_WITHIN, MIN_RATE_HZ};
use crate::Reading;
use std::io;

const DELIMITERS: [u8; 3] = *b",;\t";
/// This many long steps in a row are a slow rate, not gaps.
const SLOW_STEPS: u32 = 10;

/// The readings of a recording, or of several joined end to end. It ends after its first error.
pub struct Reader<R> {
    lines: Lines<R>,
    table: Table,
    failed: bool,
}

impl<R: io::Read> Reader<R> {
    /// Reads as far as the header.
    pub fn new(input: R) -> Result<Self, Error> {
        let mut lines = Lines::new(input);
        for _ in 0..HEADER_WITHIN {
            let line = lines.read()?.ok_or(Error::NoHeader)?;
            if let Some(table) = Table::headed_by(&line) {
                let table = table.map_err(|fault| lines.blame(fault))?;
                return Ok(Self {
                    lines,
                    table,
                    failed: false,
                });
            }
        }
        Err(Error::NoHeader)
    }

    fn read(&mut self) -> Result<Option<Reading>, Error> {
        while let Some(line) = self.lines.read()? {
            let row = self.table.splitter.cells(&line)?;
            if row.iter().all(|c| c.is_empty()) {
                continue;
            }
            match self.table.layout.reading(&row) {
                Ok(reading) => return Ok(Some(reading)),
                Err(fault) => {
                    let next_table = Table::headed_by(&line).unwrap_or(Err(fault));
                    self.table = next_table.map_err(|fault| self.lines.blame(fault))?;
                }
            }
        }
        Ok(None)
    }
}

impl<R: io::Read> Iterator for Reader<R> {
    type Item = Result<Reading, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.failed {
            return None;
        }
        self.read().inspect_err(|_| self.failed = true).transpose()
    }
}

/// The rows under one header.
struct Table {
    splitter: Splitter,
    layout: Layout,
    last_motion_s: Option<f64>,
    slow_steps: u32,
}

impl Table {
    /// `None` unless the line is meant as a header.
    fn headed_by(line: &str) -> Option<Result<Self, Fault>> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let header = splitter.cells(line).ok().filter(|c| Layout::is_header(c))?;
            let layout = Layout::new(&header);
            Some(layout.map(|layout| Self {
                splitter,
                layout,
                last_motion_s: None,
                slow_steps: 0,
            }))
        })
    }

    fn reading(&mut self, row: &[&str]) -> Result<Reading, Fault> {
        let reading = self.layout.reading(row)?;
        if reading.motion.is_some() {
            self.check_rate(reading.t_s)?;
        }
        Ok(reading)
    }

    fn check_rate(&mut self, t_s: f64) -> Result<(), Fault> {
        let step_s = t_s - self.last_motion_s.replace(t_s).unwrap_or(t_s);
        // The margin allows for rounded times.
        if step_s > 1.05 / MIN_RATE_HZ {
            self.slow_steps += 1;
        } else if step_s != 0.0 {
            self.slow_steps = 0;
        }
        if self.slow_steps >= SLOW_STEPS {
            return Err(Fault::TooSlow(step_s));
        }
        Ok(())
    }
}
