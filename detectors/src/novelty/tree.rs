//! A search tree of bounding boxes. A node measures its distance to all its children at once.

use super::distance::{Metric, Neighbour};
use super::leaves::{LEAF_BLOCKS, LEAF_ROWS, Leaves, Probe};
use crate::lanes::{Blocks, FAR, LANES, Lanes};
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

/// This many rows show along which column a node is widest.
const SPREAD_SAMPLE: usize = 32;

/// For one column, the least and the greatest value in each of a node's children.
type Extent = [Lanes; 2];

/// Only its rows are stored, in their order. The rest is found again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(Blocks, Metric)", into = "(Blocks, Metric)")]
pub struct Tree {
    pub rows: Blocks,
    pub metric: Metric,
    /// The root first. The children of node `n` are those from `n * LANES` on in the next level.
    levels: Vec<Vec<Extent>>,
    leaves: Leaves,
}

impl Tree {
    pub fn new(rows: ArrayView2<f64>, metric: Metric) -> Self {
        let mut order: Vec<_> = (0..rows.nrows()).map(|row| (0.0, row)).collect();
        arrange(rows, &mut order);
        let mut arranged = Array2::zeros(rows.dim());
        for (mut to, (_, from)) in arranged.outer_iter_mut().zip(order) {
            to.iter_mut()
                .zip(rows.row(from))
                .for_each(|(to, from)| *to = *from);
        }
        (Blocks::new(arranged.view(), FAR), metric).into()
    }

    /// Gives each row, in every lane.
    pub fn for_each_row(&self, mut visit: impl FnMut(&[Lanes])) {
        let mut lanes = Vec::new();
        for row in self
            .leaves
            .values
            .chunks(self.rows.width())
            .take(self.rows.count())
        {
            lanes.clear();
            lanes.extend(row.iter().copied().map(Lanes::splat));
            visit(&lanes);
        }
    }

    /// Leaves the `count` nearest rows in `found`, the nearest first. There may be fewer.
    pub fn nearest(&self, probe: &[Lanes], count: usize, found: &mut Vec<Neighbour>) {
        found.clear();
        found.resize(
            count
                .min(self.rows.count())
                .min(self.rows.iter().count() * LANES),
            Neighbour::NONE,
        );
        self.search(&self.levels, 0, &self.leaves.probe(probe), found);
    }

    fn search(&self, levels: &[Vec<Extent>], node: usize, probe: &Probe, found: &mut [Neighbour]) {
        let Some((level, below)) = levels.split_first() else {
            return self.leaves.search(node, self.metric, probe, found);
        };
        let mut gaps = self.gaps(level, node, probe.lanes);
        loop {
            let gap = gaps.fast_reduce_min();
            let child = gaps
                .simd_eq(Lanes::splat(gap))
                .to_bitmask()
                .trailing_zeros() as usize;
            match gaps.as_mut_array().get_mut(child) {
                Some(visited) if gap < Neighbour::bound(found) => *visited = f64::INFINITY,
                _ => return,
            }
            self.search(below, node * LANES + child, probe, found);
        }
    }

    /// How many rows are nearer than `radius`.
    pub fn count_within(&self, probe: &[Lanes], radius: f64) -> usize {
        self.count(&self.levels, 0, probe, Lanes::splat(radius))
    }

    fn count(&self, levels: &[Vec<Extent>], node: usize, probe: &[Lanes], radius: Lanes) -> usize {
        let within = |distances: Lanes| distances.simd_lt(radius).to_bitmask();
        let Some((level, below)) = levels.split_first() else {
            let distances = self
                .leaf(node)
                .map(|block| self.metric.between(block, probe));
            return distances
                .map(|each| within(each).count_ones() as usize)
                .sum();
        };
        let farthest = self.extents(level, node).iter().zip(probe);
        let farthest =
            farthest.map(|([least, greatest], at)| (*at - *least).fast_max(*greatest - *at));
        let (mut touched, enclosed) = (
            within(self.gaps(level, node, probe)),
            within(self.metric.of(farthest)),
        );
        let (span, mut count) = (LEAF_ROWS * LANES.pow(below.len() as u32), 0);
        while touched != 0 {
            let lane = touched.trailing_zeros();
            let child = node * LANES + lane as usize;
            count += match enclosed >> lane & 1 {
                1 => self.rows.count().saturating_sub(child * span).min(span),
                _ => self.count(below, child, probe, radius),
            };
            touched &= touched - 1;
        }
        count
    }

    fn leaf(&self, leaf: usize) -> impl Iterator<Item = &[Lanes]> {
        self.rows.range(leaf * LEAF_BLOCKS, LEAF_BLOCKS)
    }

