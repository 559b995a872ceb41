//! Recordings of an electrocardiogram.

use super::table::{Column, has_columns, read_table};
use super::{Error, Fault};
use crate::heart::{RATES_HZ, Trace};
use std::io;

const COLUMNS: [Column; 2] = [
    Column::needed("t_s time_s time t seconds"),
    Column::needed("ecg_mv ecg ekg ecg_uv ecg_v"),
];
/// A longer step between rows is a gap, and no part of the sampling rate.
const LONGEST_STEP_S: f64 = 0.1;

/// Whether a recording is of a heart.
pub fn holds_heart(input: impl io::Read) -> bool {
    has_columns(input, COLUMNS)
}

/// The trace of a recording. Its rows are taken as evenly spaced, and gaps are closed.
pub fn read_heart(input: impl io::Read) -> Result<Trace, Error> {
    let (mut last_s, mut steps, mut span_s) = (None, 0.0, 0.0);
    let samples = read_table(input, COLUMNS, |[time, ecg]| {
        let (t_s, sample) = (time.number()?, ecg.number()?);
        match last_s.replace(t_s).map(|last_s| t_s - last_s) {
            Some(step_s) if step_s.abs() > LONGEST_STEP_S => {}
            Some(..0.0) => return Err(Fault::Backwards),
            Some(step_s) => (steps, span_s) = (steps + 1.0, span_s + step_s),
            None => {}
        }
        Ok(sample as f32)
    })?;
    // Rounded times must not put a rate just outside the range.
    let rate_hz = (steps / span_s * 1e3_f64).round() / 1e3;
    match samples.is_empty() {
        true => Err(Error::NoRows),
        false if RATES_HZ.contains(&rate_hz) => Ok(Trace { rate_hz, samples }),
        false => Err(Error::HeartRate),
    }
}

/// Writes a trace as a recording.
pub fn write_heart(output: impl io::Write, trace: &Trace) -> Result<(), Error> {
    let mut csv = csv::Writer::from_writer(output);
    csv.write_record(["t_s", "ecg_mv"])?;
    for (at, sample) in trace.samples.iter().enumerate() {
        csv.serialize((format!("{:.6}", at as f64 / trace.rate_hz), sample))?;
    }
    Ok(csv.flush()?)
}
