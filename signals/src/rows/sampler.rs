//! Readings to rows: the latest orientation and weather, once a period.

use crate::Reading;
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use std::time::Duration;

const WIDTH: usize = 6;

/// An older value is from a sensor that has stopped.
const MAX_AGE_S: f64 = 10.0;
/// Allows for rounded times.
const EARLY: f64 = 0.01;
/// No sensor reads as much, in any unit.
const MAX_VALUE: f32 = 1e6;

/// Roll, pitch, yaw, pressure, humidity and temperature, as far as they were measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Row(pub [Option<f32>; WIDTH]);

/// Some of a row's columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Columns([bool; WIDTH]);

impl Columns {
    /// Those that most of the rows have.
    pub fn of(rows: &[Row]) -> Self {
        let having = |at| {
            rows.iter()
                .filter(move |row| matches!(row.0.get(at), Some(Some(_))))
        };
        Self(std::array::from_fn(|at| {
            2 * having(at).count() > rows.len()
        }))
    }

    /// Those that both have.
    pub fn and(mut self, other: Self) -> Self {
        self.0
            .iter_mut()
            .zip(other.0)
            .for_each(|(own, other)| *own &= other);
        self
    }

    /// How many they are.
    pub fn count(self) -> usize {
        self.0.into_iter().filter(|has| *has).count()
    }

    /// These columns of the rows that have them all.
    pub fn table(self, rows: &[Row]) -> Array2<f64> {
        let cells = |row: &Row| {
            row.0
                .into_iter()
                .zip(self.0)
                .filter_map(|(cell, has)| has.then_some(cell))
        };
        let whole = rows
            .iter()
            .filter(|row| cells(row).all(|cell| cell.is_some()));
        let values: Vec<_> = whole.flat_map(cells).flatten().map(f64::from).collect();
        let shape = (values.len() / self.count().max(1), self.count());
        Array2::from_shape_vec(shape, values).unwrap_or_default()
    }
}

/// Takes a row whenever one is due.
#[derive(Clone, Debug, Default)]
pub struct Sampler {
    last_s: Option<f64>,
    /// When each column was last measured, and its value.
    latest: [Option<(f64, f32)>; WIDTH],
}

impl Sampler {
    /// Takes the next reading. It gives no row while nothing of a row is measured.
    pub fn push(&mut self, reading: &Reading, period: Duration) -> Option<Row> {
        let (t_s, period_s) = (
            Some(reading.t_s).filter(|t_s| t_s.is_finite())?,
            period.as_secs_f64(),
        );
        if self
            .last_s
            .is_some_and(|last_s| t_s < last_s - Reading::MAX_DISORDER_S)
        {
            *self = Self::default();
        }
        let angles = reading.motion.and_then(|motion| motion.orientation_deg);
        let air = reading.surroundings.unwrap_or_default();
        let values = angles
            .map_or([None; 3], |angles| angles.map(|angle| Some(signed(angle))))
            .into_iter();
        let values = values.chain([air.pressure_hpa, air.humidity_pct, air.temperature_c]);
        for (latest, value) in self.latest.iter_mut().zip(values) {
            *latest = value
                .filter(|value| value.abs() <= MAX_VALUE)
                .map(|value| (t_s, value))
                .or(*latest);
        }

        let due_s = self.last_s.map_or(t_s, |last_s| last_s + period_s);
        let fresh = |(then_s, value): (f64, f32)| (t_s - then_s <= MAX_AGE_S).then_some(value);
        let row = Row(self.latest.map(|latest| latest.and_then(fresh)));
        if t_s < due_s - EARLY * period_s || row == Row::default() {
            return None;
        }
        self.last_s = Some(if t_s < due_s + period_s { due_s } else { t_s });
        Some(row)
    }
}

/// Some loggers count angles from 0 to 360, and others from -180 to 180.
fn signed(degrees: f32) -> f32 {
    if degrees > 180.0 {
        degrees - 360.0
    } else {
        degrees
    }
}

/// Every row of a recording.
pub fn sample(readings: impl IntoIterator<Item = Reading>, period: Duration) -> Vec<Row> {
    let mut sampler = Sampler::default();
    readings
        .into_iter()
        .filter_map(|reading| sampler.push(&reading, period))
        .collect()
}
