//! Which column holds which value.

use super::Fault;
use crate::{Motion, Reading, Surroundings};

pub const TIME: &str = "t_s";
const ACCEL: [&str; 3] = ["ax_g", "ay_g", "az_g"];
const GYRO: [&str; 3] = ["gx_rads", "gy_rads", "gz_rads"];
const ORIENTATION: [&str; 3] = ["roll_deg", "pitch_deg", "yaw_deg"];
const MAG: [&str; 3] = ["mx_ut", "my_ut", "mz_ut"];
const SURROUNDINGS: [&str; 3] = ["pressure_hpa", "humidity_pct", "temperature_c"];

/// The columns after the time, in the order that they are written.
pub fn names() -> impl Iterator<Item = &'static str> {
    [ACCEL, GYRO, ORIENTATION, MAG, SURROUNDINGS]
        .into_iter()
        .flatten()
}

/// A reading's values in the order of [`names`].
pub fn values(reading: &Reading) -> impl Iterator<Item = Option<f32>> {
    let motion = reading.motion;
    let air = reading.surroundings.unwrap_or_default();
    let vectors = [
        motion.map(|motion| motion.accel_g),
        motion.map(|motion| motion.gyro_rads),
        motion.and_then(|motion| motion.orientation_deg),
        motion.and_then(|motion| motion.mag_ut),
    ];
    vectors
        .into_iter()
        .flat_map(|vector| vector.map_or([None; 3], |vector| vector.map(Some)))
        .chain([air.pressure_hpa, air.humidity_pct, air.temperature_c])
}

/// Where one file keeps each column.
pub struct Layout {
    positions: Vec<(&'static str, usize)>,
    width: usize,
}

impl Layout {
    /// Whether these cells are meant as a header.
    pub fn is_header(cells: &[&str]) -> bool {
        cells.iter().any(|cell| cell.eq_ignore_ascii_case(TIME))
    }

    /// Finds the known columns in a header. Others are ignored.
    pub fn new(header: &[&str]) -> Result<Self, Fault> {
        let mut layout = Self {
            positions: Vec::new(),
            width: header.len(),
        };
        for (position, cell) in header.iter().enumerate() {
            if let Some(name) = names()
                .chain([TIME])
                .find(|name| cell.eq_ignore_ascii_case(name))
            {
                if layout.position(name).is_some() {
                    return Err(Fault::RepeatedColumn(name));
                }
                layout.positions.push((name, position));
            }
        }
        let has = |name: &str| layout.position(name).is_some();
        let optional = [ORIENTATION, MAG]
            .into_iter()
            .filter(|names| names.iter().any(|name| has(name)));
        match [ACCEL, GYRO]
            .into_iter()
            .chain(optional)
            .flatten()
            .find(|name| !has(name))
        {
            Some(name) => Err(Fault::MissingColumn(name)),
            None => Ok(layout),
        }
    }

    /// The reading in a row.
    pub fn reading(&self, row: &[&str]) -> Result<Reading, Fault> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(Fault::TooManyValues);
        }
        Ok(Reading {
            t_s: self.number(row, TIME)?.ok_or(Fault::MissingValue(TIME))?,
            motion: self.motion(row)?,
            surroundings: self.surroundings(row)?,
        })
    }

    fn motion(&self, row: &[&str]) -> Result<Option<Motion>, Fault> {
        let values = self.all_or_none(row, [ACCEL, GYRO])?;
        let Some([accel_g, gyro_rads]) = values else {
            return Ok(None);
        };
        Ok(Some(Motion {
            accel_g,
            gyro_rads,
            mag_ut: self.all_or_none(row, [MAG])?.map(|[vector]| vector),
            orientation_deg: self.all_or_none(row, [ORIENTATION])?.map(|[vector]| vector),
        }))
    }

    fn surroundings(&self, row: &[&str]) -> Result<Option<Surroundings>, Fault> {
        let [pressure, humidity, temperature] = SURROUNDINGS.map(|name| self.number(row, name));
        let air = Surroundings {
            pressure_hpa: pressure?,
            humidity_pct: humidity?,
            temperature_c: temperature?,
        };
        Ok((air != Surroundings::default()).then_some(air))
    }

    fn all_or_none<const N: usize>(
        &self,
        row: &[&str],
        vectors: [[&'static str; 3]; N],
    ) -> Result<Option<[[f32; 3]; N]>, Fault> {
        let names = vectors.as_flattened();
        if names.iter().all(|name| self.cell(row, name).is_none()) {
            return Ok(None);
        }
        let mut values = [[0.0; 3]; N];
        for (value, name) in values.as_flattened_mut().iter_mut().zip(names) {
            *value = self.number(row, name)?.ok_or(Fault::MissingValue(name))?;
        }
        Ok(Some(values))
    }

    fn number<T: std::str::FromStr>(
        &self,
        row: &[&str],
        column: &'static str,
    ) -> Result<Option<T>, Fault> {
        let parse = |text: &str| {
            let number = text.replace(',', ".").parse();
            number.map_err(|_| Fault::NotANumber {
                column,
                text: text.into(),
            })
        };
        self.cell(row, column).map(parse).transpose()
    }

    fn cell<'a>(&self, row: &[&'a str], name: &str) -> Option<&'a str> {
        row.get(self.position(name)?)
            .copied()
            .filter(|cell| !cell.is_empty())
    }

    fn position(&self, name: &str) -> Option<usize> {
        let found = self.positions.iter().find(|(known, _)| *known == name);
        found.map(|(_, position)| *position)
    }
}
