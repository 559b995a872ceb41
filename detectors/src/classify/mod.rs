//! Classifiers: models of several known classes, which say how likely each is for a row.

mod tree;

use crate::network::{Activation, Descent, Network};
use crate::scaling::Scaling;
use fastrand::Rng;
use ndarray::{Array2, ArrayView2};
use tree::{Growth, Tree};

const TREES: usize = 100;
/// Stands in for pruning. Pure leaves would give no probabilities but 0 and 1.
const DECISION_LEAF: usize = 10;
const DESCENT: Descent = Descent {
    epochs: 100,
    rate: 3e-3,
    decay: 1e-4,
};

/// How to classify.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// A perceptron with one hidden layer. Without a number of units it has, as in WEKA, half as
    /// many as there are columns and classes.
    Perceptron(Option<usize>),
    /// One tree, each split of which sees every column, with ten rows or more in a leaf.
    DecisionTree,
    /// One tree, each split of which sees a random few of the columns.
    RandomTree,
    /// A hundred of those, each grown on its own resampling of the rows.
    RandomForest,
}

/// A fitted classifier.
#[derive(Clone, Debug)]
pub struct Classifier {
    classes: usize,
    model: Model,
}

#[derive(Clone, Debug)]
enum Model {
    Perceptron(Scaling, Network),
    Trees(Vec<Tree>),
}

impl Classifier {
    /// Classes are numbered from 0. `None` without rows, or unless each is finite and has a label.
    pub fn fit(method: Method, rows: ArrayView2<f64>, labels: &[usize], seed: u64) -> Option<Self> {
        let is_sound = !rows.is_empty()
            && rows.nrows() == labels.len()
            && rows.iter().all(|value| value.is_finite());
        let (classes, rng) = (
            labels.iter().max().filter(|_| is_sound)? + 1,
            &mut Rng::with_seed(seed),
        );
        let (columns, least_leaf) = match method {
            Method::DecisionTree => (rows.ncols(), DECISION_LEAF),
            _ => (rows.ncols().isqrt(), 1),
        };
        let growth = Growth {
            columns,
            least_leaf,
        };
        let grow = |chosen, rng: &mut Rng| Tree::grow(rows, labels, classes, chosen, growth, rng);
        let model = match method {
            Method::Perceptron(units) => {
                let scaling = Scaling::standard(rows);
                let units = units.unwrap_or((rows.ncols() + classes).div_ceil(2));
                let shape = [(units, Activation::Tanh), (classes, Activation::Softmax)];
                let mut network = Network::new(rows.ncols(), &shape, true, rng);
                let is_own = |(row, class)| f64::from(labels.get(row) == Some(&class));
                let targets = Array2::from_shape_fn((labels.len(), classes), is_own);
                DESCENT.train(
                    &mut network,
                    scaling.apply(rows).view(),
                    targets.view(),
                    rng,
                )?;
                Model::Perceptron(scaling, network)
            }
            Method::DecisionTree | Method::RandomTree => {
                Model::Trees(vec![grow((0..labels.len()).collect(), rng)])
            }
            Method::RandomForest => {
                let tree = |_| {
                    grow(
                        labels.iter().map(|_| rng.usize(..labels.len())).collect(),
                        rng,
                    )
                };
                Model::Trees((0..TREES).map(tree).collect())
            }
        };
        Some(Self { classes, model })
    }

    /// For each row, the probability of each class.
    pub fn probabilities(&self, rows: ArrayView2<f64>) -> Option<Array2<f64>> {
        match &self.model {
            Model::Perceptron(scaling, network) => network.outputs(scaling.apply(rows).view()),
            Model::Trees(trees) => {
                let mut sums = Array2::zeros((rows.nrows(), self.classes));
                for (row, mut sums) in rows.outer_iter().zip(sums.outer_iter_mut()) {
                    for tree in trees {
                        for (class, share) in tree.leaf(row)? {
                            *sums.get_mut(*class)? += share;
                        }
                    }
                }
                Some(sums / trees.len() as f64)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::Axis;

    const METHODS: [Method; 4] = [
        Method::DecisionTree,
        Method::Perceptron(Some(8)),
        Method::RandomTree,
        Method::RandomForest,
    ];

    #[test]
    fn each_learns_classes_that_no_line_parts() {
        let mut rng = Rng::with_seed(1);
        let rows = Array2::from_shape_fn(
            (800, 3),
            |(_, column)| if column == 2 { 7.0 } else { rng.f64() - 0.5 },
        );
        let labels: Vec<_> = rows
            .outer_iter()
            .map(|row| usize::from(row[0] * row[1] > 0.0))
            .collect();
        let (fitted, tested) = rows.view().split_at(Axis(0), 600);
        for method in METHODS {
            let classifier = Classifier::fit(method, fitted, &labels[..600], 1).unwrap();
            let chances = classifier.probabilities(tested).unwrap();
            let right = chances
                .outer_iter()
                .zip(&labels[600..])
                .filter(|(row, label)| row[**label] > 0.5);
            assert!(right.count() >= 175, "{method:?}");
            assert!(
                chances
                    .sum_axis(Axis(1))
                    .iter()
                    .all(|sum| (sum - 1.0).abs() < 1e-9)
            );
        }
    }

    #[test]
    fn a_decision_tree_does_not_single_out_a_row() {
        let rows = Array2::from_shape_fn((30, 1), |(row, _)| row as f64);
        let labels: Vec<_> = (0..30).map(|row| usize::from(row == 0)).collect();
        let tree = Classifier::fit(Method::DecisionTree, rows.view(), &labels, 1).unwrap();
        let chances = tree.probabilities(rows.view()).unwrap();
        assert_eq!((chances[(0, 1)], chances[(10, 1)]), (0.1, 0.0));
    }

    #[test]
    fn rows_that_are_alike_share_their_labels_and_unsound_ones_are_refused() {
        let rows = Array2::ones((4, 2));
        let tree = Classifier::fit(Method::RandomTree, rows.view(), &[0, 1, 1, 1], 1).unwrap();
        assert_eq!(tree.probabilities(rows.view()).unwrap()[(0, 1)], 0.75);
        for method in METHODS {
            assert!(Classifier::fit(method, rows.view(), &[0, 1], 1).is_none());
            assert!(Classifier::fit(method, (&rows * f64::NAN).view(), &[0; 4], 1).is_none());
        }
    }
}
