//! How a unit vector lies among known ones.

use crate::linear::solve;
use crate::whitening::unit;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};

const ROUNDS: usize = 8;

/// The known rows that are most like a probe, the likest first.
pub struct Nearest {
    /// Their places.
    pub rows: Vec<usize>,
    /// Their cosines with the probe.
    pub cosines: Array1<f32>,
}

impl Nearest {
    /// At most `count` of them, and none if the widths differ.
    pub fn find(known: ArrayView2<f32>, probe: ArrayView1<f32>, count: usize) -> Self {
        let rows = known.outer_iter().filter(|row| row.len() == probe.len());
        let mut ranked: Vec<_> = rows.map(|row| row.dot(&probe)).enumerate().collect();
        let likest_first = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1);
        if count < ranked.len() {
            ranked.select_nth_unstable_by(count, likest_first);
            ranked.truncate(count);
        }
        ranked.sort_unstable_by(likest_first);
        let (rows, cosines): (_, Vec<_>) = ranked.into_iter().unzip();
        Self {
            rows,
            cosines: cosines.into(),
        }
    }

    /// Their mean cosine, or 0 if there are none.
    pub fn likeness(&self) -> f32 {
        self.cosines.mean().unwrap_or(0.0)
    }

    /// The share of the probe that a blend of them explains, in [0, 1). A probe between two known
    /// rows may be far from both, and still be well explained.
    pub fn explained(&self, known: ArrayView2<f32>, ridge: f32) -> f32 {
        let rows = known.select(Axis(0), &self.rows);
        let overlaps = rows.dot(&rows.t()) + Array2::<f32>::eye(rows.nrows()) * ridge;
        solve(overlaps.view(), self.cosines.view()).map_or(0.0, |blend| blend.dot(&self.cosines))
    }
}

/// At most `count` unit vectors that stand for unit `rows`: spherical k-means, from evenly spaced rows.
pub fn centres(rows: ArrayView2<f32>, count: usize) -> Array2<f32> {
    let count = count.min(rows.nrows());
    let starts: Vec<_> = (0..count)
        .map(|index| index * rows.nrows() / count)
        .collect();
    let mut centres = rows.select(Axis(0), &starts);
    for _ in 0..ROUNDS {
        let mut sums = Array2::zeros(centres.dim());
        for row in rows.outer_iter() {
            for centre in Nearest::find(centres.view(), row, 1).rows {
                sums.row_mut(centre).scaled_add(1.0, &row);
            }
        }
        for (mut centre, sum) in centres.outer_iter_mut().zip(sums.outer_iter()) {
            centre.assign(&unit(sum.to_owned()));
        }
    }
    centres
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{arr1, aview1, aview2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn a_blend_explains_what_no_single_row_does() {
        let known = aview2(&[[0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        let nearest = Nearest::find(known, aview1(&[0.6, 0.8, 0.0]), 2);
        assert_eq!(nearest.rows, [2, 1]);
        assert!((nearest.likeness() - 0.7).abs() < 1e-6);
        assert!(nearest.explained(known, 0.01) > 0.98);
        assert!(Nearest::find(known, aview1(&[1.0]), 2).rows.is_empty());
    }

    #[test]
    fn centres_find_the_bunches() {
        let rows = aview2(&[[0.8, 0.6], [0.8, -0.6], [-0.8, 0.6], [-0.8, -0.6]]);
        assert_eq!(centres(rows, 2), aview2(&[[1.0, 0.0], [-1.0, 0.0]]));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn more_neighbours_explain_more_and_never_everything(
            rows in prop::collection::vec(prop::array::uniform4(-1.0..1.0f32), 2..12),
        ) {
            let rows = Array2::from_shape_fn((rows.len(), 4), |(row, at)| unit(arr1(&rows[row]))[at]);
            let explained = |count| Nearest::find(rows.view(), rows.row(0), count).explained(rows.view(), 0.1);
            prop_assert!(explained(1) <= explained(12) + 1e-4 && explained(12) < 1.0);
        }
    }
}
