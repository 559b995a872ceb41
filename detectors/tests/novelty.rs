//! The detectors against their peers' reference values, and on awkward rows.

use detectors::novelty::{Detector, Error, Kind, Settings};
use ndarray::{Array2, ArrayView2, ShapeBuilder, array};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Written by `make references`, from simulated rows. Every second probe is shifted.
#[derive(Deserialize)]
struct References {
    training: Vec<[f64; 6]>,
    probes: Vec<[f64; 6]>,
    /// A tolerance and the scores. `None` is infinite.
    scores: BTreeMap<Kind, (f64, Vec<Option<f64>>)>,
    /// The mean over many seeds.
    aucs: BTreeMap<Kind, f64>,
}

#[cfg(test)]
fn references() -> References {
    serde_json::from_str(include_str!("references.json")).unwrap()
}

#[cfg(test)]
fn fit(kind: Kind, rows: ArrayView2<f64>, seed: u64) -> Detector {
    Detector::fit(&[kind.defaults()], rows, seed).unwrap_or_else(|error| panic!("{kind}: {error}"))
}

fn random_rows(count: usize, width: usize, seed: u64) -> Array2<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    Array2::from_shape_simple_fn((count, width), || rng.f64())
}

#[test]
fn deterministic_detectors_give_their_peers_scores() {
    let known = references();
    assert_eq!(known.scores.len() + known.aucs.len(), Kind::ALL.len());
    for (kind, (tolerance, expected)) in known.scores {
        let detector = fit(kind, known.training.as_slice().into(), 0);
        let scores = detector.scores(known.probes.as_slice().into()).unwrap();
        assert_eq!(scores.len(), expected.len());
        for (score, expected) in scores.into_iter().zip(expected) {
            let gap = expected.map(|expected| (score - expected).abs());
            let agrees = gap.map_or(score == f64::INFINITY, |gap| gap <= tolerance);
            assert!(agrees, "{kind}: {score} is not {expected:?}");
        }
    }
}

#[test]
fn random_detectors_reach_their_peers_auc() {
    const SEEDS: u32 = 200;
    let known = references();
    for (kind, expected) in known.aucs {
        let auc = |seed: u32| {
            let detector = fit(kind, known.training.as_slice().into(), seed.into());
            let scores = detector.scores(known.probes.as_slice().into()).unwrap();
            let pairs = scores.as_chunks().0;
            let wins = pairs.iter().flat_map(|[usual, _]| {
                let win = move |[_, shifted]: &[f64; 2]| f64::from(shifted.total_cmp(usual) as i8);
                pairs.iter().map(win)
            });
            0.5 + 0.5 * wins.sum::<f64>() / pairs.len().pow(2) as f64
        };
        let mean = (0..SEEDS).map(auc).sum::<f64>() / f64::from(SEEDS);
        assert!(
            (mean - expected).abs() <= 0.01,
            "{kind}: {mean} is not {expected}"
        );
    }
}

/// Work that grew with the square of the rows would make this run many times as long.
#[test]
fn identical_rows_are_normal() {
    for (count, kind) in [1, 2, 50_000]
        .iter()
        .flat_map(|count| Kind::ALL.iter().map(move |kind| (*count, *kind)))
    {
        let detector = fit(kind, Array2::from_elem((count, 2), 0.3).view(), 1);
        let verdicts = detector
            .verdicts(array![[0.3, 0.3], [5.0, -4.0]].view())
            .unwrap();
        // No tree can be grown on them, and Deep SVDD's units may all be dead for a probe.
        let is_blind = matches!(kind, Kind::IsolationForest | Kind::DeepSvdd);
        assert!(
            !verdicts[0] && (verdicts[1] || is_blind),
            "{kind}, {count} rows: {verdicts:?}"
        );
    }
}

