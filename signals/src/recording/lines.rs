//! Bytes to numbered lines of bounded length, and a line to cells.
//!
//! Lines are cut before the CSV parser sees them, so that a stray quote cannot swallow the rest of
//! an endless stream.

use super::{Error, Fault, MAX_LINE_LEN};
use csv::StringRecord;
use encoding_rs_io::DecodeReaderBytes;
use std::io::{self, BufReader, Cursor, Read, SeekFrom};

/// The lines of a text, ended by LF, CRLF or CR.
pub struct Lines<R> {
    bytes: io::Bytes<BufReader<DecodeReaderBytes<R, Vec<u8>>>>,
    number: u64,
    after_cr: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            bytes: BufReader::new(DecodeReaderBytes::new(input)).bytes(),
            number: 0,
            after_cr: false,
        }
    }

    /// Returns as soon as a line has ended, without waiting for more input.
    pub fn read(&mut self) -> Result<Option<String>, Error> {
        self.number += 1;
        let mut line = Vec::new();
        loop {
            let byte = self.bytes.next().transpose()?;
            let after_cr = std::mem::replace(&mut self.after_cr, byte == Some(b'\r'));
            match byte {
                Some(b'\n') if after_cr => {}
                None if line.is_empty() => return Ok(None),
                None | Some(b'\n' | b'\r') => {
                    return Ok(Some(String::from_utf8_lossy(&line).into()));
                }
                Some(_) if line.len() == MAX_LINE_LEN => return Err(self.blame(Fault::TooLong)),
                Some(byte) => line.push(byte),
            }
        }
    }

    /// The number of the line last read, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// An error about the line last read.
    pub fn blame(&self, fault: Fault) -> Error {
        Error::Line {
            line: self.number,
            fault,
        }
    }
}

/// Splits lines at one delimiter. It keeps its parser, which is slow to build.
pub struct Splitter {
    delimiter: u8,
    parser: csv::Reader<Cursor<String>>,
    unquoted: StringRecord,
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(delimiter).flexible(true);
        let mut parser = builder.has_headers(false).from_reader(Cursor::default());
        // Otherwise seeking would first read a line as the header.
        parser.set_headers(StringRecord::new());
        Self {
            delimiter,
            parser,
            unquoted: StringRecord::new(),
        }
    }

    /// The cells, without the space around them.
    pub fn cells<'a>(&'a mut self, line: &'a str) -> Result<Vec<&'a str>, Error> {
        // Nearly every line is without quotes, and needs no copy.
        if !line.contains('"') {
            let cells = line.split(char::from(self.delimiter));
            return Ok(cells.map(str::trim).collect());
        }
        line.clone_into(self.parser.get_mut().get_mut());
        let start = csv::Position::new();
        self.parser.seek_raw(SeekFrom::Start(0), start)?;
        self.parser.read_record(&mut self.unquoted)?;
        Ok(self.unquoted.iter().map(str::trim).collect())
    }
}