    fn extents<'a>(&self, level: &'a [Extent], node: usize) -> &'a [Extent] {
        let width = self.rows.width();
        level
            .get(node * width..(node + 1) * width)
            .unwrap_or_default()
    }

    /// The distance to each child's box.
    #[inline(always)]
    fn gaps(&self, level: &[Extent], node: usize, probe: &[Lanes]) -> Lanes {
        let gap =
            |([least, greatest], at): (&Extent, &Lanes)| (*least - *at).fast_max(*at - *greatest);
        let gaps = self.extents(level, node).iter().zip(probe).map(gap);
        match self.metric {
            Metric::Chebyshev => self.metric.of(gaps),
            Metric::Manhattan => self.metric.of(gaps.map(|gap| gap.fast_max(Lanes::ZERO))),
        }
    }
}

/// Orders rows as a k-d tree does, cut so that every node but the last is full.
fn arrange(rows: ArrayView2<f64>, order: &mut [(f64, usize)]) {
    if order.len() <= LEAF_ROWS {
        return;
    }
    let step = order.len() / SPREAD_SAMPLE;
    let spreads = rows.columns().into_iter().map(|column| {
        let sample = order
            .iter()
            .step_by(step)
            .filter_map(|(_, row)| column.get(*row));
        let (least, greatest) =
            sample.fold((FAR, -FAR), |(a, b), value| (a.min(*value), b.max(*value)));
        (greatest - least, column)
    });
    let Some((_, column)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return;
    };
    for (value, row) in order.iter_mut() {
        *value = column.get(*row).copied().unwrap_or_default();
    }
    let cut = order.len().next_power_of_two() / 2;
    order.select_nth_unstable_by(cut, |a, b| {
        a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal)
    });
    let (low, high) = order.split_at_mut(cut);
    arrange(rows, low);
    arrange(rows, high);
}

impl From<(Blocks, Metric)> for Tree {
    fn from((rows, metric): (Blocks, Metric)) -> Self {
        // A child that does not exist is infinitely far from everything.
        const EMPTY: Extent = [Lanes::splat(f64::INFINITY), Lanes::splat(f64::NEG_INFINITY)];
        let (leaves, width) = (
            rows.iter().count().div_ceil(LEAF_BLOCKS),
            rows.width().max(1),
        );
        let mut boxes = vec![EMPTY; leaves * width];
        for (leaf, extents) in boxes.chunks_exact_mut(width).enumerate() {
            for block in rows.range(leaf * LEAF_BLOCKS, LEAF_BLOCKS) {
                for ([least, greatest], values) in extents.iter_mut().zip(block) {
                    *least = least.fast_min(*values);
                    *greatest = values
                        .simd_lt(Lanes::splat(FAR))
                        .select(greatest.fast_max(*values), *greatest);
                }
            }
        }
        let mut levels = vec![boxes];
        while let Some(children) = levels.last().filter(|level| level.len() > width) {
            let mut parents = vec![EMPTY; (children.len() / width).div_ceil(LANES) * width];
            for (parent, children) in parents
                .chunks_exact_mut(width)
                .zip(children.chunks(width * LANES))
            {
                for (lane, child) in children.chunks_exact(width).enumerate() {
                    for (to, [least, greatest]) in parent.iter_mut().zip(child) {
                        for (to, from) in to
                            .iter_mut()
                            .zip([least.fast_reduce_min(), greatest.fast_reduce_max()])
                        {
                            to.as_mut_array()
                                .get_mut(lane)
                                .into_iter()
                                .for_each(|to| *to = from);
                        }
                    }
                }
            }
            levels.push(parents);
        }
        let levels = levels.into_iter().skip(1).rev().collect();
        Self {
            leaves: Leaves::new(&rows),
            rows,
            metric,
            levels,
        }
    }
}

impl From<Tree> for (Blocks, Metric) {
    fn from(tree: Tree) -> Self {
        (tree.rows, tree.metric)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lanes::spread;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 256, ..Default::default() })]

        #[test]
        fn it_finds_what_looking_at_every_row_finds(
            seed: u64, count in 1..1500usize, width in 1..5usize, wanted in 1..30usize, by_sum: bool,
            outlier in prop_oneof![Just(0.0), Just(3e4), Just(1e7)], shift in prop_oneof![Just(0.0), Just(-90.0)],
        ) {
            // Few values, so that there are many ties.
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut rows = Array2::from_shape_simple_fn((count, width), || f64::from(rng.u8(..20)));
            rows[(0, 0)] += outlier;
            let probe = ndarray::Array1::from_shape_simple_fn(width, || f64::from(rng.u8(..24)) + shift);
            let pool = |so_far: f64, gap: &f64| if by_sum { so_far + gap.abs() } else { so_far.max(gap.abs()) };
            let mut all: Vec<_> = rows.outer_iter().map(|row| (&row - &probe).fold(0.0, pool)).collect();
            all.sort_by(f64::total_cmp);

            let tree = Tree::new(rows.view(), if by_sum { Metric::Manhattan } else { Metric::Chebyshev });
            let mut found = Vec::new();
            tree.nearest(&spread(&probe), wanted, &mut found);
            let found: Vec<_> = found.into_iter().map(Neighbour::distance).collect();
            prop_assert_eq!(found, &all[..wanted.min(count)]);
            prop_assert_eq!(tree.count_within(&spread(&probe), 9.0), all.partition_point(|each| *each < 9.0));
        }
    }
}
