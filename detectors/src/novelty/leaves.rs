//! The search within a tree's leaves. Distances on a coarse grid, in small integers, rule most rows
//! out, and only the rest are measured. The grid's fit to the rows changes the speed, never a result.

use super::distance::{Metric, Neighbour};
use crate::lanes::{Blocks, FAR, LANES, Lanes};
use std::array::from_fn;
use wide::i16x8 as Cells;

/// A leaf has a row for each bit of a mask.
pub const LEAF_ROWS: usize = u64::BITS as usize;
pub const LEAF_BLOCKS: usize = LEAF_ROWS / LANES;

/// The cells from the first row to the furthest.
const SPAN: f64 = 4000.0;
/// The grid ends here on either side, so that no difference overflows.
const EDGE: f64 = 16000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Leaves {
    origin: Vec<f64>,
    cells_a_unit: f64,
    /// Leaf by leaf, each column.
    cells: Vec<[Cells; LEAF_BLOCKS]>,
    /// Row by row, with the padding.
    pub values: Vec<f64>,
}

/// A row whose neighbours are sought.
pub struct Probe<'a> {
    pub lanes: &'a [Lanes],
    cells: Vec<Cells>,
}

impl Leaves {
    pub fn new(rows: &Blocks) -> Self {
        let (mut values, width) = (Vec::<f64>::new(), rows.width().max(1));
        for block in rows.iter() {
            for lane in 0..LANES {
                values.extend(
                    block
                        .iter()
                        .map(|column| column.as_array().get(lane).unwrap_or(&FAR)),
                );
            }
        }
        let origin = values.get(..width).unwrap_or_default().to_vec();
        let real = values.chunks(width).take(rows.count());
        let reach = real.flat_map(|row| row.iter().zip(&origin).map(|(a, b)| (a - b).abs()));
        let cells_a_unit = SPAN / reach.fold(FAR.recip(), f64::max);
        let mut cells = Vec::new();
        for leaf in values.chunks(width.saturating_mul(LEAF_ROWS)) {
            cells.extend(origin.iter().enumerate().map(|(column, origin)| {
                let value = |row: usize| leaf.get(row * width + column).unwrap_or(&FAR);
                let cell = |row| cell(value(row) - origin, cells_a_unit);
                from_fn(|block| Cells::from_array(from_fn(|lane| cell(block * LANES + lane))))
            }));
        }
        Self {
            origin,
            cells_a_unit,
            cells,
            values,
        }
    }

    pub fn probe<'a>(&self, lanes: &'a [Lanes]) -> Probe<'a> {
        let offsets = lanes
            .iter()
            .zip(&self.origin)
            .map(|(at, origin)| first(at) - origin);
        let cells = offsets.map(|offset| Cells::splat(cell(offset, self.cells_a_unit)));
        Probe {
            lanes,
            cells: cells.collect(),
        }
    }

    /// Puts the leaf's rows into `found`, where they are nearer than those in it.
    #[inline(always)]
    pub fn search(&self, leaf: usize, metric: Metric, probe: &Probe, found: &mut [Neighbour]) {
        let width = self.origin.len();
        let columns = self.cells.get(leaf * width..(leaf + 1) * width);
        let mut rough = [Cells::ZERO; LEAF_BLOCKS];
        for (column, at) in columns.unwrap_or_default().iter().zip(&probe.cells) {
            for (so_far, cells) in rough.iter_mut().zip(column) {
                *so_far = match metric {
                    Metric::Chebyshev => so_far.max((*cells - *at).abs()),
                    Metric::Manhattan => so_far.saturating_add((*cells - *at).abs()),
                };
            }
        }
        let within = |limit: i16| {
            let beyond = rough
                .iter()
                .rev()
                .map(|each| each.simd_gt(Cells::splat(limit)));
            !beyond.fold(0, |mask, each| mask << LANES | u64::from(each.to_bitmask()))
        };
        // Rounding to cells adds less than one to each column's difference.
        let slack = match metric {
            Metric::Chebyshev => 2.0,
            Metric::Manhattan => 1.0 + width as f64,
        };
        let limit =
            |found: &[Neighbour]| (Neighbour::bound(found) * self.cells_a_unit + slack) as i16;
        let mut measured = 0;
        if limit(found) == i16::MAX {
            // Nothing rules rows out yet, so start with just enough of the likeliest.
            let enough = |limit| within(limit).count_ones() as usize >= found.len();
            let bits = (4..14).rev().map(|bit| 1 << bit);
            measured = within(bits.fold(15, |low, bit| {
                if enough(low + bit - 16) {
                    low
                } else {
                    low + bit
                }
            }));
            self.measure(leaf, measured, metric, probe, found);
        }
        self.measure(leaf, within(limit(found)) & !measured, metric, probe, found);
    }

    #[inline(always)]
    fn measure(
        &self,
        leaf: usize,
        mut mask: u64,
        metric: Metric,
        probe: &Probe,
        found: &mut [Neighbour],
    ) {
        let width = self.origin.len();
        while mask != 0 {
            let place = leaf * LEAF_ROWS + mask.trailing_zeros() as usize;
            mask &= mask - 1;
            let Some(row) = self.values.get(place * width..(place + 1) * width) else {
                return;
            };
            let gaps = row
                .iter()
                .zip(probe.lanes)
                .map(|(a, b)| (a - first(b)).abs());
            let distance = match metric {
                Metric::Chebyshev => gaps.fold(0.0, |a, b| if a > b { a } else { b }),
                Metric::Manhattan => gaps.sum(),
            };
            Neighbour::new(distance, place).insert(found);
        }
    }
}

/// Never stretches a difference, except by rounding.
fn cell(offset: f64, cells_a_unit: f64) -> i16 {
    ((offset * cells_a_unit).clamp(-EDGE, EDGE) + EDGE) as i16
}

fn first(lanes: &Lanes) -> f64 {
    let [first, ..] = *lanes.as_array();
    first
}
