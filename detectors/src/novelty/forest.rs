//! Liu, Ting and Zhou's isolation forest.

use fastrand::Rng;
use ndarray::{ArrayView2, Axis};
use serde::{Deserialize, Serialize};
use std::f64::consts::EULER_GAMMA;

/// The rows that each tree is grown on.
const SAMPLE: usize = 256;
/// A tree over them is no deeper.
const MAX_DEPTH: u8 = SAMPLE.ilog2() as u8;
/// Rows that go down a tree together, so that no step waits for the one before.
const ABREAST: usize = 8;

/// Every tree is complete, so a walk takes `depth` steps and has no branch to mispredict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    depth: u8,
    /// The root is node 1, and node `n` has `2n` and `2n + 1`.
    trees: Vec<Vec<Node>>,
    /// The sum of path lengths at which the score is a half.
    usual: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Node {
    column: u8,
    /// Where rows part; in the last level, the length of the path.
    value: f32,
}

impl Forest {
    pub fn fit(rows: ArrayView2<f64>, trees: usize, rng: &mut Rng) -> Self {
        let size = rows.nrows().min(SAMPLE);
        let depth = size.next_power_of_two().ilog2() as u8;
        let mut order: Vec<_> = (0..rows.nrows()).collect();
        let tree = |_| {
            (0..size).for_each(|at| order.swap(at, rng.usize(at..rows.nrows())));
            let mut nodes = vec![Node::default(); 2 << depth];
            grow(rows, order.split_at_mut(size).0, &mut nodes, 1, rng);
            nodes
        };
        let usual = trees as f64 * path_length(size).max(1.0);
        Self {
            depth,
            trees: (0..trees).map(tree).collect(),
            usual,
        }
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut scores = Vec::with_capacity(rows.nrows() + ABREAST);
        let mut values = [[0.0; 1 << u8::BITS]; ABREAST];
        for chunk in rows.axis_chunks_iter(Axis(0), ABREAST) {
            for (values, row) in values.iter_mut().zip(chunk.outer_iter()) {
                values
                    .iter_mut()
                    .zip(row)
                    .for_each(|(to, from)| *to = *from as f32);
            }
            let mut lengths = [0.0; ABREAST];
            for tree in &self.trees {
                let node = |at: usize| tree.get(at).copied().unwrap_or_default();
                let mut places = [1; ABREAST];
                for _ in 0..self.depth.min(MAX_DEPTH) {
                    for (place, values) in places.iter_mut().zip(&values) {
                        let Node { column, value } = node(*place);
                        let is_above = values
                            .get(usize::from(column))
                            .is_some_and(|own| *own > value);
                        *place = 2 * *place + usize::from(is_above);
                    }
                }
                lengths
                    .iter_mut()
                    .zip(places)
                    .for_each(|(length, place)| *length += node(place).value);
            }
            scores.extend(lengths.map(|length| (-f64::from(length) / self.usual).exp2()));
        }
        scores.truncate(rows.nrows());
        scores
    }
}

fn grow(rows: ArrayView2<f64>, own: &mut [usize], nodes: &mut [Node], at: usize, rng: &mut Rng) {
    let value =
        |row: usize, column: usize| rows.get((row, column)).map_or(0.0, |value| *value as f32);
    let mut columns: Vec<_> = (0..rows.ncols()).collect();
    while 2 * at < nodes.len() && own.len() > 1 && !columns.is_empty() {
        let column = columns.swap_remove(rng.usize(..columns.len()));
        let values = own.iter().map(|row| value(*row, column));
        let (least, greatest) = values.fold((f32::MAX, f32::MIN), |(a, b), each| {
            (a.min(each), b.max(each))
        });
        if let Some(node) = nodes.get_mut(at).filter(|_| least < greatest) {
            let cut = (least + rng.f32() * (greatest - least)).min(greatest.next_down());
            *node = Node {
                column: column as u8,
                value: cut,
            };
            own.sort_unstable_by_key(|row| value(*row, column) > cut);
            let (low, high) =
                own.split_at_mut(own.partition_point(|row| value(*row, column) <= cut));
            grow(rows, low, nodes, 2 * at, rng);
            return grow(rows, high, nodes, 2 * at + 1, rng);
        }
    }
    // Whichever way a row goes on from a leaf, it finds the leaf's length.
    let span = nodes.len() >> (at.ilog2() + 1);
    for end in nodes.iter_mut().skip(at * span).take(span) {
        end.value = (f64::from(at.ilog2()) + path_length(own.len())) as f32;
    }
}

/// The mean depth of a random tree over this many rows.
fn path_length(rows: usize) -> f64 {
    let count = rows as f64;
    match rows {
        0 | 1 => 0.0,
        2 => 1.0,
        _ => 2.0 * ((count - 1.0).ln() + EULER_GAMMA - (count - 1.0) / count),
    }
}
