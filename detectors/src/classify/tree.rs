//! A classification tree, grown by Gini impurity until its leaves are pure or too small to split.

use fastrand::Rng;
use ndarray::{ArrayView1, ArrayView2};

/// The root is the first node.
#[derive(Clone, Debug)]
pub struct Tree(Vec<Node>);

#[derive(Clone, Debug)]
enum Node {
    /// Rows at or below the cut go to node `low`, and the others to the one after it.
    Split { column: usize, cut: f64, low: usize },
    /// Each class that is there, and its share.
    Leaf(Vec<(usize, f64)>),
}

/// What limits a tree's splits.
#[derive(Clone, Copy)]
pub struct Growth {
    /// How many columns each one sees.
    pub columns: usize,
    /// The fewest rows that it may leave on a side.
    pub least_leaf: usize,
}

impl Tree {
    /// Grows on the `chosen` rows, of which some may come several times.
    pub fn grow(
        rows: ArrayView2<f64>,
        labels: &[usize],
        classes: usize,
        chosen: Vec<usize>,
        growth: Growth,
        rng: &mut Rng,
    ) -> Self {
        let label = |row: &usize| labels.get(*row).copied().unwrap_or_default();
        let mut columns: Vec<_> = (0..rows.ncols()).collect();
        let (mut nodes, mut waiting) = (Vec::new(), std::collections::VecDeque::from([chosen]));
        while let Some(own) = waiting.pop_front() {
            let mut counts = vec![0.0; classes];
            own.iter().for_each(|row| add(&mut counts, label(row), 1.0));
            let value =
                |row: &usize, column: usize| rows.get((*row, column)).copied().unwrap_or_default();
            rng.shuffle(&mut columns);
            let is_pure = counts.contains(&(own.len() as f64));
            let splits = columns.iter().filter(|_| !is_pure).filter_map(|&column| {
                let cases = own.iter().map(|row| (value(row, column), label(row)));
                best_cut(cases.collect(), &counts, growth.least_leaf)
                    .map(|(purity, cut)| (purity, column, cut))
            });
            nodes.push(
                match splits
                    .take(growth.columns)
                    .max_by(|a, b| a.0.total_cmp(&b.0))
                {
                    Some((_, column, cut)) => {
                        let low = nodes.len() + waiting.len() + 1;
                        let (below, above) = own.iter().partition(|row| value(row, column) <= cut);
                        waiting.extend([below, above]);
                        Node::Split { column, cut, low }
                    }
                    None => {
                        let shares = counts
                            .iter()
                            .map(|count| count / own.len() as f64)
                            .enumerate();
                        Node::Leaf(shares.filter(|(_, share)| *share > 0.0).collect())
                    }
                },
            );
        }
        Self(nodes)
    }

    pub fn leaf(&self, row: ArrayView1<f64>) -> Option<&[(usize, f64)]> {
        let mut at = 0;
        loop {
            match self.0.get(at)? {
                Node::Split { column, cut, low } => at = low + usize::from(row.get(*column)? > cut),
                Node::Leaf(shares) => return Some(shares),
            }
        }
    }
}

/// The purest way to cut these values and labels, and how pure it is. `None` if there is no way.
fn best_cut(mut cases: Vec<(f64, usize)>, counts: &[f64], least_leaf: usize) -> Option<(f64, f64)> {
    cases.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut below, total) = (vec![0.0; counts.len()], cases.len() as f64);
    // The sums of each side's squared counts.
    let mut squares = (0.0, counts.iter().map(|count| count * count).sum::<f64>());
    let mut best: Option<(f64, f64)> = None;
    for ((&(value, label), &(next, _)), moved) in cases.iter().zip(cases.iter().skip(1)).zip(1u32..)
    {
        let (before, moved) = (*below.get(label)?, f64::from(moved));
        squares = (
            squares.0 + 2.0 * before + 1.0,
            squares.1 - 2.0 * (counts.get(label)? - before) + 1.0,
        );
        add(&mut below, label, 1.0);
        let purity = squares.0 / moved + squares.1 / (total - moved);
        let is_allowed = value < next && moved.min(total - moved) >= least_leaf as f64;
        if is_allowed && best.is_none_or(|(best, _)| purity > best) {
            best = Some((purity, value.midpoint(next).min(next.next_down())));
        }
    }
    best
}

fn add(counts: &mut [f64], label: usize, amount: f64) {
    counts
        .get_mut(label)
        .into_iter()
        .for_each(|count| *count += amount);
}
