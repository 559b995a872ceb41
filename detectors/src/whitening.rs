//! A space in which what varies within a class is small, and so what differs between them is large.

use crate::linear::sphering;
use ndarray::{Array1, Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

/// Maps rows to directions and distances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Whitening {
    mean: Array1<f32>,
    sphering: Array2<f32>,
}

impl Whitening {
    /// `shrinkage` in (0, 1] is how far correlations are distrusted. `None` without rows that vary.
    pub fn fit(classes: &[Array2<f32>], shrinkage: f32) -> Option<Self> {
        let width = classes.first()?.ncols();
        let (mut sum, mut scatter, mut count) =
            (Array1::zeros(width), Array2::zeros((width, width)), 0.0);
        for rows in classes
            .iter()
            .filter(|rows| rows.ncols() == width && !rows.is_empty())
        {
            let residuals = rows - &rows.mean_axis(Axis(0))?;
            scatter += &residuals.t().dot(&residuals);
            sum += &rows.sum_axis(Axis(0));
            count += rows.nrows() as f32;
        }
        // The second term stands in for a column that never varies.
        let diagonal = &scatter.diag() * shrinkage + scatter.diag().mean()? * 1e-4;
        let covariance = (scatter * (1.0 - shrinkage) + Array2::from_diag(&diagonal)) / count;
        Some(Self {
            mean: sum / count,
            sphering: sphering(covariance.view())?,
        })
    }

    /// Whether it takes rows of this width, and holds only numbers.
    pub fn is_sound(&self, width: usize) -> bool {
        let is_finite = self
            .mean
            .iter()
            .chain(&self.sphering)
            .all(|value| value.is_finite());
        is_finite && self.mean.len() == width && self.sphering.dim() == (width, width)
    }

    /// The direction of a row from the mean, and its distance. Zeros for a row of another width.
    pub fn polar(&self, row: ArrayView1<f32>) -> (Array1<f32>, f32) {
        let white = match row.len() == self.mean.len() {
            true => self.sphering.dot(&(&row - &self.mean)),
            false => Array1::zeros(self.mean.len()),
        };
        let distance = white.dot(&white).sqrt();
        (unit(white), distance)
    }
}

pub(crate) fn unit(vector: Array1<f32>) -> Array1<f32> {
    let length = vector.dot(&vector).sqrt().max(f32::EPSILON);
    vector / length
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{arr2, aview1};

    #[test]
    fn a_noisy_column_counts_for_less_than_a_steady_one() {
        let class = |at: f32| arr2(&[[-9.0, at, 5.0], [9.0, at + 0.1, 5.0], [0.0, at - 0.1, 5.0]]);
        let whitening = Whitening::fit(&[class(-1.0), class(1.0)], 0.5).unwrap();
        let direction = |row: [f32; 3]| whitening.polar(aview1(&row)).0;
        assert!(direction([9.0, 1.0, 5.0]).dot(&direction([-9.0, 1.0, 5.0])) > 0.9);
        assert!(direction([9.0, 1.0, 5.0]).dot(&direction([9.0, -1.0, 5.0])) < -0.9);
        assert!(whitening.is_sound(3));
        assert_eq!(Whitening::fit(&[Array2::zeros((0, 3))], 0.5), None);
    }
}
