//! Recordings of keys: free typing, and entries of a password.

use super::table::{Cell, Column, has_columns, read_table};
use super::{Error, Fault};
use crate::keys::{Key, Keystroke, Touch};
use detectors::metrics::quantile;
use std::collections::HashMap;
use std::io;

/// Loggers write a key at its release, so presses come a little out of order. A longer step back
/// is where two recordings were joined.
const MAX_DISORDER_MS: f64 = 10_000.0;
/// A usual hold outside this range is in some other unit.
const HOLD_MS: std::ops::Range<f64> = 1.0..2000.0;

const ENTRY: &str = "entry rep attempt";
const KEY: Column = Column::needed("key keyname");
const COLUMNS: [Column; 8] = [
    Column::optional(ENTRY),
    KEY,
    Column::needed("down_ms press_ms down press keydown presstime"),
    Column::needed("up_ms release_ms up release keyup releasetime"),
    Column::optional("x"),
    Column::optional("y"),
    Column::optional("area size"),
    Column::optional("pressure"),
];

/// Whether a recording is of keys.
pub fn holds_keys(input: impl io::Read) -> bool {
    has_columns(input, COLUMNS)
}

/// Whether it is of a password's entries.
pub fn holds_entries(input: impl io::Read) -> bool {
    has_columns(input, [Column::needed(ENTRY), KEY])
}

/// The keys of a recording, in the order of their presses.
pub fn read_keys(input: impl io::Read) -> Result<Vec<Keystroke>, Error> {
    Ok(read_entries(input)?.concat())
}

/// The entries of a recording, in its order. Without an `entry` column it is one entry.
pub fn read_entries(input: impl io::Read) -> Result<Vec<Vec<Keystroke>>, Error> {
    let (mut entries, mut places) = (Vec::<Vec<Keystroke>>::new(), HashMap::new());
    let mut holds = Vec::new();
    read_table(
        input,
        COLUMNS,
        |[entry, key, down, up, x, y, area, pressure]| {
            let (name, down_ms, up_ms) = (key.required()?, down.number()?, up.number()?);
            if up_ms < down_ms {
                return Err(Fault::Other("the key is released before it is pressed"));
            }
            let touch = touch([x, y, area, pressure])?;
            let key = Key::named(name).ok_or_else(|| Fault::KeyName(name.into()))?;
            holds.push(up_ms - down_ms);
            let place = places.entry(entry.text.to_owned()).or_insert(entries.len());
            let own = entries.get(*place).and_then(|strokes| strokes.last());
            // Joined files of a password count their entries from 1 again.
            let starts_again = *place + 1 < entries.len() && down_ms == 0.0;
            if own.is_some_and(|last| starts_again || down_ms < last.down_ms - MAX_DISORDER_MS) {
                *place = entries.len();
            }
            entries.resize(entries.len().max(*place + 1), Vec::new());
            entries.get_mut(*place).into_iter().for_each(|strokes| {
                strokes.push(Keystroke {
                    key,
                    down_ms,
                    up_ms,
                    touch,
                })
            });
            Ok(())
        },
    )?;
    match quantile(&mut holds, 0.5) {
        None => return Err(Error::NoRows),
        Some(hold_ms) if !HOLD_MS.contains(&hold_ms) => return Err(Error::HoldUnit(hold_ms)),
        Some(_) => {}
    }
    entries
        .iter_mut()
        .for_each(|strokes| strokes.sort_by(|a, b| a.down_ms.total_cmp(&b.down_ms)));
    Ok(entries)
}

/// Writes free typing as a recording.
pub fn write_keys(
    output: impl io::Write,
    strokes: impl IntoIterator<Item = Keystroke>,
) -> Result<(), Error> {
    let mut csv = csv::Writer::from_writer(output);
    csv.write_record(["key", "down_ms", "up_ms"])?;
    for Keystroke {
        key,
        down_ms,
        up_ms,
        ..
    } in strokes
    {
        csv.serialize((key.name(), down_ms, up_ms))?;
    }
    Ok(csv.flush()?)
}

/// Writes entries of a password as a recording.
pub fn write_entries(output: impl io::Write, entries: &[Vec<Keystroke>]) -> Result<(), Error> {
    let mut csv = csv::Writer::from_writer(output);
    csv.write_record([
        "entry", "key", "down_ms", "up_ms", "x", "y", "area", "pressure",
    ])?;
    for (entry, strokes) in (1..).zip(entries) {
        for Keystroke {
            key,
            down_ms,
            up_ms,
            touch,
        } in strokes
        {
            let touch = touch.map_or([None; 4], |touch| {
                [Some(touch.x), Some(touch.y), touch.area, touch.pressure]
            });
            csv.serialize((entry, key.name(), down_ms, up_ms, touch))?;
        }
    }
    Ok(csv.flush()?)
}

fn touch(cells: [Cell; 4]) -> Result<Option<Touch>, Fault> {
    let [x, y, area, pressure] =
        cells.map(|cell| Ok(cell.optional_number()?.map(|value| value as f32)));
    let (area, pressure) = (area?, pressure?);
    Ok(x?.zip(y?).map(|(x, y)| Touch {
        x,
        y,
        area,
        pressure,
    }))
}
