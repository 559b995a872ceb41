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
