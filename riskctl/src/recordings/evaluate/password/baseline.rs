//! Scaled Manhattan distance, the usual baseline for a password's rhythm.

use signals::keys::Keystroke;

/// Each feature's mean and mean absolute deviation.
pub struct Manhattan(Vec<(f64, f64)>);

impl Manhattan {
    /// It cannot align entries, so it learns only those of the median length.
    pub fn fit(entries: &[&[Keystroke]]) -> Self {
        let mut rows: Vec<_> = entries.iter().map(|entry| features(entry)).collect();
        rows.sort_by_key(Vec::len);
        let width = rows.get(rows.len() / 2).map_or(0, Vec::len);
        rows.retain(|row| row.len() == width);
        let summary = |at: usize| {
            let (column, count) = (rows.iter().filter_map(|row| row.get(at)), rows.len() as f64);
            let mean = column.clone().sum::<f64>() / count;
            let deviation = column.map(|value| (value - mean).abs()).sum::<f64>() / count;
            (mean, deviation)
        };
        Self((0..width).map(summary).collect())
    }

    /// Higher is more like the owner.
    pub fn score(&self, entry: &[Keystroke]) -> f64 {
        let row = features(entry);
        if row.len() != self.0.len() {
            return f64::NEG_INFINITY;
        }
        let varied = row.iter().zip(&self.0).filter(|(_, (_, by))| *by > 1e-9);
        let distances = varied.map(|(value, (mean, deviation))| (value - mean).abs() / deviation);
        -distances.sum::<f64>()
    }
}

fn features(entry: &[Keystroke]) -> Vec<f64> {
    let holds = entry.iter().map(|stroke| stroke.up_ms - stroke.down_ms);
    let pairs = entry.iter().zip(entry.iter().skip(1));
    let intervals = pairs.flat_map(|(a, b)| [b.down_ms - a.down_ms, b.down_ms - a.up_ms]);
    let touches = entry.iter().filter_map(|stroke| stroke.touch);
    let contact = touches.flat_map(|at| [Some(at.x), Some(at.y), at.area, at.pressure]);
    let contact = contact.flatten().map(f64::from);
    holds.chain(intervals).chain(contact).collect()
}
