//! The companion signal, on simulated walkers over a simulated link.
#![cfg(test)]

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::companion::{Comparison, Pair, Trace, TraceError, Weights};
use signals::simulated::{rest, worn};
use signals::{Motion, Reading, Surroundings};

const CHALLENGE: f64 = 0.6;

/// A reading, and when it arrives.
type Sent = (Reading, f64);

fn still(take: u64, seconds: f64) -> Vec<Reading> {
    rest(take).take_while(|r| r.t_s < seconds).collect()
}

fn changed(mut readings: Vec<Reading>, change: impl FnMut(&mut Reading)) -> Vec<Reading> {
    readings.iter_mut().for_each(change);
    readings
}

fn spliced(before: &[Reading], at_s: f64, after: &[Reading]) -> Vec<Reading> {
    let before = before.iter().filter(|r| r.t_s < at_s);
    let after = after.iter().filter(|r| r.t_s >= at_s);
    before.chain(after).copied().collect()
}

/// In bursts of a second, each up to `late_s` late, and stamped by `clock`.
fn sent(readings: &[Reading], late_s: f64, clock: impl Fn(f64) -> f64) -> Vec<Sent> {
    let send = |reading: &Reading| {
        let (burst_s, t_s) = (reading.t_s.ceil(), clock(reading.t_s));
        let delay_s = late_s * (0.5 + 0.5 * Rng::with_seed(burst_s as u64).f64());
        (Reading { t_s, ..*reading }, burst_s + delay_s)
    };
    readings.iter().map(send).collect()
}

fn prompt(readings: &[Reading]) -> Vec<Sent> {
    sent(readings, 0.0, |t_s| t_s)
}

/// The time and the doubt after each reading.
fn play(pair: &mut Pair, own: &[Sent], other: &[Sent]) -> Vec<(f64, f64)> {
    let own = own.iter().map(|sent| (sent, true));
    let mut all = Vec::from_iter(own.chain(other.iter().map(|sent| (sent, false))));
    all.sort_by(|a, b| a.0.1.total_cmp(&b.0.1));
    let hear = |((reading, arrived_s), is_own): (&Sent, bool)| {
        match is_own {
            true => pair.own(reading, *arrived_s),
            false => pair.other(reading, *arrived_s),
        }
        (*arrived_s, pair.doubt())
    };
    all.into_iter().map(hear).collect()
}

fn highest(own: &[Reading], other: &[Sent]) -> f64 {
    let doubts = play(&mut Pair::default(), &prompt(own), other);
    doubts.iter().map(|(_, doubt)| *doubt).fold(0.0, f64::max)
}

fn challenged_s(own: &[Reading], other: &[Sent]) -> f64 {
    let doubts = play(&mut Pair::default(), &prompt(own), other);
    let first = doubts.iter().find(|(_, doubt)| *doubt >= CHALLENGE);
    first.map_or(f64::INFINITY, |(t_s, _)| *t_s)
}

#[test]
fn together_stays_calm_whatever_the_clock_and_the_delay() {
    for (person, rate) in [(1, 1.0), (2, 1.04), (3, 0.96), (4, 1.013)] {
        let [own, other] = [0, 1].map(|place| worn(person, 0, place, 600.0));
        let doubt = highest(&own, &sent(&other, 2.0, |t_s| 1.7e9 + rate * t_s));
        assert!(doubt < 0.3, "{rate}: {doubt}");
    }
}

#[test]
fn a_restart_a_gap_or_a_stall_says_nothing() {
    let [own, other] = [0, 1].map(|place| worn(1, 0, place, 120.0));
    for jump_s in [-500.0, -0.7, 0.3, 3.0, 500.0] {
        let clock = |t_s| if t_s < 50.0 { t_s } else { t_s + jump_s };
        let doubt = highest(&own, &sent(&other, 1.0, clock));
        assert!(doubt < 0.3, "{jump_s}: {doubt}");
    }
    for lost_s in [0.5, 3.0, 8.0] {
        let mut holed = prompt(&other);
        holed.retain(|(reading, _)| reading.t_s % 13.0 > lost_s);
        assert!(highest(&own, &holed) < 0.3, "{lost_s}");
    }
    let mut stalled = prompt(&other);
    for (_, arrived_s) in stalled.iter_mut().filter(|(r, _)| r.t_s > 40.0) {
        *arrived_s = arrived_s.max(70.0);
    }
    assert!(highest(&own, &stalled) < 0.3);
    assert_eq!(highest(&own, &[]), 0.0);
}

