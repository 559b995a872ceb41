//! The motion signal and its stored profile, on simulated people.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::motion::{Judge, Observation, Observer, Population, Template, Window, windows};
use signals::simulated::{Disturbance, rest, snatch, turned, walk};
use signals::{Motion, Profile, ProfileError, Reading};
use std::sync::LazyLock;

static OWNER: LazyLock<Judge> = LazyLock::new(|| taught(&seconds(120, walk(1, 0))));

fn observe(readings: impl Iterator<Item = Reading>) -> impl Iterator<Item = Observation> {
    let mut observer = Observer::default();
    readings.filter_map(move |reading| observer.observe(&reading))
}

fn seconds(count: usize, readings: impl Iterator<Item = Reading>) -> Vec<Window> {
    windows(readings.take_while(|reading| reading.t_s < count as f64))
}

fn taught(windows: &[Window]) -> Judge {
    let mut judge = Judge::new(Template::default(), Population::shipped());
    windows.iter().for_each(|window| judge.enroll(window));
    judge
}

fn judged_by(judge: &Judge, readings: impl Iterator<Item = Reading>) -> f64 {
    let windows = seconds(12, readings);
    windows
        .iter()
        .map(|window| judge.evidence(window))
        .sum::<f64>()
        / windows.len() as f64
}

fn mean_evidence(readings: impl Iterator<Item = Reading>) -> f64 {
    judged_by(&OWNER, readings)
}

/// `first` for some seconds, and then `second` without a gap.
fn joined(
    first: impl Iterator<Item = Reading>,
    count: usize,
    second: impl Iterator<Item = Reading>,
) -> impl Iterator<Item = Reading> {
    let later = move |reading: Reading| Reading {
        t_s: reading.t_s + count as f64,
        ..reading
    };
    first.take(count * 50).chain(second.map(later))
}

fn with_motion(change: impl Fn(&mut Motion)) -> impl Fn(Reading) -> Reading {
    move |mut reading| {
        change(reading.motion.as_mut().unwrap());
        reading
    }
}

fn stored() -> Vec<u8> {
    Profile {
        motion: OWNER.template(),
        ..Profile::default()
    }
    .to_bytes()
}

#[test]
fn evidence_is_for_the_owner_and_against_the_thief() {
    for take in 1..8 {
        let [owner, thief] = [1, 2].map(|person| mean_evidence(walk(person, take)));
        assert!(owner > 1.0 && thief < -3.0, "{owner} {thief}");
    }
}

#[test]
fn it_is_ready_after_a_minute_and_has_learnt_after_two() {
    let after = |count| taught(&seconds(count, walk(1, 0)));
    assert_eq!(after(30).weigh(&seconds(3, walk(2, 0))[0]), None);
    assert!(after(60).is_ready() && after(60).learnt() < 1.0);
    assert_eq!(after(120).learnt(), 1.0);
}

#[test]
fn a_turned_device_still_tells_the_owner_from_the_thief() {
    for seed in 0..8 {
        let [owner, thief] = [1, 2].map(|person| mean_evidence(turned(walk(person, 1), seed)));
        assert!(owner > 0.0 && thief < -2.0, "{owner} {thief}");
    }
}

#[test]
fn swell_is_no_stranger() {
    assert!(mean_evidence(Disturbance::Swell.added_to(walk(1, 1))) > 0.0);
}

#[test]
fn a_jerk_is_a_snatch_only_with_a_run_after_it() {
    let snatches = |readings: &mut dyn Iterator<Item = Reading>| {
        observe(readings.take(7 * 50))
            .filter(|seen| *seen == Observation::Snatch)
            .count()
    };
    for take in 0..20 {
        assert_eq!(snatches(&mut joined(rest(take), 5, snatch(take))), 1);
        let dropped = snatch(take).take(15).chain(rest(take).skip(15));
        assert_eq!(snatches(&mut joined(rest(take), 5, dropped)), 0);
        assert_eq!(snatches(&mut snatch(take).skip(50)), 0);
    }
}