#[test]
fn bad_input_is_refused() {
    let rows = random_rows(30, 3, 1);
    for &kind in Kind::ALL {
        let (settings, detector) = ([kind.defaults()], fit(kind, rows.view(), 1));
        for value in [f64::NAN, f64::INFINITY, -1e31] {
            let mut spoilt = rows.clone();
            spoilt[(7, 1)] = value;
            assert_eq!(
                Detector::fit(&settings, spoilt.view(), 1),
                Err(Error::Value)
            );
            assert_eq!(detector.scores(spoilt.view()), Err(Error::Value));
        }
        let none = random_rows(0, 3, 1);
        assert_eq!(
            Detector::fit(&settings, none.view(), 1),
            Err(Error::Size(0, 3))
        );
        assert_eq!(detector.scores(none.view()), Ok(vec![]));
        assert_eq!(detector.scores(rows.t()), Err(Error::Width(3, 30)));
    }
    for settings in [
        &[][..],
        &[Settings::Mcd {
            contamination: f64::NAN,
        }],
    ] {
        assert!(matches!(
            Detector::fit(settings, rows.view(), 1),
            Err(Error::Settings(_))
        ));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

    #[test]
    fn a_seed_gives_one_fit_in_any_layout_and_after_saving(seed: u64, count in 1..200usize, width in 1..7usize) {
        let rows = random_rows(count, width, seed);
        let mut by_column = Array2::zeros((count, width).f());
        by_column.assign(&rows);
        for &kind in Kind::ALL {
            let detector = fit(kind, rows.view(), seed);
            prop_assert!(detector == fit(kind, by_column.view(), seed), "{kind}");
            let loaded = Detector::from_bytes(&detector.to_bytes()).unwrap();
            prop_assert!(loaded == detector, "{kind}");
            prop_assert_eq!(loaded.scores(by_column.view()), detector.scores(rows.view()));
        }
    }

    #[test]
    fn constant_columns_duplicates_and_few_rows_are_fitted(
        seed: u64, count in prop_oneof![1..4usize, 4..700usize], values in 1..4u8, scale in -25..25,
    ) {
        let (values, scale) = (f64::from(values), 10f64.powi(scale));
        let mut rows = random_rows(count, 4, seed).mapv(|each| (each * values).floor() * scale);
        rows.column_mut(0).fill(0.7);
        rows.outer_iter_mut().for_each(|mut row| row[3] = row[2]);
        for &kind in Kind::ALL {
            let detector = fit(kind, rows.view(), seed);
            let own = detector.scores(rows.view()).unwrap();
            prop_assert!(own.iter().all(|score| score.is_finite()), "{kind}");
            prop_assert!(own.iter().any(|score| *score <= detector.threshold()), "{kind}");
            let far = detector.scores(array![[1e30, -1e30, 0.0, 1e30]].view()).unwrap();
            prop_assert!(!far[0].is_nan(), "{kind}");
        }
    }

    #[test]
    fn damaged_bytes_are_refused_or_harmless(seed: u64) {
        let (rows, mut rng) = (random_rows(40, 2, seed), fastrand::Rng::with_seed(seed));
        for &kind in Kind::ALL {
            let bytes = fit(kind, rows.view(), seed).to_bytes();
            prop_assert_eq!(Detector::from_bytes(&bytes[..rng.usize(..bytes.len())]), Err(Error::Damaged));
            for _ in 0..60 {
                // The counts are mostly at the ends. A run of high bytes makes one enormous.
                let near = rng.usize(..20);
                let at = [near, bytes.len() - 1 - near, rng.usize(..bytes.len())][rng.usize(..3)];
                let run = std::iter::repeat_n(0xff, [0, 0, 4, 8, 9][rng.usize(..5)]);
                let mut damaged = bytes.clone();
                damaged.splice(at..=at, run.chain([[0, 1, rng.u8(..)][rng.usize(..3)]]));
                match Detector::from_bytes(&damaged).and_then(|loaded| loaded.scores(rows.view())) {
                    Ok(scores) => prop_assert_eq!(scores.len(), rows.nrows()),
                    Err(error) => prop_assert!(matches!(error, Error::Damaged | Error::Width(..))),
                }
            }
        }
    }

    #[test]
    fn an_ensemble_follows_the_majority(seed: u64, kinds in prop::sample::subsequence(Kind::ALL, 2..8)) {
        let (rows, probes) = (random_rows(100, 3, seed), random_rows(50, 3, !seed) * 2.0);
        let settings: Vec<_> = kinds.iter().map(|kind| kind.defaults()).collect();
        let together = Detector::fit(&settings, rows.view(), seed).unwrap().verdicts(probes.view()).unwrap();
        let alone: Vec<_> = kinds.iter().map(|kind| fit(*kind, rows.view(), seed).verdicts(probes.view()).unwrap()).collect();
        for (row, verdict) in together.into_iter().enumerate() {
            let votes = 2 * alone.iter().filter(|verdicts| verdicts[row]).count();
            prop_assert!(votes == kinds.len() || verdict == (votes > kinds.len()));
        }
    }
}
