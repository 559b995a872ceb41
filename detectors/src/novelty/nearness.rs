//! The detectors that look at a row's nearest neighbours.

use super::distance::{Metric, Neighbour};
use super::tree::Tree;
use crate::lanes::map_rows;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

/// scikit-learn's `contamination = "auto"`.
pub const LOF_THRESHOLD: f64 = 1.5;
/// Keeps the density among duplicates finite.
const LEAST_REACH: f64 = 1e-10;

/// How the neighbours' distances make a score.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pooling {
    /// The furthest's.
    Largest,
    /// The middle one's.
    Median,
}

impl Pooling {
    /// Of `count` neighbours, the first and the last whose mean is the score. None further is needed.
    fn ranks(self, count: usize) -> (usize, usize) {
        match self {
            Self::Largest => (count, count),
            Self::Median => (count.div_ceil(2), count / 2 + 1),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Knn {
    tree: Tree,
    ranks: (usize, usize),
}

impl Knn {
    /// The model, and each row's score among the other rows.
    pub fn fit(
        rows: ArrayView2<f64>,
        neighbours: usize,
        metric: Metric,
        pooling: Pooling,
    ) -> (Self, Vec<f64>) {
        let knn = Self {
            tree: Tree::new(rows, metric),
            ranks: pooling.ranks(available(neighbours, rows)),
        };
        let mut scores = Vec::with_capacity(rows.nrows());
        among_others(&knn.tree, knn.ranks.1, |others| {
            scores.push(knn.pool(others))
        });
        (knn, scores)
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut found = Vec::new();
        map_rows(rows, |probe| {
            self.tree.nearest(probe, self.ranks.1, &mut found);
            self.pool(&found)
        })
    }

    fn pool(&self, found: &[Neighbour]) -> f64 {
        let distance = |rank: usize| {
            found
                .get(rank.wrapping_sub(1))
                .map_or(0.0, |each| each.distance())
        };
        distance(self.ranks.0).midpoint(distance(self.ranks.1))
    }
}

/// Breunig, Kriegel, Ng and Sander's local outlier factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lof {
    tree: Tree,
    neighbours: usize,
    /// By place in the tree.
    known: Vec<Known>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Known {
    /// The distance to its furthest neighbour.
    radius: f64,
    density: f64,
}

impl Lof {
    pub fn fit(rows: ArrayView2<f64>, neighbours: usize, metric: Metric) -> Self {
        let (tree, neighbours) = (Tree::new(rows, metric), available(neighbours, rows));
        let (mut all, mut known) = (Vec::with_capacity(rows.nrows() * neighbours), Vec::new());
        among_others(&tree, neighbours, |others| {
            all.extend_from_slice(others);
            known.push(Known {
                radius: others.last().map_or(0.0, |furthest| furthest.distance()),
                density: LEAST_REACH.recip(),
            });
        });
        let densities: Vec<_> = all
            .chunks(neighbours)
            .map(|others| reach(others, &known).recip())
            .collect();
        for (row, density) in known.iter_mut().zip(densities) {
            row.density = density;
        }
        Self {
            tree,
            neighbours,
            known,
        }
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut found = Vec::new();
        map_rows(rows, |probe| {
            self.tree.nearest(probe, self.neighbours, &mut found);
            mean(&found, &self.known, |_, known| known.density) * reach(&found, &self.known)
        })
    }
}

/// The inverse of the local reachability density.
fn reach(found: &[Neighbour], known: &[Known]) -> f64 {
    mean(found, known, |distance, known| distance.max(known.radius)) + LEAST_REACH
}

fn mean(found: &[Neighbour], known: &[Known], value: impl Fn(f64, &Known) -> f64) -> f64 {
    let values = found
        .iter()
        .filter_map(|each| Some(value(each.distance(), known.get(each.place())?)));
    values.sum::<f64>() / found.len() as f64
}

fn available(neighbours: usize, rows: ArrayView2<f64>) -> usize {
    neighbours.min(rows.nrows() - 1).max(1)
}

/// Gives each row's nearest other rows. The first found is itself, or a duplicate that is as good.
fn among_others(tree: &Tree, count: usize, mut visit: impl FnMut(&[Neighbour])) {
    let mut found = Vec::new();
    tree.for_each_row(|row| {
        tree.nearest(row, count + 1, &mut found);
        visit(found.get(1..).unwrap_or_default());
    });
}
