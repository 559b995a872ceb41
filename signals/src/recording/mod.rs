//! Recordings: readings as CSV, a row each. `docs/signals.md` has the format.

mod columns;
mod lines;
mod reader;
mod writer;

pub use reader::Reader;
pub use writer::Writer;

/// The longest line that is read, in bytes.
pub const MAX_LINE_LEN: usize = 4096;
/// The header must be among this many first lines.
const HEADER_WITHIN: u64 = 100;
/// Slower motion has lost too much to be resampled.
const MIN_RATE_HZ: f64 = 20.0;

/// Why a recording cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file itself fails.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// No line names the columns.
    #[error(
        "no header with a t_s column in the first {HEADER_WITHIN} lines; \
         a recording starts with t_s,ax_g,ay_g,az_g,gx_rads,gy_rads,gz_rads"
    )]
    NoHeader,
    /// One line is at fault.
    #[error("line {line}: {fault}")]
    Line {
        /// Its number, from 1.
        line: u64,
        /// What is wrong with it.
        fault: Fault,
    },
}

/// What is wrong with a line.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// It is over [`MAX_LINE_LEN`].
    #[error("longer than {MAX_LINE_LEN} bytes")]
    TooLong,
    /// The header lacks a column that is needed.
    #[error("the header has no {0} column")]
    MissingColumn(&'static str),
    /// The header names a column twice.
    #[error("the header has two {0} columns")]
    RepeatedColumn(&'static str),
    /// The row is wider than the header.
    #[error("more values than the header has columns; with decimal commas, separate by semicolons")]
    TooManyValues,
    /// A value that is needed is empty.
    #[error("{0} has no value")]
    MissingValue(&'static str),
    /// A value cannot be read.
    #[error("{column} is {text:?}, which is not a number")]
    NotANumber {
        /// The column.
        column: &'static str,
        /// What it holds.
        text: String,
    },
    /// Motion is sampled too slowly to be judged.
    #[error(
        "rows are {0:.3} s apart, and motion needs {MIN_RATE_HZ} Hz or more; t_s is in seconds"
    )]
    TooSlow(f64),
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        Self::Io(error.into())
    }
}

/// A whole recording that is fit to judge motion by.
pub fn read_motion(input: &mut dyn std::io::Read) -> Result<Vec<crate::Reading>, Error> {
    Reader::new(input)?.collect()
}
