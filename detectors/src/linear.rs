//! Functions of symmetric matrices.

use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2};

const MAX_SWEEPS: usize = 1000;

/// The logarithm of a covariance matrix, in which distances between covariances are Euclidean.
///
/// `floor` times the mean variance is first added in every direction, since an empty one has no
/// logarithm. `None` if the matrix is not square, not finite or all zero.
pub fn logarithm(covariance: ArrayView2<f32>, floor: f32) -> Option<Array2<f32>> {
    let eigen = square(covariance)?.try_symmetric_eigen(f32::EPSILON, MAX_SWEEPS)?;
    let floor = floor * eigen.eigenvalues.mean();
    let logarithms = eigen.eigenvalues.map(|value| (value.max(0.0) + floor).ln());
    let vectors = array(&eigen.eigenvectors)?;
    let result = (&vectors * &ArrayView1::from(logarithms.as_slice())).dot(&vectors.t());
    result
        .iter()
        .all(|value| value.is_finite())
        .then_some(result)
}

/// The `x` of `matrix x = target`. `None` unless the matrix is positive definite and fits.
pub fn solve(matrix: ArrayView2<f32>, target: ArrayView1<f32>) -> Option<Array1<f32>> {
    let factor = square(matrix)
        .filter(|matrix| matrix.nrows() == target.len())?
        .cholesky()?;
    let target = DVector::from_iterator(target.len(), target.iter().copied());
    Some(factor.solve(&target).iter().copied().collect())
}

/// A matrix that takes vectors of this covariance to vectors of unit covariance.
pub fn sphering(covariance: ArrayView2<f32>) -> Option<Array2<f32>> {
    let factor = square(covariance)?.cholesky()?.unpack();
    array(&factor.solve_lower_triangular(&DMatrix::identity(factor.nrows(), factor.ncols()))?)
}

fn square(matrix: ArrayView2<f32>) -> Option<DMatrix<f32>> {
    let is_usable =
        matrix.is_square() && !matrix.is_empty() && matrix.iter().all(|value| value.is_finite());
    is_usable
        .then(|| DMatrix::from_row_iterator(matrix.nrows(), matrix.ncols(), matrix.iter().copied()))
}

fn array(matrix: &DMatrix<f32>) -> Option<Array2<f32>> {
    Array2::from_shape_vec(matrix.shape(), matrix.transpose().data.into()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{arr1, arr2, aview2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn close(a: &Array2<f32>, b: &Array2<f32>) -> bool {
        a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-3)
    }

    #[test]
    fn the_logarithm_acts_on_the_eigenvalues() {
        // Eigenvalues 3 and 1, along the diagonals.
        let half = 3f32.ln() / 2.0;
        let found = logarithm(aview2(&[[2.0, 1.0], [1.0, 2.0]]), 0.0).unwrap();
        assert!(close(&found, &arr2(&[[half, half], [half, half]])));
        assert_eq!(logarithm(aview2(&[[0.0]]), 0.1), None);
        assert_eq!(logarithm(aview2(&[[f32::NAN]]), 0.1), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn sphering_and_solving_undo_a_covariance(rows in prop::array::uniform5(prop::array::uniform3(-3.0..3.0f32))) {
            let covariance = aview2(&rows).t().dot(&aview2(&rows)) + Array2::<f32>::eye(3);
            let sphere = sphering(covariance.view()).unwrap();
            prop_assert!(close(&sphere.dot(&covariance).dot(&sphere.t()), &Array2::eye(3)));
            let x = arr1(&[1.0, -2.0, 0.5]);
            let error = solve(covariance.view(), covariance.dot(&x).view()).unwrap() - x;
            prop_assert!(error.dot(&error) < 1e-6);
        }
    }
}