#[test]
fn a_borrowers_windows_last_only_if_they_recur() {
    for (visits, lasts) in [
        (&[][..], false),
        (&[0, 0, 0], false),
        (&[2], false),
        (&[2, 4], true),
    ] {
        let mut judge = OWNER.clone();
        seconds(30, walk(2, 0))
            .iter()
            .for_each(|window| judge.put_on_trial(window));
        for &day in visits {
            judge.set_day(day);
            assert!(
                seconds(30, walk(2, 0))
                    .iter()
                    .all(|window| judge.weigh(window) > Some(0.0))
            );
        }
        judge.set_day(30);
        assert_eq!(judged_by(&judge, walk(2, 0)) > 0.0, lasts, "{visits:?}");
    }
}

#[test]
fn a_fitted_population_separates_other_people_and_survives_storage() {
    let person = |person| Vec::from_iter((0..3).map(|take| seconds(20, walk(person, take))));
    let people = Vec::from_iter((10..19).map(person));
    assert!(Population::fit(&people[..5]).is_err());
    let stored = Population::fit(&people).unwrap().to_bytes();
    assert!(Population::from_bytes(&stored[..stored.len() - 1]).is_err());
    let judge = Judge::new(
        OWNER.template(),
        Population::from_bytes(&stored).unwrap().into(),
    );
    assert!(judged_by(&judge, walk(1, 1)) > 0.0 && judged_by(&judge, walk(2, 1)) < 0.0);
}

#[test]
fn an_unseen_vigour_is_weak_evidence() {
    let run = with_motion(|motion| motion.accel_g = motion.accel_g.map(|g| 4.0 * g));
    assert!(mean_evidence(walk(2, 0).map(run)).abs() < mean_evidence(walk(2, 0)).abs() / 5.0);
}

#[test]
fn rest_is_told_from_being_held_still() {
    assert_eq!(observe(rest(0)).next(), Some(Observation::Rest));
    let sway = |mut reading: Reading| {
        reading.motion.as_mut().unwrap().gyro_rads[0] += 0.01 * (6.0 * reading.t_s).sin() as f32;
        reading
    };
    assert!(!seconds(3, rest(0).map(sway))[0].is_moving());
    let knocked = with_motion(|motion| motion.accel_g[0] *= 20.0);
    assert!(observe(rest(0).take(30_000).map(knocked)).all(|seen| seen == Observation::Rest));
}

#[test]
fn windows_last_three_seconds_and_come_every_second() {
    assert_eq!(observe(walk(1, 0).take(149)).count(), 0);
    assert_eq!(observe(walk(1, 0).take(500)).count(), 8);
}

#[test]
fn other_rates_are_resampled() {
    let held_twice = |reading: Reading| {
        [0.0, 0.01].map(|later| Reading {
            t_s: reading.t_s + later,
            ..reading
        })
    };
    let at_100_hz = mean_evidence(walk(1, 1).flat_map(held_twice));
    assert!((at_100_hz - mean_evidence(walk(1, 1))).abs() < 0.5);
    assert!(mean_evidence(walk(1, 1).step_by(2)) > 0.0);
    assert!(mean_evidence(walk(2, 1).step_by(2)) < -3.0);
}

#[test]
fn no_window_spans_a_gap_or_an_impossible_value() {
    let middle = walk(1, 0).nth(120).unwrap();
    let jumps = [-5.0, 60.0, 1e300, f64::NAN, f64::INFINITY].map(|t_s| Reading { t_s, ..middle });
    let faults = [f32::NAN, f32::INFINITY, 99.0]
        .map(|value| with_motion(|motion| motion.gyro_rads[1] = value)(middle));
    for bad in jumps.into_iter().chain(faults) {
        let broken = || walk(1, 0).map(|reading| if reading == middle { bad } else { reading });
        assert_eq!(observe(broken().take(240)).count(), 0, "{bad:?}");
        assert_eq!(observe(broken().take(280)).count(), 1, "{bad:?}");
    }
}

#[test]
fn a_profile_survives_storage() {
    assert_eq!(
        Profile::from_bytes(&stored()).unwrap().motion,
        OWNER.template()
    );
    assert_eq!(
        Profile::from_bytes(&Profile::default().to_bytes()),
        Ok(Profile::default())
    );
}

