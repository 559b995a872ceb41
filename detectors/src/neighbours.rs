//! Distances to the nearest known points.

use ndarray::{ArrayView1, ArrayView2};

/// The mean Euclidean distance from `probe` to its `k` nearest rows of `known`.
///
/// `None` if `k` is 0, there are fewer than `k` rows, or the widths differ.
pub fn mean_distance(known: ArrayView2<f32>, probe: ArrayView1<f32>, k: usize) -> Option<f32> {
    if k == 0 || known.nrows() < k || known.ncols() != probe.len() {
        return None;
    }
    let mut distances: Vec<f32> = known.outer_iter().map(|row| distance(row, probe)).collect();
    distances.select_nth_unstable_by(k - 1, f32::total_cmp);
    Some(distances.iter().take(k).sum::<f32>() / k as f32)
}

fn distance(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).powi(2))
        .sum::<f32>()
        .sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{aview1, aview2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn only_the_nearest_rows_count() {
        let known = aview2(&[[30.0, 40.0], [3.0, 4.0], [0.0, 1.0]]);
        assert_eq!(mean_distance(known, aview1(&[0.0, 0.0]), 2), Some(3.0));
    }

    #[test]
    fn an_impossible_question_has_no_answer() {
        let known = aview2(&[[1.0, 2.0]]);
        assert_eq!(mean_distance(known, aview1(&[0.0, 0.0]), 0), None);
        assert_eq!(mean_distance(known, aview1(&[0.0, 0.0]), 2), None);
        assert_eq!(mean_distance(known, aview1(&[0.0]), 1), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn another_row_never_moves_the_neighbours_away(
            rows in prop::collection::vec(prop::array::uniform3(-9.0..9.0f32), 4..30),
            probe in prop::array::uniform3(-9.0..9.0f32),
        ) {
            let distance = |rows| mean_distance(aview2(rows), aview1(&probe), 3).unwrap();
            prop_assert!(distance(&rows) <= distance(&rows[1..]) + 1e-4);
        }
    }
}