#[test]
fn parting_is_challenged_promptly() {
    for person in 1..=6 {
        let [own, other] = [0, 1].map(|place| worn(person, 0, place, 60.0));
        let (stranger, again) = (worn(9, 0, 1, 60.0), worn(person, 1, 1, 60.0));
        for after in [still(1, 60.0), stranger, again] {
            let after = changed(after, |reading| reading.surroundings = None);
            let parted = spliced(&other, 30.0, &after);
            for (a, b) in [(&own, &parted), (&parted, &own)] {
                let at_s = challenged_s(a, &sent(b, 1.0, |t_s| 1.02 * t_s));
                assert!((33.0..=42.0).contains(&at_s), "{person}: {at_s}");
            }
        }
    }
}

#[test]
fn those_that_were_never_together_are_challenged() {
    for other in [still(1, 30.0), worn(2, 0, 1, 30.0), worn(1, 1, 1, 30.0)] {
        let at_s = challenged_s(&worn(1, 0, 0, 30.0), &prompt(&other));
        assert!(at_s <= 15.0, "{at_s}");
    }
}

#[test]
fn stillness_taps_and_gestures_say_nothing() {
    let calm = prompt(&still(1, 600.0));
    let moved = |push_g: &dyn Fn(f64) -> f64| {
        changed(still(2, 600.0), |reading| {
            reading.motion.as_mut().unwrap().accel_g[2] += push_g(reading.t_s) as f32;
        })
    };
    let taps = moved(&|t_s| if t_s % 0.5 < 0.02 { 0.3 } else { 0.0 });
    let gestures = moved(&|t_s| f64::from(t_s % 7.0 < 2.0) * 0.4 * (9.0 * t_s).sin());
    assert_eq!(highest(&still(2, 600.0), &calm), 0.0);
    assert!(highest(&taps, &calm) < 0.3);
    assert!(highest(&gestures, &calm) < 0.3);
}

#[test]
fn stillness_keeps_a_challenge_and_company_or_a_password_ends_it() {
    let (walk, lying) = (worn(1, 0, 0, 100.0), still(1, 100.0));
    let (mut pair, stopped) = (Pair::default(), spliced(&walk, 20.0, &lying));
    play(&mut pair, &prompt(&stopped), &prompt(&lying));
    assert_eq!(pair.doubt(), 1.0);
    pair.acquit();
    assert_eq!(pair.doubt(), 0.0);

    let fetched = spliced(&lying, 20.0, &worn(1, 0, 1, 100.0));
    let doubts = play(&mut Pair::default(), &prompt(&walk), &prompt(&fetched));
    assert!(doubts.iter().any(|(_, doubt)| *doubt >= CHALLENGE));
    assert!(doubts.iter().all(|&(t_s, doubt)| t_s < 40.0 || doubt < 0.1));
}

#[test]
fn only_a_change_of_floor_alone_counts() {
    let air = |take, hpa: &dyn Fn(f64) -> f64| {
        let mut noise = Rng::with_seed(take);
        changed(still(take, 300.0), |reading| {
            reading.motion = None;
            reading.surroundings = Some(Surroundings {
                pressure_hpa: Some((hpa(reading.t_s) + 0.1 * noise.f64()) as f32),
                ..Surroundings::default()
            });
        })
    };
    let ride = |t_s: f64| -0.4 * (t_s - 30.0).clamp(0.0, 20.0);
    let stairs = |t_s: f64| -0.04 * (t_s - 30.0).clamp(0.0, 10.0);
    let glitch = |t_s: f64| 200.0 * f64::from(t_s % 20.0 < 0.1);
    let other = |hpa: &dyn Fn(f64) -> f64| sent(&air(2, &|t| 1003.0 + hpa(t)), 2.0, |t| t);
    let level = air(1, &|_| 1000.0);
    assert_eq!(highest(&air(1, &|t| 1000.0 + ride(t)), &other(&ride)), 0.0);
    assert_eq!(highest(&level, &other(&|t_s| 0.0015 * t_s)), 0.0);
    assert_eq!(highest(&level, &other(&glitch)), 0.0);
    assert!((35.0..=43.0).contains(&challenged_s(&level, &other(&ride))));
    assert!((40.0..=52.0).contains(&challenged_s(&level, &other(&stairs))));

    let (mut pair, own, other) = (Pair::default(), prompt(&level), other(&stairs));
    play(&mut pair, &own[..5000], &other[..5000]);
    pair.acquit();
    play(&mut pair, &own[5000..], &other[5000..]);
    assert_eq!(pair.doubt(), 0.0);
}

