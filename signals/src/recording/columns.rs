//! Which column holds which value.

use super::Fault;
use super::clock::Clock;
use super::names::{self, Convert, QUANTITIES, Quantity};
use super::units::Unstated;
use crate::{Motion, Reading, Surroundings};
use std::str::FromStr;

/// Stands in for a sensor that the file has no columns for.
const UNMEASURED: [f32; 3] = [f32::NAN; 3];

/// The columns, in the order that they are written.
pub fn names() -> impl Iterator<Item = &'static str> {
    QUANTITIES.iter().flat_map(|each| each.columns).copied()
}

/// A reading's values, in the order of the [`names`] after the time.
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

/// Where one file keeps each quantity.
pub struct Layout {
    time: Column,
    clock: Clock,
    accel: Option<[Column; 3]>,
    gyro: Option<[Column; 3]>,
    orientation: Option<[Column; 3]>,
    mag: Option<[Column; 3]>,
    air: [Option<[Column; 1]>; 3],
    width: usize,
}

struct Column {
    /// As the file spells it.
    name: String,
    quantity: &'static Quantity,
    position: usize,
    unit: Option<Convert>,
}

impl Layout {
    /// Whether these cells are meant as a header. A title may well hold one known word.
    pub fn is_header(cells: &[&str]) -> bool {
        let names: Vec<_> = cells.iter().copied().map(names::plain).collect();
        let axes = QUANTITIES.iter().flat_map(|each| each.matches(&names));
        axes.filter(|matches| !matches.is_empty()).count() >= 2
    }

    /// Finds the known columns in a header. Others are ignored.
    pub fn new(header: &[&str]) -> Result<Self, Fault> {
        let [time] = find(header, &names::TIME)?.ok_or(Fault::MissingColumn("t_s"))?;
        let optional = |quantity| match find(header, quantity) {
            Err(Fault::MissingColumn(_)) => Ok(None),
            found => found,
        };
        Ok(Self {
            time,
            clock: Clock::default(),
            accel: find(header, &names::ACCEL)?,
            gyro: find(header, &names::GYRO)?,
            orientation: optional(&names::ORIENTATION)?,
            mag: optional(&names::MAG)?,
            air: [
                find(header, &names::PRESSURE)?,
                find(header, &names::HUMIDITY)?,
                find(header, &names::TEMPERATURE)?,
            ],
            width: header.len(),
        })
    }

    /// Takes this row for the columns' units, if it gives the time's. The header's own come first.
    pub fn take_units(&mut self, row: &[&str]) -> bool {
        if self.time.unit_in(row).is_none() {
            return false;
        }
        let vectors = [
            &mut self.accel,
            &mut self.gyro,
            &mut self.orientation,
            &mut self.mag,
        ];
        let axes = vectors.into_iter().flatten().flatten();
        let air = self.air.iter_mut().flatten().flatten();
        for column in axes.chain(air).chain([&mut self.time]) {
            column.unit = column.unit.or(column.unit_in(row));
        }
        true
    }

    /// Whether it has what motion is judged by.
    pub fn check_motion(&self) -> Result<(), Fault> {
        match (&self.accel, &self.gyro) {
            (None, _) => Err(Fault::NoSensor("accelerometer", "ax_g,ay_g,az_g")),
            (_, None) => Err(Fault::NoSensor("gyroscope", "gx_rads,gy_rads,gz_rads")),
            _ => Ok(()),
        }
    }

    /// The units that neither the header nor the rows so far have given.
    pub fn unstated(&self) -> Unstated {
        let is_bare = |columns: &[Column]| columns.iter().any(|column| column.unit.is_none());
        let [pressure, ..] = &self.air;
        Unstated {
            time: self.time.unit.is_none() && !self.clock.has_run(),
            accel: self.accel.as_ref().is_some_and(|axes| is_bare(axes)),
            gyro: self.gyro.as_ref().is_some_and(|axes| is_bare(axes)),
            pressure: pressure.as_ref().is_some_and(|axes| is_bare(axes)),
        }
    }