#[test]
fn years_of_one_activity_neither_grow_a_profile_nor_crowd_out_a_rare_one() {
    let mut judge = taught(&seconds(40, walk(2, 0)));
    let mut sizes = Vec::new();
    for take in 0..6 {
        seconds(300, walk(1, take))
            .iter()
            .for_each(|window| judge.enroll(window));
        sizes.push(
            Profile {
                motion: judge.template(),
                ..Profile::default()
            }
            .to_bytes()
            .len(),
        );
    }
    assert!(sizes[5] < sizes[2] * 101 / 100, "{sizes:?}");
    assert!(judged_by(&judge, walk(2, 1)) > 0.0);

    // Once it is stale, it is the first to go.
    judge.set_day(100);
    seconds(600, walk(1, 9))
        .iter()
        .for_each(|window| judge.enroll(window));
    assert!(judged_by(&judge, walk(2, 1)) < 0.0);
}

/// As release 0.1.0 stored it: the count of sections, and then each but the first.
fn without_checksum(stored: &[u8]) -> Vec<u8> {
    let (header, rest) = stored.split_at(b"riskauth profile\n\x01".len());
    let sections = rest[1..].strip_prefix(b"\x08checksum\x04").unwrap();
    [header, &[rest[0] - 1], &sections[4..]].concat()
}

#[test]
fn a_profile_without_a_checksum_opens_whole() {
    let old = Profile::from_bytes(&without_checksum(&stored())).unwrap();
    assert_eq!(old.motion, OWNER.template());
}

#[test]
fn sections_may_be_unknown_or_absent() {
    let only_future = b"riskauth profile\n\x01\x01\x06future\x02ab";
    assert_eq!(Profile::from_bytes(only_future), Ok(Profile::default()));
}

#[test]
fn a_bad_profile_is_refused_with_its_cause() {
    let good = stored();

    for (bytes, error) in [
        (b"t_s,ax_g".to_vec(), ProfileError::NotAProfile),
        (b"riskauth profile\n\x09".to_vec(), ProfileError::Version(9)),
        (vec![0; Profile::MAX_BYTES + 1], ProfileError::TooLarge),
        ([&good[..], b"x"].concat(), ProfileError::Damaged),
    ] {
        assert_eq!(Profile::from_bytes(&bytes), Err(error));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn a_profile_cut_short_is_refused(length in any::<prop::sample::Index>()) {
        let good = stored();
        prop_assert!(Profile::from_bytes(&good[..length.index(good.len())]).is_err());
    }

    #[test]
    fn no_flipped_bit_changes_what_is_read(at in any::<prop::sample::Index>(), early in 0..60usize, bit in 0..8u8) {
        let good = stored();
        for at in [early, at.index(good.len())] {
            let mut bytes = good.clone();
            bytes[at] ^= 1u8 << bit;
            let read = Profile::from_bytes(&bytes);
            prop_assert!(read.is_err() || read == Profile::from_bytes(&good));
        }
    }

    #[test]
    fn without_a_checksum_damage_is_refused_or_still_usable(at in 0..600usize, byte in any::<u8>()) {
        let mut bytes = without_checksum(&stored());
        bytes[at] = byte;
        if let Ok(profile) = Profile::from_bytes(&bytes) {
            let judge = Judge::new(profile.motion, Population::shipped());
            prop_assert!(judge.evidence(&seconds(3, walk(1, 1))[0]).is_finite());
        }
    }

    #[test]
    fn any_movement_gives_finite_evidence_and_a_profile_that_loads(
        pattern in prop::collection::vec(prop::array::uniform2(-16.0..16.0f32), 2..40),
    ) {
        let readings = rest(0).take(210).zip(pattern.iter().cycle()).map(|(reading, &[a, g])| {
            let motion = Motion { accel_g: [a, 0.0, 1.0], gyro_rads: [g, g, 0.0], ..Motion::default() };
            Reading { motion: Some(motion), ..reading }
        });
        for window in windows(readings) {
            prop_assert!(OWNER.evidence(&window).is_finite());
            let profile = Profile { motion: taught(&[window]).template(), ..Profile::default() };
            prop_assert_eq!(Profile::from_bytes(&profile.to_bytes()), Ok(profile));
        }
    }
}
