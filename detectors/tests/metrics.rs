//! Error rates against cases worked by hand, and against counting.
#![cfg(test)]

use detectors::metrics::{Draw, Trial, Trials, estimate};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn trials(owners: &[f64], impostors: &[f64]) -> Trials {
    let by = |actor| {
        move |&value: &f64| Trial {
            owner: 0,
            actor,
            value,
        }
    };
    let all = owners.iter().map(by(0)).chain(impostors.iter().map(by(1)));
    Trials::new(all.collect())
}

fn eer(owners: &[f64], impostors: &[f64]) -> Option<f64> {
    trials(owners, impostors).eer(&Draw::everyone(2))
}

#[test]
fn the_equal_error_rate_of_known_cases() {
    assert_eq!(eer(&[1.0, 2.0], &[-1.0]), Some(0.0));
    assert_eq!(eer(&[-1.0], &[1.0, 2.0]), Some(1.0));
    assert_eq!(eer(&[0.0; 3], &[0.0; 7]), Some(0.5));
    assert_eq!(
        eer(&[2.0, 5.0, 6.0, 7.0], &[0.0, 1.0, 1.5, 3.0]),
        Some(0.25)
    );
    assert_eq!(eer(&[1.0], &[]), None);
}

#[test]
fn a_miss_counts_as_the_longest_delay() {
    let (never, everyone) = (f64::INFINITY, Draw::everyone(2));
    let delays = trials(&[], &[never, 60.0, 5.0, never, 61.0]);
    assert_eq!(delays.median(&everyone), Some(61.0));
    assert_eq!(delays.share_within(60.0, &everyone), Some(0.4));
    assert_eq!(
        trials(&[], &[never, 1.0, never]).median(&everyone),
        Some(never)
    );
    assert_eq!(Trials::default().median(&everyone), None);
}

#[test]
fn the_interval_is_that_of_people_however_many_trials_each_gives() {
    let interval = |repeats: usize| {
        let people = (0..100).cycle().take(100 * repeats).map(|owner| Trial {
            owner,
            actor: owner,
            value: (owner % 2) as f64,
        });
        let trials = Trials::new(people.collect());
        estimate(100, &|draw| trials.mean(draw)).unwrap()
    };
    // A hundred tosses of a coin.
    let once = interval(1);
    assert_eq!(once.value, 0.5);
    assert!((once.low - 0.4).abs() < 0.015 && (once.high - 0.6).abs() < 0.015);
    assert_eq!(interval(10), once);
}

fn scores() -> impl Strategy<Value = Vec<f64>> {
    prop::collection::vec((-9..9).prop_map(f64::from), 1..40)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn rates_agree_with_counting(owners in scores(), impostors in scores()) {
        let rates = trials(&owners, &impostors).rates_at(0.0, &Draw::everyone(2)).unwrap();
        let below = |all: &[f64]| all.iter().filter(|s| **s < 0.0).count() as f64 / all.len() as f64;
        prop_assert_eq!(rates.false_rejects, below(&owners));
        prop_assert_eq!(rates.false_accepts, 1.0 - below(&impostors));
    }

    #[test]
    fn every_threshold_has_the_eer_between_its_errors(owners in scores(), impostors in scores()) {
        let equal = eer(&owners, &impostors).unwrap();
        for rates in trials(&owners, &impostors).det(&Draw::everyone(2)).unwrap() {
            let (far, frr) = (rates.false_accepts, rates.false_rejects);
            prop_assert!((far.min(frr) - 1e-12..=far.max(frr) + 1e-12).contains(&equal));
        }
        prop_assert!((eer(&impostors, &owners).unwrap() + equal - 1.0).abs() < 1e-12);
    }
}
