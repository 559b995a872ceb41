//! Rows laid out so that one instruction works on several of them.

use ndarray::{ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use std::f64::consts::LOG2_E;

/// One column of a block of rows.
pub type Lanes = wide::f64x8;
pub const LANES: usize = 8;

/// Further from every row than any row is from another. Its square is still finite.
pub const FAR: f64 = 1e150;

/// Rows in blocks of [`LANES`]. The last block is filled up with padding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blocks {
    width: usize,
    count: usize,
    values: Vec<Lanes>,
}

impl Blocks {
    pub fn new(rows: ArrayView2<f64>, padding: f64) -> Self {
        let (count, width) = rows.dim();
        let mut values = vec![Lanes::splat(padding); count.div_ceil(LANES) * width];
        let chunks = rows.axis_chunks_iter(Axis(0), LANES);
        for (block, rows) in values.chunks_exact_mut(width.max(1)).zip(chunks) {
            fill(block, rows);
        }
        Self {
            width,
            count,
            values,
        }
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows, without the padding.
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = &[Lanes]> + Clone {
        self.values.chunks_exact(self.width.max(1))
    }

    /// At most `count` blocks, from the one at `first` on.
    pub fn range(&self, first: usize, count: usize) -> impl Iterator<Item = &[Lanes]> {
        let rest = self.values.get(first.saturating_mul(self.width)..);
        let mut rest = rest.unwrap_or_default();
        // Unlike `chunks_exact`, this does not divide.
        (0..count).map_while(move |_| rest.split_off(..self.width))
    }

    /// For each block, 1 where there is a row and 0 where there is padding.
    pub fn presence(&self) -> Vec<Lanes> {
        pack(&vec![1.0; self.count], 0.0)
    }
}

/// One value for each row, found a block at a time.
pub fn map_blocks(rows: ArrayView2<f64>, mut find: impl FnMut(&[Lanes]) -> Lanes) -> Vec<f64> {
    let mut block = vec![Lanes::ZERO; rows.ncols()];
    let mut found = Vec::with_capacity(rows.nrows() + LANES);
    for chunk in rows.axis_chunks_iter(Axis(0), LANES) {
        fill(&mut block, chunk);
        found.extend(find(&block).to_array());
    }
    found.truncate(rows.nrows());
    found
}

/// One value for each row, found from the row in every lane.
pub fn map_rows(rows: ArrayView2<f64>, mut find: impl FnMut(&[Lanes]) -> f64) -> Vec<f64> {
    let mut probe = Vec::new();
    let each = rows.outer_iter().map(|row| {
        probe.clear();
        probe.extend(row.iter().copied().map(Lanes::splat));
        find(&probe)
    });
    each.collect()
}

/// The same row in every lane.
pub fn spread<'a>(row: impl IntoIterator<Item = &'a f64>) -> Vec<Lanes> {
    row.into_iter().copied().map(Lanes::splat).collect()
}

pub fn pack(values: &[f64], padding: f64) -> Vec<Lanes> {
    let lanes = |chunk: &[f64]| std::array::from_fn(|at| chunk.get(at).copied().unwrap_or(padding));
    values
        .chunks(LANES)
        .map(lanes)
        .map(Lanes::from_array)
        .collect()
}

pub fn unpack(lanes: &[Lanes]) -> &[f64] {
    wide::bytemuck::cast_slice(lanes)
}

pub fn squared_distance(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let gaps = a.iter().zip(b).map(|(a, b)| *a - *b);
    gaps.fold(Lanes::ZERO, |sum, gap| gap.mul_add(gap, sum))
}

/// `exp(-rate * squares)`, to seven digits and never quite 0. Neither may be negative.
///
/// It is several times as fast as the general one, which has special cases to look for.
#[inline(always)]
pub fn decay(squares: Lanes, rate: f64) -> Lanes {
    /// Adding this rounds to a whole number, and leaves that in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    /// The polynomial with the least relative error for 2 to a power between -0.5 and 0.5.
    const TERMS: [f64; 5] = [
        0.69314697756,
        0.24022242011,
        0.05550733769,
        0.00967151754,
        0.00132647352,
    ];
    let [a, b, c, d, e] = TERMS;
    let power = (squares * (-rate * LOG2_E)).fast_max(Lanes::splat(-1000.0));
    let doublings = power + ROUNDER;
    let rest = power - (doublings - ROUNDER);
    let square = rest * rest;
    let series = (rest * a + 1.0) + ((rest * c + b) + (rest * e + d) * square) * square;
    Lanes::from_bits(series.to_bits() + (doublings.to_bits() << 52))
}

fn fill(block: &mut [Lanes], rows: ArrayView2<f64>) {
    for (lanes, column) in block.iter_mut().zip(rows.columns()) {
        for (lane, value) in lanes.as_mut_array().iter_mut().zip(column) {
            *lane = *value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decay_is_the_exponential_to_seven_digits() {
        for power in (0..69_000).map(|step| f64::from(step) / -100.0) {
            let found = decay(Lanes::splat(-power), 1.0).to_array()[0];
            assert!((found / power.exp() - 1.0).abs() < 1e-7, "{power}");
        }
        assert_eq!(decay(Lanes::ZERO, 1.0), Lanes::ONE);
        assert!(decay(Lanes::splat(f64::INFINITY), 1.0).reduce_add() < 1e-298);
    }
}
