//! A small table with named columns, as people really save it.

use super::columns::number;
use super::lines::{Lines, Splitter};
use super::rows::DELIMITERS;
use super::{Error, Fault, HEADER_WITHIN, names};
use std::io;

/// The most rows that are read.
pub const MAX_ROWS: usize = 10_000_000;

/// A column that is looked for.
#[derive(Clone, Copy)]
pub struct Column {
    /// Its name, then its other spellings, all parted by spaces. Case and punctuation do not count.
    pub names: &'static str,
    /// Whether a table without it is refused.
    pub is_needed: bool,
}

impl Column {
    /// A column that every table has.
    pub const fn needed(names: &'static str) -> Self {
        Self {
            names,
            is_needed: true,
        }
    }

    /// A column that a table may lack.
    pub const fn optional(names: &'static str) -> Self {
        Self {
            names,
            is_needed: false,
        }
    }

    fn name(self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    fn find(self, header: &[String]) -> Result<Option<usize>, Fault> {
        let places =
            |name: String| (0..header.len()).filter(move |at| header.get(*at) == Some(&name));
        for mut places in self.names.split(' ').map(names::plain).map(places) {
            match (places.next(), places.next()) {
                (None, _) => {}
                (place, None) => return Ok(place),
                _ => return Err(Fault::RepeatedColumn(self.name())),
            }
        }
        if self.is_needed {
            Err(Fault::MissingColumn(self.name()))
        } else {
            Ok(None)
        }
    }
}

/// One value of a row.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    column: &'static str,
    /// Empty where there is none.
    pub text: &'a str,
}

impl<'a> Cell<'a> {
    /// Its text, which must be there.
    pub fn required(self) -> Result<&'a str, Fault> {
        Some(self.text)
            .filter(|text| !text.is_empty())
            .ok_or_else(|| Fault::MissingValue(self.column.into()))
    }

    /// Its finite number, which must be there.
    pub fn number(self) -> Result<f64, Fault> {
        let value = number(self.required()?).filter(|value: &f64| value.is_finite());
        value.ok_or_else(|| Fault::NotANumber {
            column: self.column.into(),
            text: self.text.into(),
        })
    }

    /// Its finite number, if it is not empty.
    pub fn optional_number(self) -> Result<Option<f64>, Fault> {
        (!self.text.is_empty()).then(|| self.number()).transpose()
    }
}

/// Gives each row's cells to `read`, in the order of `columns`. A header may come again.
pub fn read_table<const N: usize, T>(
    input: impl io::Read,
    columns: [Column; N],
    mut read: impl FnMut([Cell; N]) -> Result<T, Fault>,
) -> Result<Vec<T>, Error> {
    let (mut lines, mut rows, mut layout) = (Lines::new(input), Vec::new(), None::<Layout<N>>);
    while let Some(line) = lines.read()? {
        let mut fault = None;
        if let Some(Layout {
            splitter,
            places,
            width,
        }) = &mut layout
        {
            let cells = splitter.cells(&line)?;
            if cells.iter().all(|cell| cell.is_empty()) || line.starts_with("# ") {
                continue;
            }
            let cell = |(column, place): (Column, Option<usize>)| Cell {
                column: column.name(),
                text: place
                    .and_then(|place| cells.get(place).copied())
                    .unwrap_or_default(),
            };
            let row = match cells.iter().skip(*width).all(|cell| cell.is_empty()) {
                true if rows.len() == MAX_ROWS => Err(Fault::TooManyRows),
                true => read(places.map(cell)),
                false => Err(Fault::TooManyValues),
            };
            match row {
                Ok(row) => {
                    rows.push(row);
                    continue;
                }
                Err(cause) => fault = Some(cause),
            }
        }
        match (Layout::headed_by(&line, columns), fault) {
            (Some(Ok(next)), _) => layout = Some(next),
            (_, Some(fault)) | (Some(Err(fault)), _) => return Err(lines.blame(fault)),
            (None, None) if lines.number() >= HEADER_WITHIN => break,
            (None, None) => {}
        }
    }
    let needed = columns
        .iter()
        .filter(|column| column.is_needed)
        .map(|column| column.name());
    layout
        .map(|_| rows)
        .ok_or_else(|| Error::NoColumns(needed.collect::<Vec<_>>().join(",")))
}

/// Whether a file has the columns that are needed.
pub fn has_columns<const N: usize>(input: impl io::Read, columns: [Column; N]) -> bool {
    let mut lines = Lines::new(input);
    let mut first = (0..HEADER_WITHIN).map_while(|_| lines.read().ok()?);
    first
        .find_map(|line| Layout::headed_by(&line, columns))
        .is_some_and(|layout| layout.is_ok())
}

struct Layout<const N: usize> {
    splitter: Splitter,
    places: [(Column, Option<usize>); N],
    width: usize,
}

impl<const N: usize> Layout<N> {
    /// `None` unless the line is meant as a header. A title may well hold one known word.
    fn headed_by(line: &str, columns: [Column; N]) -> Option<Result<Self, Fault>> {
        DELIMITERS.into_iter().find_map(|delimiter| {
            let mut splitter = Splitter::new(delimiter);
            let header: Vec<_> = splitter
                .cells(line)
                .ok()?
                .into_iter()
                .map(names::plain)
                .collect();
            let found = columns.map(|column| column.find(&header));
            let is_named = |found: &&Result<_, _>| {
                matches!(found, Ok(Some(_)) | Err(Fault::RepeatedColumn(_)))
            };
            if found.iter().filter(is_named).count() < 2 {
                return None;
            }
            let mut places = columns.map(|column| (column, None));
            for ((_, place), found) in places.iter_mut().zip(found) {
                match found {
                    Ok(found) => *place = found,
                    Err(fault) => return Some(Err(fault)),
                }
            }
            Some(Ok(Self {
                splitter,
                places,
                width: header.len(),
            }))
        })
    }
}
