//! Reads a recording as it arrives.

use super::pace::Pace;
use super::rows::{Row, Rows};
use super::table::MAX_ROWS;
use super::units::{Units, Unstated};
use super::{Error, Fault};
use crate::Reading;
use std::collections::VecDeque;
use std::io;

/// How many rows settle the units that a header leaves out: a minute at 50 Hz.
const ROWS_AHEAD: usize = 3000;

/// The readings of a recording, or of several joined end to end. It ends after its first error.
///
/// A row is delivered as soon as it arrives, unless its header leaves units to be settled.
pub struct Reader<R> {
    rows: Rows<R>,
    ahead: VecDeque<Result<Row, Error>>,
    units: Units,
    pace: Pace,
    failed: bool,
}

impl<R: io::Read> Reader<R> {
    /// Reads as far as the header. It takes any rate and any of the sensors: where a file has some
    /// of a [`Motion`](crate::Motion) but no accelerometer or no gyroscope, those values are NaN.
    pub fn new(input: R) -> Result<Self, Error> {
        Rows::new(input, false).map(Self::of)
    }

    /// As [`Self::new`], but fails where motion could not be judged, and says why.
    pub fn for_motion(input: R) -> Result<Self, Error> {
        Rows::new(input, true).map(Self::of)
    }

    /// All of the readings, of which there may be [`MAX_ROWS`].
    pub fn whole(self) -> Result<Vec<Reading>, Error> {
        self.at_most(MAX_ROWS)
    }

    fn at_most(mut self, rows: usize) -> Result<Vec<Reading>, Error> {
        let readings = self.by_ref().take(rows).collect::<Result<_, _>>()?;
        match self.next_row()? {
            None => Ok(readings),
            Some(Row { line, .. }) => Err(Error::Line {
                line,
                fault: Fault::TooManyRows,
            }),
        }
    }

    fn of(rows: Rows<R>) -> Self {
        Self {
            rows,
            ahead: VecDeque::new(),
            units: Units::settle(Unstated::default(), &[]),
            pace: Pace::default(),
            failed: false,
        }
    }

    fn next_row(&mut self) -> Result<Option<Row>, Error> {
        let next = self.ahead.pop_front();
        next.or_else(|| self.rows.read().transpose()).transpose()
    }

    fn read(&mut self) -> Result<Option<Reading>, Error> {
        let Some(row) = self.next_row()? else {
            return Ok(None);
        };
        if let Some(unstated) = row.opens {
            let mut first = vec![row.reading];
            if unstated != Unstated::default() {
                first.extend(self.look_ahead());
            }
            (self.units, self.pace) = (Units::settle(unstated, &first), Pace::default());
        }
        let (reading, line) = (self.units.convert(row.reading), row.line);
        if self.rows.is_for_motion && reading.motion.is_some() {
            let checked = self.units.check_motion(&reading);
            let checked = checked.and_then(|()| self.pace.check(reading.t_s));
            checked.map_err(|fault| Error::Line { line, fault })?;
        }
        Ok(Some(reading))
    }

    /// The next readings under this header. They, and what ends them, wait in `ahead`.
    fn look_ahead(&mut self) -> Vec<Reading> {
        let mut readings = Vec::new();
        while readings.len() < ROWS_AHEAD
            && let Some(row) = self.rows.read().transpose()
        {
            let continuing = row.as_ref().ok().filter(|row| row.opens.is_none());
            let reading = continuing.map(|row| row.reading);
            self.ahead.push_back(row);
            let Some(reading) = reading else { break };
            readings.push(reading);
        }
        readings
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

/// A whole recording that is fit to judge motion by.
pub fn read_motion(input: &mut dyn io::Read) -> Result<Vec<Reading>, Error> {
    let readings = Reader::for_motion(input)?.whole()?;
    if readings.iter().all(|reading| reading.motion.is_none()) {
        return Err(Error::NoMotion);
    }
    Ok(readings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_row_beyond_the_limit_is_refused() {
        let reader = || Reader::new(&b"t_s,pressure_hpa\n0,1013\n1,1013\n2,1013\n"[..]).unwrap();
        assert_eq!(reader().at_most(3).unwrap().len(), 3);
        let error = reader().at_most(2).unwrap_err().to_string();
        assert!(error.starts_with("line 4: more than"), "{error}");
    }
}
