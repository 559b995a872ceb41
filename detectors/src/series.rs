//! Statistics of time series: a row per moment, a column per channel.

use ndarray::{Array2, ArrayView2, Axis};

/// Added to each spread, so that a channel that does not vary becomes 0.
const SPREAD_FLOOR: f32 = 1e-3;

/// Each channel less its mean, over its spread.
pub fn standardised(series: ArrayView2<f32>) -> Array2<f32> {
    let Some(mean) = series.mean_axis(Axis(0)) else {
        return series.to_owned();
    };
    (&series - mean) / (series.std_axis(Axis(0), 0.0) + SPREAD_FLOOR)
}

/// The change from each row to the next.
pub fn differences(series: ArrayView2<f32>) -> Array2<f32> {
    let (later, earlier) = shifted(series, 1);
    &later - &earlier
}

/// Entry (i, j) correlates channel i of a [`standardised`] series with channel j, `lag` rows
/// earlier. It is 0 if the series is no longer than the lag.
pub fn correlations(standardised: ArrayView2<f32>, lag: usize) -> Array2<f32> {
    let (later, earlier) = shifted(standardised, lag);
    later.t().dot(&earlier) / later.nrows().max(1) as f32
}

fn shifted(series: ArrayView2<f32>, lag: usize) -> (ArrayView2<f32>, ArrayView2<f32>) {
    let lag = lag.min(series.nrows());
    let (_, later) = series.split_at(Axis(0), lag);
    let (earlier, _) = series.split_at(Axis(0), series.nrows() - lag);
    (later, earlier)
}

#[cfg(test)]
mod tests {
    use super::*;
    use ndarray::{array, aview2};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn differences_run_forwards() {
        let series = array![[1.0, 0.0], [3.0, 0.0], [2.0, 5.0]];
        assert_eq!(differences(series.view()), array![[2.0, 0.0], [-1.0, 5.0]]);
    }

    #[test]
    fn an_echo_correlates_at_its_delay() {
        let wave = |row: usize| (row as f32 * 0.5).sin();
        let series = Array2::from_shape_fn((500, 2), |(row, column)| wave(row + 3 * column));
        let found = correlations(standardised(series.view()).view(), 3);
        assert!((found[(0, 1)] - 1.0).abs() < 0.02, "{found}");
        assert!((found[(1, 0)] - 3f32.cos()).abs() < 0.02, "{found}");
    }

    #[test]
    fn a_constant_channel_correlates_with_nothing() {
        let series = standardised(aview2(&[[7.0, 1.0], [7.0, 2.0], [7.0, 4.0]]));
        assert_eq!(correlations(series.view(), 0).row(0), array![0.0, 0.0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn correlations_are_bounded_at_any_length_and_lag(
            rows in prop::collection::vec(prop::array::uniform2(-35.0..35.0f32), 0..20),
            lag in 0..25usize,
        ) {
            let bound = rows.len() as f32 / rows.len().saturating_sub(lag).max(1) as f32;
            let found = correlations(standardised(aview2(&rows)).view(), lag);
            prop_assert!(found.iter().all(|value| value.abs() <= bound + 1e-4));
        }
    }
}