    /// The reading in a row. Values without a stated unit are as written.
    pub fn reading(&mut self, row: &[&str]) -> Result<Reading, Fault> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err(Fault::TooManyValues);
        }
        Ok(Reading {
            t_s: self.time(row)?,
            motion: self.motion(row)?,
            surroundings: self.surroundings(row)?,
        })
    }

    fn time(&mut self, row: &[&str]) -> Result<f64, Fault> {
        let text = self.time.text(row)?;
        let t_s = match number::<f64>(text) {
            Some(value) => Some(self.time.convert(value)).filter(|t_s| t_s.is_finite()),
            None => self.clock.seconds(text),
        };
        t_s.ok_or_else(|| Fault::NotATime {
            column: self.time.name.clone(),
            text: text.into(),
        })
    }

    fn motion(&self, row: &[&str]) -> Result<Option<Motion>, Fault> {
        let inertial = [&self.accel, &self.gyro];
        let has_inertial = inertial.iter().any(|columns| columns.is_some());
        if has_inertial
            && inertial
                .into_iter()
                .flatten()
                .all(|axes| is_empty(axes, row))
        {
            return Ok(None);
        }
        let [accel_g, gyro_rads] =
            inertial.map(|axes| axes.as_ref().map_or(Ok(UNMEASURED), |axes| read(axes, row)));
        let motion = Motion {
            accel_g: accel_g?,
            gyro_rads: gyro_rads?,
            mag_ut: if_whole(&self.mag, row)?,
            orientation_deg: if_whole(&self.orientation, row)?,
        };
        let has_any = has_inertial || motion.mag_ut.or(motion.orientation_deg).is_some();
        Ok(has_any.then_some(motion))
    }

    fn surroundings(&self, row: &[&str]) -> Result<Option<Surroundings>, Fault> {
        let value = |column| Ok(if_whole(column, row)?.map(|[value]| value));
        let [pressure, humidity, temperature] = self.air.each_ref().map(value);
        let air = Surroundings {
            pressure_hpa: pressure?,
            humidity_pct: humidity?,
            temperature_c: temperature?,
        };
        Ok((air != Surroundings::default()).then_some(air))
    }
}

impl Column {
    fn text<'a>(&self, row: &[&'a str]) -> Result<&'a str, Fault> {
        self.cell(row)
            .ok_or_else(|| Fault::MissingValue(self.name.clone()))
    }

    fn cell<'a>(&self, row: &[&'a str]) -> Option<&'a str> {
        let cell = row.get(self.position).copied();
        cell.filter(|cell| !cell.is_empty())
    }

    fn unit_in(&self, row: &[&str]) -> Option<Convert> {
        self.quantity.unit(&names::plain(self.cell(row)?))
    }

    fn convert(&self, value: f64) -> f64 {
        self.unit.unwrap_or(names::SAME)(value)
    }
}

/// A quantity's columns, if the header has any of them. A unit on one axis holds for all.
fn find<const N: usize>(
    header: &[&str],
    what: &'static Quantity,
) -> Result<Option<[Column; N]>, Fault> {
    let names: Vec<_> = header.iter().copied().map(names::plain).collect();
    let axes = what.matches(&names);
    if axes.iter().all(Vec::is_empty) {
        return Ok(None);
    }
    let shared_unit = axes.iter().find_map(|matches| matches.first()?.unit);
    let column = |(matches, &name): (&Vec<names::Match>, _)| match matches.as_slice() {
        [] => Err(Fault::MissingColumn(name)),
        [best, next, ..] if best.rank == next.rank => Err(Fault::RepeatedColumn(name)),
        [best, ..] => Ok(Column {
            name: header.get(best.position).copied().unwrap_or(name).into(),
            quantity: what,
            position: best.position,
            unit: best.unit.or(shared_unit),
        }),
    };
    let columns = axes.iter().zip(what.columns).map(column);
    Ok(columns.collect::<Result<Vec<_>, _>>()?.try_into().ok())
}

/// `None` unless every axis has a value.
fn if_whole<const N: usize>(
    columns: &Option<[Column; N]>,
    row: &[&str],
) -> Result<Option<[f32; N]>, Fault> {
    let is_whole = |axes: &&[Column; N]| axes.iter().all(|column| column.cell(row).is_some());
    let whole = columns.as_ref().filter(is_whole);
    whole.map(|axes| read(axes, row)).transpose()
}

fn is_empty(columns: &[Column], row: &[&str]) -> bool {
    columns.iter().all(|column| column.cell(row).is_none())
}

fn read<const N: usize>(columns: &[Column; N], row: &[&str]) -> Result<[f32; N], Fault> {
    let mut values = [0.0; N];
    for (value, column) in values.iter_mut().zip(columns) {
        let text = column.text(row)?;
        let written: f32 = number(text).ok_or_else(|| Fault::NotANumber {
            column: column.name.clone(),
            text: text.into(),
        })?;
        *value = column.convert(written.into()) as f32;
    }
    Ok(values)
}

/// With a decimal point or comma, and a hyphen or a true minus sign.
pub fn number<T: FromStr>(text: &str) -> Option<T> {
    let respelt = || text.replace(',', ".").replace('−', "-").parse().ok();
    text.parse().ok().or_else(respelt)
}
