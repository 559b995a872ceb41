//! Writes a recording.

use super::{Error, columns};
use crate::Reading;
use std::io;

/// Writes readings in every column, leaving empty what was not measured.
pub struct Writer<W: io::Write>(csv::Writer<W>);

impl<W: io::Write> Writer<W> {
    /// Writes the header.
    pub fn new(output: W) -> Result<Self, Error> {
        let mut csv = csv::Writer::from_writer(output);
        csv.write_record(columns::names())?;
        Ok(Self(csv))
    }

    /// Adds a row.
    pub fn write(&mut self, reading: &Reading) -> Result<(), Error> {
        let values: Vec<_> = columns::values(reading).collect();
        Ok(self.0.serialize((reading.t_s, values))?)
    }

    /// Passes on what is buffered. Dropping does so too, but hides a failure.
    pub fn flush(&mut self) -> Result<(), Error> {
        Ok(self.0.flush()?)
    }
}