fn compare(a: &[Reading], b: &[Reading]) -> (f64, f64) {
    let comparison = Comparison::new(&Trace::new(a).unwrap(), &Trace::new(b).unwrap());
    (Weights::SHIPPED.evidence(&comparison), comparison.offset_s)
}

#[test]
fn recordings_are_compared_at_any_offset() {
    let [own, other] = [0, 1].map(|place| worn(1, 0, place, 60.0));
    for offset_s in [0.0, 0.1, -7.0, 1e9, -300.0] {
        let moved = |r: &[Reading]| changed(r[350..].to_vec(), |r| r.t_s += offset_s);
        let (evidence, found_s) = compare(&own, &moved(&other));
        assert!(
            evidence > 3.0 && (found_s - offset_s).abs() < 0.2,
            "{offset_s}"
        );
        assert!(compare(&own, &moved(&worn(2, 0, 1, 60.0))).0 < -3.0);
    }
    assert!(compare(&own, &changed(other, |r| r.t_s *= 1.005)).0 > 0.0);
    assert!(compare(&own, &still(1, 60.0)).0 < -3.0);
    assert_eq!(compare(&still(1, 60.0), &still(2, 60.0)).0, 0.0);
}

#[test]
fn a_recording_needs_one_clock_and_a_bounded_length() {
    let walk = worn(1, 0, 0, 10.0);
    let fault = |readings: &[Reading]| Trace::new(readings).unwrap_err();
    assert_eq!(fault(&walk[..100]), TraceError::Short);
    assert_eq!(fault(&walk.repeat(2)), TraceError::Backwards(0.0));
    assert_eq!(fault(&changed(walk, |r| r.t_s *= 1e9)), TraceError::Long);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    #[test]
    fn no_numbers_break_or_blind_the_judge(
        faults in prop::collection::vec(
            (0..500usize, 0..4, prop_oneof![prop::num::f64::ANY, -20.0..20.0, Just(f64::NAN)]),
            1..30,
        ),
    ) {
        let own = prompt(&worn(1, 0, 0, 40.0));
        let mut other = prompt(&spliced(&worn(1, 0, 1, 40.0), 20.0, &still(1, 40.0)));
        for (at, field, value) in faults {
            let (reading, vector) = (&mut other[at].0, [value as f32; 3]);
            match field {
                0 => reading.t_s = value,
                1 => reading.motion.as_mut().unwrap().accel_g = vector,
                2 => reading.motion = Some(Motion { gyro_rads: vector, ..Motion::default() }),
                _ => reading.surroundings.get_or_insert_default().pressure_hpa = Some(vector[0]),
            }
        }
        let mut pair = Pair::default();
        let doubts = play(&mut pair, &own, &other);
        prop_assert!(doubts.iter().all(|(_, doubt)| (0.0..=1.0).contains(doubt)));
        prop_assert!(pair.doubt() >= CHALLENGE);
    }
}

#[test]
fn an_excuse_lasts_until_the_two_have_moved_together_again() {
    let (walk, lying) = (worn(1, 0, 0, 150.0), still(1, 150.0));
    let fetched = spliced(&spliced(&lying, 60.0, &worn(1, 0, 1, 150.0)), 100.0, &lying);
    let mut pair = Pair::default();
    pair.excuse();
    let doubts = play(&mut pair, &prompt(&walk), &prompt(&fetched));
    assert!(
        doubts
            .iter()
            .all(|&(t_s, doubt)| t_s > 100.0 || doubt == 0.0)
    );
    assert!(pair.doubt() >= CHALLENGE);
}

#[test]
fn a_companion_whose_clock_stood_still_is_judged_again() {
    let walk = worn(1, 0, 0, 140.0);
    let mut left = spliced(&worn(1, 0, 1, 140.0), 120.0, &still(1, 140.0));
    left.retain(|reading| !(20.0..80.0).contains(&reading.t_s));
    let slept = sent(&left, 0.0, |t_s| if t_s < 80.0 { t_s } else { t_s - 60.0 });
    assert!((120.0..135.0).contains(&challenged_s(&walk, &slept)));
}
