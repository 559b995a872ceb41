//! The paper's two similarities and six classifiers.

use super::pairs::Pairs;
use super::traces::BINS;
use detectors::classify::{self, Classifier};
use detectors::logistic;
use detectors::scaling::Scaling;
use linfa::DatasetView;
use linfa::traits::Fit;
use linfa_bayes::{GaussianNb, NaiveBayes};
use linfa_svm::Svm;
use ndarray::{Array2, ArrayView1, ArrayView2, Axis, aview1, concatenate};

const SEED: u64 = 1;

/// A way to score pairs. A genuine pair should score higher.
#[derive(Clone, Copy)]
pub enum Method {
    /// A similarity of two traces. Those of several sensors are standardised and added.
    Threshold(fn(ArrayView1<f64>, ArrayView1<f64>) -> f64),
    Svm,
    NaiveBayes,
    Logistic,
    Classifier(classify::Method),
}

impl Method {
    /// Each with its name in JSON, and its title.
    pub const ALL: [(Self, &str, &str); 8] = {
        use classify::Method::{DecisionTree, Perceptron, RandomForest};
        [
            (Self::Threshold(closeness), "mae", "Mean absolute error"),
            (Self::Threshold(pearson), "pearson", "Pearson correlation"),
            (Self::Svm, "svm", "SVM"),
            (Self::NaiveBayes, "naive_bayes", "Naive Bayes"),
            (
                Self::Classifier(DecisionTree),
                "decision_tree",
                "Decision tree",
            ),
            (
                Self::Classifier(RandomForest),
                "random_forest",
                "Random forest",
            ),
            (Self::Logistic, "logistic", "Logistic regression"),
            (Self::Classifier(Perceptron(None)), "mlp", "MLP"),
        ]
    };

    /// The test pairs' scores. `None` if the method cannot be fitted.
    pub fn scores(self, training: &Pairs, test: &Pairs) -> Option<Vec<f64>> {
        let (known, probes) = (self.features(training)?, self.features(test)?);
        let scaling = Scaling::standard(known.view());
        let (known, probes) = (scaling.apply(known.view()), scaling.apply(probes.view()));
        let (known, probes, labels) = (known.view(), probes.view(), training.labels());
        let scores = match self {
            Self::Threshold(_) => probes.sum_axis(Axis(1)).to_vec(),
            Self::Svm => svm(known, &labels, probes)?,
            Self::NaiveBayes => naive_bayes(known, &labels, probes)?,
            Self::Logistic => regression(known, &labels, probes)?,
            Self::Classifier(method) => {
                let classes: Vec<_> = labels.into_iter().map(usize::from).collect();
                let chances =
                    Classifier::fit(method, known, &classes, SEED)?.probabilities(probes)?;
                chances.axis_iter(Axis(1)).nth(1)?.to_vec()
            }
        };
        scores
            .iter()
            .all(|score| score.is_finite())
            .then_some(scores)
    }

    /// A threshold sees each sensor's similarity, and a classifier each bin's difference.
    fn features(self, Pairs { terminals, devices }: &Pairs) -> Option<Array2<f64>> {
        let Self::Threshold(similarity) = self else {
            return Some((terminals - devices).abs());
        };
        let traces = terminals
            .exact_chunks((1, BINS))
            .into_iter()
            .zip(devices.exact_chunks((1, BINS)));
        let values = traces.map(|(a, b)| similarity(a.row(0), b.row(0)));
        Array2::from_shape_vec((devices.nrows(), devices.ncols() / BINS), values.collect()).ok()
    }
}

fn closeness(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    -(&a - &b).abs().mean().unwrap_or_default()
}

/// 0 if either trace is flat.
fn pearson(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    let standard = |trace: ArrayView1<f64>| {
        let column = trace.insert_axis(Axis(1));
        Scaling::standard(column).apply(column)
    };
    (standard(a) * standard(b)).mean().unwrap_or_default()
}

/// A Gaussian kernel as wide as there are columns, and C = 1.
fn svm(known: ArrayView2<f64>, labels: &[bool], probes: ArrayView2<f64>) -> Option<Vec<f64>> {
    let known = known.as_standard_layout();
    let settings = Svm::<_, bool>::params().gaussian_kernel(known.ncols() as f64);
    let svm = settings
        .pos_neg_weights(1.0, 1.0)
        .fit(&DatasetView::new(known.view(), aview1(labels)))
        .ok()?;
    Some(
        probes
            .outer_iter()
            .map(|row| svm.weighted_sum(&row))
            .collect(),
    )
}

/// The log-likelihood ratio, because the probabilities round to 0 and 1.
fn naive_bayes(
    known: ArrayView2<f64>,
    labels: &[bool],
    probes: ArrayView2<f64>,
) -> Option<Vec<f64>> {
    let model = GaussianNb::params()
        .fit(&DatasetView::new(known.view(), aview1(labels)))
        .ok()?;
    let likelihoods = model.joint_log_likelihood(probes);
    Some((likelihoods.get(&true)? - likelihoods.get(&false)?).to_vec())
}

fn regression(
    known: ArrayView2<f64>,
    labels: &[bool],
    probes: ArrayView2<f64>,
) -> Option<Vec<f64>> {
    let with_constant = |rows: ArrayView2<f64>| {
        let rows = concatenate(
            Axis(1),
            &[rows.view(), Array2::ones((rows.nrows(), 1)).view()],
        )
        .ok()?;
        Some(rows.mapv(|value| value as f32))
    };
    let weights = logistic::fit(
        with_constant(known)?.view(),
        labels,
        &vec![1.0; labels.len()],
    )?;
    Some(
        with_constant(probes)?
            .dot(&weights)
            .mapv(f64::from)
            .to_vec(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_similarities_match_values_worked_out_by_hand() {
        let (a, b) = (aview1(&[1.0, 2.0, 3.0]), aview1(&[2.0, 6.0, 4.0]));
        assert_eq!(closeness(a, b), -2.0);
        assert!((pearson(a, b) - 0.5).abs() < 1e-12);
        assert_eq!(pearson(a, aview1(&[7.0; 3])), 0.0);
    }
}
