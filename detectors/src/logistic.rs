//! Turns scores into a log-likelihood ratio.

use crate::linear::solve;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

const STEPS: usize = 15;
const RIDGE: f32 = 1e-4;

/// Fits weights whose dot product with a row is the log-likelihood ratio of `true` to `false`.
///
/// Rows need a constant column. Each label gets half of the total weight, so that the share of
/// either in the data does not show in the result. `None` unless both occur.
pub fn fit(rows: ArrayView2<f32>, labels: &[bool], weights: &[f32]) -> Option<Array1<f32>> {
    let cases = || labels.iter().copied().zip(weights.iter().copied());
    let total = |side| {
        cases()
            .filter(|&(label, _)| label == side)
            .map(|(_, weight)| weight)
            .sum::<f32>()
    };
    let totals = (total(false), total(true));
    if cases().count() != rows.nrows() || totals.0 <= 0.0 || totals.1 <= 0.0 {
        return None;
    }
    let weights: Array1<f32> = cases()
        .map(|(label, weight)| weight / if label { totals.1 } else { totals.0 })
        .collect();
    let targets: Array1<f32> = cases().map(|(label, _)| f32::from(label)).collect();
    let mut fitted = Array1::zeros(rows.ncols());
    // Newton's method.
    for _ in 0..STEPS {
        let chances = rows
            .dot(&fitted)
            .mapv(|ratio: f32| 1.0 / (1.0 + (-ratio).exp()));
        let slope = rows.t().dot(&((&targets - &chances) * &weights)) - &fitted * RIDGE;
        let spread = (&chances * (1.0 - &chances) * &weights).insert_axis(Axis(1));
        let curvature = (&rows * &spread).t().dot(&rows) + Array2::<f32>::eye(rows.ncols()) * RIDGE;
        fitted += &solve(curvature.view(), ArrayView1::from(&slope))?;
    }
    Some(fitted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::aview2;

    #[test]
    fn the_ratio_does_not_depend_on_how_common_each_label_is() {
        // A score of 1 is four times as likely under `true` as under `false`, and 0 the reverse.
        let rows = [[1.0, 1.0], [1.0, 0.0], [1.0, 1.0], [1.0, 0.0]];
        let fitted = fit(
            aview2(&rows),
            &[true, true, false, false],
            &[8.0, 2.0, 200.0, 800.0],
        )
        .unwrap();
        assert!((fitted[0] + 4f32.ln()).abs() < 0.01 && (fitted.sum() - 4f32.ln()).abs() < 0.01);
        assert_eq!(fit(aview2(&rows), &[true; 4], &[1.0; 4]), None);
    }
}
