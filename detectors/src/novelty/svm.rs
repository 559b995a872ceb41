//! Schölkopf's one-class support vector machine with a Gaussian kernel.
//!
//! It is solved a pair of rows at a time, chosen as in Fan, Chen and Lin (2005). Kernel values are
//! computed when needed and never kept, so memory grows only with the rows.

use crate::lanes::{
    Blocks, FAR, LANES, Lanes, decay, map_blocks, map_rows, pack, spread, squared_distance, unpack,
};
use ndarray::{ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// How far the solution may be from the conditions of the optimum.
const TOLERANCE: f64 = 1e-4;
/// Rows on the boundary are normal, to within the solver's tolerance.
pub const THRESHOLD: f64 = TOLERANCE;
const MAX_STEPS_A_ROW: usize = 100;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Svm {
    gamma: f64,
    support: Blocks,
    weights: Vec<Lanes>,
    offset: f64,
}

struct Solver<'a> {
    rows: ArrayView2<'a, f64>,
    blocks: Blocks,
    gamma: f64,
    /// The rows that have any weight, which is at most 1.
    support: Vec<(usize, f64)>,
    /// Each row's weighted sum of kernels.
    sums: Vec<Lanes>,
    /// Infinite for a row that can take no more weight, and otherwise 0.
    closed: Vec<Lanes>,
}

impl Svm {
    pub fn fit(rows: ArrayView2<f64>, nu: f64, gamma: f64) -> Self {
        let mut solver = Solver::start(rows.view(), nu, gamma);
        for _ in 0..MAX_STEPS_A_ROW * rows.nrows() {
            if solver.step().is_none() {
                break;
            }
        }
        let (support, weights): (Vec<_>, Vec<_>) = solver.support.iter().copied().unzip();
        Self {
            gamma,
            support: Blocks::new(rows.select(Axis(0), &support).view(), 0.0),
            weights: pack(&weights, 0.0),
            offset: solver.offset(),
        }
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        map_rows(rows, |probe| {
            let terms = self.support.iter().zip(&self.weights);
            let terms = terms.map(|(block, weights)| kernel(block, probe, self.gamma) * *weights);
            self.offset - terms.sum::<Lanes>().reduce_add()
        })
    }
}

impl<'a> Solver<'a> {
    /// The weight starts on the rows furthest from the middle, where most of it ends.
    fn start(rows: ArrayView2<'a, f64>, nu: f64, gamma: f64) -> Self {
        let middle = spread(&rows.mean_axis(Axis(0)).unwrap_or_default());
        let distances = map_blocks(rows, |block| squared_distance(block, &middle));
        let mut order: Vec<_> = distances.into_iter().zip(0..).collect();
        let mut left = nu * rows.nrows() as f64;
        let last = (left as usize).min(order.len() - 1);
        order.select_nth_unstable_by(last, |a, b| b.0.total_cmp(&a.0));
        let mut solver = Self {
            rows,
            blocks: Blocks::new(rows, FAR),
            gamma,
            support: Vec::new(),
            sums: vec![Lanes::ZERO; rows.nrows().div_ceil(LANES)],
            closed: pack(&vec![0.0; rows.nrows()], f64::INFINITY),
        };
        for (_, row) in order.into_iter().take(last + 1) {
            solver.add(row, left.min(1.0));
            left -= 1.0;
        }
        solver
    }

    /// Moves weight to the open row with the least sum. `None` once that gains too little.
    fn step(&mut self) -> Option<()> {
        let (taker, least) = self.least_open()?;
        let mut best = (0.0, None);
        let mut widest: f64 = 0.0;
        for &(giver, weight) in &self.support {
            let gap = self.sum(giver) - least;
            if gap <= 0.0 {
                continue;
            }
            let pairs = self.rows.row(giver).into_iter().zip(self.rows.row(taker));
            let distance: f64 = pairs.map(|(a, b)| (a - b).powi(2)).sum();
            let curvature = (-2.0 * (-self.gamma * distance).exp_m1()).max(1e-12);
            if gap * gap / curvature > best.0 {
                best = (
                    gap * gap / curvature,
                    Some((giver, weight.min(gap / curvature))),
                );
            }
            widest = widest.max(gap);
        }
        let (giver, wanted) = best.1.filter(|_| widest > TOLERANCE)?;
        let held = self.support.iter().find(|(row, _)| *row == taker);
        let moved = wanted.min(1.0 - held.map_or(0.0, |(_, weight)| *weight));
        self.add(taker, moved);
        self.add(giver, -moved);
        Some(())
    }

    fn add(&mut self, row: usize, change: f64) {
        let held = self.support.iter().position(|(each, _)| *each == row);
        let weight = held.map_or(0.0, |at| self.support.swap_remove(at).1) + change;
        if weight > 0.0 {
            self.support.push((row, weight));
        }
        let closed = self.closed.get_mut(row / LANES);
        if let Some(closed) = closed.and_then(|lanes| lanes.as_mut_array().get_mut(row % LANES)) {
            *closed = if is_full(weight) { f64::INFINITY } else { 0.0 };
        }
        let row = spread(self.rows.row(row));
        for (sum, block) in self.sums.iter_mut().zip(self.blocks.iter()) {
            *sum += kernel(block, &row, self.gamma) * change;
        }
    }

    fn least_open(&self) -> Option<(usize, f64)> {
        let open = || {
            self.sums
                .iter()
                .zip(&self.closed)
                .map(|(sums, closed)| *sums + *closed)
        };
        let least = open().reduce(Lanes::fast_min)?.fast_reduce_min();
        let row = open().enumerate().find_map(|(block, sums)| {
            let lanes = sums.simd_eq(Lanes::splat(least)).to_bitmask();
            (lanes != 0).then(|| block * LANES + lanes.trailing_zeros() as usize)
        });
        row.zip(least.is_finite().then_some(least))
    }

    fn sum(&self, row: usize) -> f64 {
        unpack(&self.sums).get(row).copied().unwrap_or_default()
    }

    /// The sum on the boundary: that of rows with part of a weight, or else midway between the rest.
    fn offset(&self) -> f64 {
        let sums = |full| {
            let support = self
                .support
                .iter()
                .filter(move |(_, weight)| is_full(*weight) == full);
            support.map(|(row, _)| self.sum(*row))
        };
        if sums(false).count() > 0 {
            return sums(false).sum::<f64>() / sums(false).count() as f64;
        }
        let outside = sums(true).fold(0.0, f64::max);
        self.least_open()
            .map_or(outside, |(_, inside)| inside.midpoint(outside))
    }
}

fn is_full(weight: f64) -> bool {
    weight >= 1.0 - 1e-12
}

#[inline(always)]
fn kernel(a: &[Lanes], b: &[Lanes], gamma: f64) -> Lanes {
    decay(squared_distance(a, b), gamma)
}
