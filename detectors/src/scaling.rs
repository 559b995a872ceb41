//! Brings columns to a common scale.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use serde::{Deserialize, Serialize};

/// A shift and a stretch for each column. A constant column is only shifted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scaling(Vec<Column>);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Column {
    origin: f64,
    unit: f64,
}

impl Scaling {
    /// Takes each column's least value to 0 and its greatest to 1.
    pub fn min_max(rows: ArrayView2<f64>) -> Self {
        let least = rows.fold_axis(Axis(0), f64::INFINITY, |a, b| a.min(*b));
        let greatest = rows.fold_axis(Axis(0), f64::NEG_INFINITY, |a, b| a.max(*b));
        Self::new(&least, &(greatest - &least))
    }

    /// Takes each column's mean to 0 and its standard deviation to 1.
    pub fn standard(rows: ArrayView2<f64>) -> Self {
        let scaling = |mean| Self::new(&mean, &rows.std_axis(Axis(0), 0.0));
        rows.mean_axis(Axis(0)).map(scaling).unwrap_or_default()
    }

    fn new(origins: &Array1<f64>, units: &Array1<f64>) -> Self {
        let column = |(&origin, &unit): (&f64, &f64)| Column {
            origin,
            // Rounding can give a constant column a tiny spread.
            unit: if unit > 1e-12 * origin.abs() {
                unit
            } else {
                1.0
            },
        };
        Self(origins.iter().zip(units).map(column).collect())
    }

    /// The scaled rows. Each column is contiguous, as the network likes them.
    pub fn apply(&self, rows: ArrayView2<f64>) -> Array2<f64> {
        let mut scaled = Array2::zeros((rows.ncols(), rows.nrows()));
        for ((mut to, from), by) in scaled.outer_iter_mut().zip(rows.columns()).zip(&self.0) {
            let stretch = by.unit.recip();
            to.zip_mut_with(&from, |to, from| *to = (from - by.origin) * stretch);
        }
        scaled.reversed_axes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::aview2;

    #[test]
    fn columns_are_scaled_and_a_constant_one_is_only_shifted() {
        let (rows, probe) = (aview2(&[[2.0, 0.1], [6.0, 0.1]]), aview2(&[[8.0, 1.1]]));
        assert_eq!(Scaling::min_max(rows).apply(probe), aview2(&[[1.5, 1.0]]));
        assert_eq!(Scaling::standard(rows).apply(probe), aview2(&[[2.0, 1.0]]));
    }
}
