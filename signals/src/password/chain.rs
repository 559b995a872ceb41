//! A heavy-tailed density of correlated features, each judged given those before it.

/// The degrees of freedom of Student's t.
const FREEDOM: f64 = 6.0;
/// One hesitation says little about the next stroke: a surprise is passed on up to this size.
pub const MAX_SURPRISE: f64 = 1.5;
/// No feature is ever explained completely.
const MIN_UNEXPLAINED: f64 = 0.05;

/// One feature of an entry, under one hypothesis.
pub struct Term {
    /// Its distance from what was expected.
    pub error: f64,
    pub spread: f64,
    pub weight: f64,
}

/// The Cholesky factor of a correlation matrix: each row, and its diagonal.
pub struct Chain(Vec<(Vec<f64>, f64)>);

impl Chain {
    pub fn new<T>(features: &[T], correlation: impl Fn(&T, &T) -> f64) -> Self {
        let mut rows: Vec<(Vec<f64>, f64)> = Vec::with_capacity(features.len());
        for feature in features {
            let mut row = Vec::with_capacity(rows.len());
            for (earlier, (loadings, own)) in features.iter().zip(&rows) {
                row.push((correlation(feature, earlier) - dot(&row, loadings)) / own);
            }
            let own = (1.0 - dot(&row, &row)).max(MIN_UNEXPLAINED).sqrt();
            rows.push((row, own));
        }
        Self(rows)
    }

    /// Up to a constant that depends on the weights alone.
    pub fn log_density(&self, terms: impl Iterator<Item = Term>) -> f64 {
        let mut surprises = Vec::with_capacity(self.0.len());
        let each = terms.zip(&self.0).map(|(term, (loadings, own))| {
            let surprise = (term.error / term.spread - dot(loadings, &surprises)) / own;
            surprises.push(surprise.clamp(-MAX_SURPRISE, MAX_SURPRISE));
            let misfit = (FREEDOM + 1.0) / 2.0 * (surprise.powi(2) / FREEDOM).ln_1p();
            -term.weight * (misfit + (own * term.spread).ln())
        });
        each.sum()
    }
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
