//! Recordings: readings as CSV, a row each. `docs/recordings.md` has the format.

mod clock;
mod columns;
mod heart;
mod keys;
mod lines;
mod names;
mod pace;
mod reader;
mod rows;
pub mod table;
mod units;
mod writer;

pub use heart::{holds_heart, read_heart, write_heart};
pub use keys::{holds_entries, holds_keys, read_entries, read_keys, write_entries, write_keys};
pub use reader::{Reader, read_motion};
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
        "no header with a time and a sensor in the first {HEADER_WITHIN} lines; \
         a recording starts with t_s,ax_g,ay_g,az_g,gx_rads,gy_rads,gz_rads"
    )]
    NoHeader,
    /// No line names these columns.
    #[error("no header with {0} in the first {HEADER_WITHIN} lines")]
    NoColumns(String),
    /// There is a header and nothing else.
    #[error("there are no rows below the header")]
    NoRows,
    /// The usual hold of a key is this long.
    #[error("keys are held for about {0} ms; give down_ms and up_ms in milliseconds")]
    HoldUnit(f64),
    /// The times give no rate that a heartbeat can be judged at.
    #[error("a heartbeat needs 125 to 10,000 rows a second, oldest first, with t_s in seconds")]
    HeartRate,
    /// No row has what motion is judged by.
    #[error("no row has readings of the accelerometer and the gyroscope")]
    NoMotion,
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
    /// No key has this name.
    #[error("keys need Linux's names, such as a, space, leftshift and unknown; {0:?} is none")]
    KeyName(String),
    /// It is beyond [`table::MAX_ROWS`].
    #[error("more than {} rows", table::MAX_ROWS)]
    TooManyRows,
    /// Something that is particular to one kind of table.
    #[error("{0}")]
    Other(&'static str),
    /// A value that is needed is empty.
    #[error("{0} has no value")]
    MissingValue(String),
    /// A value cannot be read.
    #[error("{column} is {text:?}, which is not a number")]
    NotANumber {
        /// The column.
        column: String,
        /// What it holds.
        text: String,
    },
    /// A time cannot be read.
    #[error("{column} is {text:?}, which is neither a number nor like 2024-01-31 16:21:10.02")]
    NotATime {
        /// The column.
        column: String,
        /// What it holds.
        text: String,
    },
    /// The header lacks a sensor that motion needs, and these columns would give it.
    #[error("motion needs the {0} at {MIN_RATE_HZ} Hz or more, and there are no columns like {1}")]
    NoSensor(&'static str, &'static str),
    /// Neither the header nor the data gives a unit that motion needs, and these names would.
    #[error("the unit of {0} is not stated and the values do not settle it; name the column {1}")]
    UnknownUnit(&'static str, &'static str),
    /// Motion is sampled too slowly to be judged.
    #[error("rows are {0:.3} s apart, and motion needs {MIN_RATE_HZ} Hz or more")]
    TooSlow(f64),
    /// The time stamps are rounded too far for motion.
    #[error(
        "rows share their times, which are {0:.3} s apart, and motion needs {MIN_RATE_HZ} Hz \
         or more; save the times with their fractions of a second"
    )]
    CoarseTimes(f64),
    /// The newest row comes first.
    #[error("time runs backwards; sort the rows oldest first")]
    Backwards,
}

impl From<csv::Error> for Error {
    fn from(error: csv::Error) -> Self {
        Self::Io(error.into())
    }
}
