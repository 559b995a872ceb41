//! Files of traces: half a second of one sensor on one device, a row each.

use crate::recordings::dataset;
use anyhow::{Context, ensure};
use signals::recording::Fault;
use signals::recording::table::{Cell, Column, read_table};
use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

pub const BINS: usize = 50;
const BIN_NAMES: &str = "v10 v20 v30 v40 v50 v60 v70 v80 v90 v100 \
    v110 v120 v130 v140 v150 v160 v170 v180 v190 v200 \
    v210 v220 v230 v240 v250 v260 v270 v280 v290 v300 \
    v310 v320 v330 v340 v350 v360 v370 v380 v390 v400 \
    v410 v420 v430 v440 v450 v460 v470 v480 v490 v500";
const LABELS: [&str; 5] = ["sensor", "txn transaction", "order", "split", "device"];
const COLUMNS: usize = LABELS.len() + BINS;
/// Keeps every sum of squares finite.
const MAX_VALUE: f64 = 1e12;
/// The SVM holds a kernel value for every two pairs.
const MAX_TRANSACTIONS: usize = 2000;
const MAX_SENSORS: usize = 20;

/// What the devices measured during one transaction. Several sensors' traces lie end to end.
#[derive(Clone, Default)]
pub struct Transaction {
    pub order: f64,
    pub is_training: bool,
    pub terminal: Vec<f64>,
    /// The genuine device.
    pub near: Vec<f64>,
    /// The device at the far end of a relay. Empty where there was none.
    pub far: Vec<f64>,
}

/// One sensor's transactions, by name.
pub type Transactions = BTreeMap<String, Transaction>;
/// By the sensor's name.
pub type Sensors = BTreeMap<String, Transactions>;

/// Reads a file, or a folder's CSV files as one.
pub fn read(path: &Path) -> anyhow::Result<Sensors> {
    let mut files = vec![path.to_owned()];
    if path.is_dir() {
        files = dataset::entries(path)?;
        files.retain(|file| dataset::name(file).to_lowercase().ends_with(".csv"));
    }
    let mut sensors = Sensors::new();
    for file in files {
        read_file(&file, &mut sensors).with_context(|| file.display().to_string())?;
    }
    ensure!(!sensors.is_empty(), "{} has no traces", path.display());
    for (sensor, transactions) in &sensors {
        let is_relayed = transactions.values().any(|each| !each.far.is_empty());
        for (name, each) in transactions {
            let devices = [("terminal", &each.terminal), ("near", &each.near)];
            let far = is_relayed.then_some(("far", &each.far));
            for (device, trace) in devices.into_iter().chain(far) {
                ensure!(
                    !trace.is_empty(),
                    "{sensor} has no {device} row for transaction {name}"
                );
            }
        }
    }
    Ok(sensors)
}

fn read_file(path: &Path, sensors: &mut Sensors) -> anyhow::Result<()> {
    let mut names = LABELS.into_iter().chain(BIN_NAMES.split(' '));
    let columns = std::array::from_fn(|_| Column::needed(names.next().unwrap_or_default()));
    read_table(File::open(path)?, columns, |cells| add(cells, sensors))?;
    Ok(())
}

fn add(cells: [Cell; COLUMNS], sensors: &mut Sensors) -> Result<(), Fault> {
    let [sensor, name, order, split, device, bins @ ..] = cells;
    let require = |holds: bool, fault| holds.then_some(()).ok_or(Fault::Other(fault));
    let (order, is_training) = (
        order.number()?,
        split.required()?.eq_ignore_ascii_case("dev"),
    );
    let bins = bins
        .into_iter()
        .map(Cell::number)
        .collect::<Result<Vec<_>, _>>()?;
    require(
        bins.iter().all(|value| value.abs() <= MAX_VALUE),
        "a value is beyond 1e12",
    )?;

    let transactions = sensors.entry(sensor.required()?.into()).or_default();
    let own = transactions
        .entry(name.required()?.into())
        .or_insert(Transaction {
            order,
            is_training,
            ..Transaction::default()
        });
    require(
        (own.order, own.is_training) == (order, is_training),
        "an earlier row gives this sensor and transaction another order or split",
    )?;
    let trace = match device.required()?.to_lowercase().as_str() {
        "terminal" => &mut own.terminal,
        "near" => &mut own.near,
        "far" => &mut own.far,
        _ => return Err(Fault::Other("device must be terminal, near or far")),
    };
    require(
        trace.is_empty(),
        "an earlier row has the same sensor, transaction and device",
    )?;
    *trace = filled(&bins);
    require(
        transactions.len() <= MAX_TRANSACTIONS,
        "more than 2,000 transactions of one sensor",
    )?;
    require(sensors.len() <= MAX_SENSORS, "more than 20 sensors")
}

/// A bin of 0 has no sample. It is interpolated, or at either end takes the nearest sample.
fn filled(bins: &[f64]) -> Vec<f64> {
    let samples = || {
        (0..)
            .map(f64::from)
            .zip(bins)
            .filter(|(_, value)| **value != 0.0)
    };
    let fill = |at: f64| {
        let before = samples().take_while(|(bin, _)| *bin <= at).last();
        match (before, samples().find(|(bin, _)| *bin > at)) {
            (Some((from, a)), Some((to, b))) => a + (b - a) * (at - from) / (to - from),
            (before, after) => before.or(after).map_or(0.0, |(_, value)| *value),
        }
    };
    (0..bins.len()).map(|at| fill(at as f64)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn empty_bins_are_filled_from_the_samples_around_them() {
        assert_eq!(
            filled(&[0.0, 1.0, 0.0, 0.0, 4.0, 0.0]),
            [1.0, 1.0, 2.0, 3.0, 4.0, 4.0]
        );
        assert_eq!(filled(&[0.0; 2]), [0.0; 2]);
    }
}
