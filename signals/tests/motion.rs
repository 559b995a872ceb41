//! The motion signal and its stored profile, on simulated people.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::motion::{Features, Observation, Observer, Template};
use signals::simulated::{rest, walk};
use signals::{Motion, Profile, ProfileError, Reading};
use std::sync::LazyLock;

static OWNER: LazyLock<Template> = LazyLock::new(|| taught(windows(walk(1, 0)).take(120)));

fn observe(readings: impl Iterator<Item = Reading>) -> impl Iterator<Item = Observation> {
    let mut observer = Observer::default();
    readings.filter_map(move |reading| observer.observe(&reading))
}

fn windows(readings: impl Iterator<Item = Reading>) -> impl Iterator<Item = Features> {
    observe(readings).filter_map(|observation| match observation {
        Observation::Moving(window) => Some(window),
        _ => None,
    })
}

fn taught(windows: impl Iterator<Item = Features>) -> Template {
    let mut template = Template::default();
    windows.for_each(|window| template.learn(&window));
    template
}

fn mean_evidence(readings: impl Iterator<Item = Reading>) -> f64 {
    let first = windows(readings.take(5000)).take(10);
    first.map(|window| OWNER.evidence(&window)).sum::<f64>() / 10.0
}

fn with_motion(change: impl Fn(&mut Motion)) -> impl Fn(Reading) -> Reading {
    move |mut reading| {
        change(reading.motion.as_mut().unwrap());
        reading
    }
}

fn stored() -> Vec<u8> {
    Profile {
        motion: OWNER.clone(),
    }
    .to_bytes()
}

#[test]
fn evidence_is_for_the_owner_and_against_the_thief() {
    for take in 1..8 {
        assert!(mean_evidence(walk(1, take)) > 4.0);
        assert!(mean_evidence(walk(2, take)) < -3.0);
    }
}

#[test]
fn it_says_nothing_after_one_minute_and_is_ready_after_two() {
    let after = |seconds: usize| taught(windows(walk(1, 0).take(seconds * 50)));
    assert_eq!(
        after(60).evidence(&windows(walk(2, 0)).next().unwrap()),
        0.0
    );
    assert!(after(120).is_ready());
}

#[test]
fn an_unseen_vigour_is_weak_evidence() {
    let run = with_motion(|motion| motion.accel_g = motion.accel_g.map(|g| 4.0 * g));
    assert!(mean_evidence(walk(2, 0).map(run)).abs() < mean_evidence(walk(2, 0)).abs() / 5.0);
}

#[test]
fn rest_is_told_from_being_held_still() {
    assert_eq!(observe(rest(0)).next(), Some(Observation::Rest));
    let tremor = with_motion(|motion| motion.gyro_rads = motion.gyro_rads.map(|rate| 20.0 * rate));
    assert_eq!(
        observe(rest(0).map(tremor)).next(),
        Some(Observation::Still)
    );
}

#[test]
fn windows_last_three_seconds_and_come_every_second() {
    assert_eq!(observe(walk(1, 0).take(149)).count(), 0);
    assert_eq!(observe(walk(1, 0).take(502)).count(), 8);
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
    assert!((at_100_hz - mean_evidence(walk(1, 1))).abs() < 0.01);
    assert!(mean_evidence(walk(1, 1).step_by(2)) > 4.0);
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
    assert_eq!(Profile::from_bytes(&stored()).unwrap().motion, *OWNER);
    assert_eq!(
        Profile::from_bytes(&Profile::default().to_bytes()),
        Ok(Profile::default())
    );
}

#[test]
fn a_full_profile_forgets_the_oldest_and_still_loads() {
    let [old, new] = [1, 2].map(|person| windows(walk(person, 0)).next().unwrap());
    let lessons = [old.clone(), new].map(|window| std::iter::repeat_n(window, 2500));
    let profile = Profile {
        motion: taught(lessons.into_iter().flatten()),
    };
    assert!(profile.motion.evidence(&old) < 0.0);
    assert_eq!(Profile::from_bytes(&profile.to_bytes()), Ok(profile));
}

#[test]
fn sections_may_be_unknown_or_absent() {
    let only_typing = b"riskauth profile\n\x01\x01\x06typing\x02ab";
    assert_eq!(Profile::from_bytes(only_typing), Ok(Profile::default()));
}

#[test]
fn a_bad_profile_is_refused_with_its_cause() {
    let good = stored();
    let with_nan = [&good[..good.len() - 4], &f32::NAN.to_le_bytes()].concat();
    for (bytes, error) in [
        (b"t_s,ax_g".to_vec(), ProfileError::NotAProfile),
        (b"riskauth profile\n\x09".to_vec(), ProfileError::Version(9)),
        (vec![0; Profile::MAX_BYTES + 1], ProfileError::TooLarge),
        ([&good[..], b"x"].concat(), ProfileError::Damaged),
        (with_nan, ProfileError::Damaged),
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
    fn a_damaged_profile_is_refused_or_still_usable(at in 0..600usize, byte in any::<u8>()) {
        let mut bytes = stored();
        bytes[at] = byte;
        if let Ok(profile) = Profile::from_bytes(&bytes) {
            prop_assert!(profile.motion.evidence(&windows(walk(1, 1)).next().unwrap()).is_finite());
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
            let profile = Profile { motion: taught([window].into_iter()) };
            prop_assert_eq!(Profile::from_bytes(&profile.to_bytes()), Ok(profile));
        }
    }
}
