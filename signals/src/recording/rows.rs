//! Lines to readings as they are written, under one header after another.

use super::columns::Layout;
use super::lines::{Lines, Splitter};
use super::units::Unstated;
use super::{Error, Fault, HEADER_WITHIN};
use crate::Reading;
use std::io;

pub const DELIMITERS: [u8; 4] = *b",;\t|";

pub struct Row {
    pub line: u64,
    pub reading: Reading,
    /// On the first row under a header: the units that are still to be settled.
    pub opens: Option<Unstated>,
}

pub struct Rows<R> {
    lines: Lines<R>,
    table: Table,
    pub is_for_motion: bool,
}

impl<R: io::Read> Rows<R> {
    /// Reads as far as the header.
    pub fn new(input: R, is_for_motion: bool) -> Result<Self, Error> {
        let mut lines = Lines::new(input);
        for _ in 0..HEADER_WITHIN {
            let line = lines.read()?.ok_or(Error::NoHeader)?;
            if let Some(table) = Table::headed_by(&line, is_for_motion) {
                return Ok(Self {
                    table: table.map_err(|fault| lines.blame(fault))?,
                    lines,
                    is_for_motion,
                });
            }
        }
        Err(Error::NoHeader)
    }

    pub fn read(&mut self) -> Result<Option<Row>, Error> {
        while let Some(line) = self.lines.read()? {
            let table = &mut self.table;
            let cells = table.splitter.cells(&line)?;
            if cells.iter().all(|cell| cell.is_empty()) {
                continue;
            }
            let fault = match table.layout.reading(&cells) {
                Ok(reading) => {
                    let is_first = std::mem::take(&mut table.is_fresh);
                    return Ok(Some(Row {
                        line: self.lines.number(),
                        reading,
                        opens: is_first.then(|| table.layout.unstated()),
                    }));
                }
                Err(_) if table.is_fresh && table.layout.take_units(&cells) => continue,
                Err(fault) => fault,
            };
            match Table::headed_by(&line, self.is_for_motion) {
                Some(next) => self.table = next.map_err(|fault| self.lines.blame(fault))?,
                None if line.starts_with("# ") => {}
                None => return Err(self.lines.blame(fault)),
            }
        }
        Ok(None)
    }
}

/// The rows under one header.
struct Table {
    splitter: Splitter,
    layout: Layout,
    is_fresh: bool,
}

impl Table {
    /// `None` unless the line is meant as a header.
    fn headed_by(line: &str, is_for_motion: bool) -> Option<Result<Self, Fault>> {
        let mut present = DELIMITERS
            .into_iter()
            .filter(|d| line.as_bytes().contains(d));
        present.find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let cells = splitter.cells(line).ok()?;
            let layout = Layout::is_header(&cells).then(|| Layout::new(&cells))?;
            Some(layout.and_then(|layout| {
                if is_for_motion {
                    layout.check_motion()?;
                }
                Ok(Self {
                    splitter,
                    layout,
                    is_fresh: true,
                })
            }))
        })
    }
}
