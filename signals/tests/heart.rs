//! The `heart` signal, on simulated people.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::heart::{Beats, NoHeartbeat, PROBE_S, Population, THRESHOLD, Template, Trace};
use signals::recording::{holds_heart, read_heart, write_heart};
use signals::{Profile, simulated};
use std::f64::consts::TAU;

fn probe(person: u64, take: u64) -> Trace {
    simulated::heart(person, take, 360.0, PROBE_S)
}

fn beats(trace: &Trace) -> Beats {
    Beats::find(trace).unwrap()
}

fn enrolled(person: u64) -> Template {
    let mut template = Template::default();
    template.enroll(&beats(&simulated::heart(person, 0, 360.0, 30.0)));
    template
}

/// `change` gets each sample's time and value.
fn changed(mut trace: Trace, mut change: impl FnMut(f64, f64) -> f64) -> Trace {
    for (at, sample) in trace.samples.iter_mut().enumerate() {
        *sample = change(at as f64 / trace.rate_hz, f64::from(*sample)) as f32;
    }
    trace
}

#[test]
fn the_owner_matches_at_any_rate_and_a_stranger_does_not() {
    for (owner, stranger) in [(1, 2), (2, 1)] {
        let template = enrolled(owner);
        for (take, rate_hz) in (1..).zip([200.0, 250.0, 360.0, 500.0, 1000.0]) {
            let evidence = |person| {
                template.evidence(&beats(&simulated::heart(person, take, rate_hz, PROBE_S)))
            };
            assert!(evidence(owner) > THRESHOLD + 2.0 && evidence(stranger) < 0.0);
        }
    }
    assert_eq!(Template::default().evidence(&beats(&probe(1, 1))), 0.0);
}

#[test]
fn swapped_hands_counts_hum_and_drift_change_little() {
    let template = enrolled(1);
    let changes: [fn(f64, f64) -> f64; 5] = [
        |_, mv| -mv,
        |_, mv| (512.0 + 200.0 * mv).round(),
        |t_s, mv| mv + (TAU * 50.0 * t_s).sin(),
        |t_s, mv| mv + (TAU * 60.0 * t_s).sin(),
        |t_s, mv| mv + 2.0 * (TAU * 0.2 * t_s).sin(),
    ];
    for person in [1, 2] {
        let plain = template.evidence(&beats(&probe(person, 1)));
        for change in changes {
            let evidence = template.evidence(&beats(&changed(probe(person, 1), change)));
            assert!((evidence - plain).abs() < 0.5, "{evidence} against {plain}");
        }
    }
    let mut swapped = Template::default();
    swapped.enroll(&beats(&changed(probe(1, 0), |_, mv| -mv)));
    assert!(swapped.evidence(&beats(&probe(1, 1))) > THRESHOLD);
    assert!(swapped.evidence(&beats(&probe(2, 1))) < 0.0);
}

#[test]
fn what_is_not_a_heartbeat_is_refused_with_its_cause() {
    let cause =
        |change: &mut dyn FnMut(f64, f64) -> f64| Beats::find(&changed(probe(1, 1), change)).err();
    assert_eq!(cause(&mut |_, _| 512.0), Some(NoHeartbeat::Flat));
    assert_eq!(
        cause(&mut |_, mv| mv.clamp(-0.1, 0.2)),
        Some(NoHeartbeat::Clipped)
    );
    assert_eq!(cause(&mut |_, _| f64::NAN), Some(NoHeartbeat::Noisy));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        assert_eq!(cause(&mut |_, _| rng.f64()), Some(NoHeartbeat::Noisy));
    }
    for hz in [0.3, 1.0, 1.2, 2.0, 3.0, 5.0, 10.0, 17.0, 50.0, 60.0] {
        for noise in [0.0, 0.01, 0.2] {
            let sine = cause(&mut |t_s, _| (TAU * hz * t_s).sin() + noise * rng.f64());
            assert!(sine.is_some(), "{hz} Hz with noise of {noise}");
        }
    }
    assert_eq!(
        Beats::find(&probe(1, 1).part(0.0, 5.0)),
        Err(NoHeartbeat::TooShort)
    );
    let unpaced = Trace {
        rate_hz: 0.0,
        ..probe(1, 1)
    };
    assert_eq!(Beats::find(&unpaced), Err(NoHeartbeat::Rate));
}

#[test]
fn a_beat_played_at_a_known_pace_gives_that_pulse_and_key() {
    let spike = |t_s: f64, mv: f64| 0.01 * mv + (-((t_s % 0.75 - 0.4) / 0.015).powi(2)).exp();
    let trace = changed(probe(1, 1), |t_s, _| spike(t_s, (9.0 * t_s).sin()));
    let peaks = trace.r_peaks_s();
    assert_eq!(peaks.len(), 13);
    assert!(peaks.iter().all(|t_s| (t_s % 0.75 - 0.4).abs() < 0.01));
    let (found, other) = (beats(&trace), beats(&probe(1, 1)).key());
    assert!((found.per_minute() - 80.0).abs() < 0.1 && found.quality() > 0.99);
    // 750 ms are 270 samples, whose Gray code is 110001001.
    let key = found.key();
    assert_eq!(
        key.bits()[..9],
        [1, 1, 0, 0, 0, 1, 0, 0, 1].map(|bit| bit == 1)
    );
    assert!((key.entropy() - 0.991).abs() < 0.001);
    assert!(key.distance(&key) == 0.0 && key.distance(&other) > 0.1);
}

#[test]
fn a_replay_is_caught_from_any_start_and_a_fresh_take_is_not() {
    let (mut template, mut rng) = (enrolled(1), fastrand::Rng::with_seed(1));
    for take in 1..=250 {
        let fresh = beats(&probe(1, take));
        assert!(!template.is_replay(&fresh), "take {take}");
        template.remember(&fresh);
    }
    for (take, from_s) in [(0, 0.0), (0, 7.3), (0, 19.9), (51, 0.4), (250, 3.0)] {
        let again = simulated::heart(1, take, 500.0, 30.0).part(from_s, PROBE_S);
        let again = changed(again, |_, mv| 0.05 * rng.f64() - mv);
        assert!(
            template.is_replay(&beats(&again)),
            "take {take} from {from_s} s"
        );
    }
    assert!(
        !template.is_replay(&beats(&probe(1, 50))),
        "only 200 are kept"
    );
}

#[test]
fn an_adopted_enrolment_judges_and_old_replays_stay_known() {
    let (mut template, offered) = (enrolled(1), beats(&probe(1, 1)));
    template.remember(&offered);
    template.adopt(enrolled(2));
    let fresh = beats(&probe(2, 2));
    assert_eq!(template.evidence(&fresh), enrolled(2).evidence(&fresh));
    assert!(template.is_replay(&offered));
}

#[test]
fn a_profile_keeps_the_template() {
    let profile = Profile {
        heart: enrolled(1),
        ..Profile::default()
    };
    assert!(profile.heart.is_enrolled() && !Profile::default().heart.is_enrolled());
    assert_eq!(Profile::from_bytes(&profile.to_bytes()), Ok(profile));
}

#[test]
fn the_threshold_is_no_laxer_than_the_shipped_model_needs() {
    assert!((0.1..=THRESHOLD).contains(&Population::shipped().threshold()));
}

#[test]
fn a_recording_reads_back_however_it_was_saved() {
    let (trace, mut file) = (probe(1, 1), Vec::new());
    write_heart(&mut file, &trace).unwrap();
    let clean = String::from_utf8(file).unwrap();
    let saved = format!("\u{feff}{clean}")
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n");
    for text in [clean, saved] {
        assert!(holds_heart(text.as_bytes()));
        assert_eq!(read_heart(text.as_bytes()).unwrap(), trace);
    }
    for (text, cause) in [
        ("t_s,ecg_mv\n", "no rows"),
        ("t_s,ecg_mv\n0,1\n2,1\n4,1\n", "in seconds"),
        ("t_s,ecg_mv\n0.004,1\n0.002,1\n", "backwards"),
        ("t_s,ecg_mv\n0,1\n0.002,high\n", "line 3"),
    ] {
        let error = read_heart(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 128, ..Default::default() })]

    #[test]
    fn any_samples_give_finite_evidence_or_a_refusal(
        rate_hz in prop_oneof![Just(360.0), 100.0..420.0, prop::num::f64::ANY],
        spoilt in prop::collection::vec((0..3600usize, prop::num::f32::ANY), 0..40),
        length in prop_oneof![Just(3600), 0..3600usize],
    ) {
        let mut trace = Trace { rate_hz, ..probe(1, 1) };
        spoilt.into_iter().for_each(|(at, sample)| trace.samples[at] = sample);
        trace.samples.truncate(length);
        prop_assert!(trace.r_peaks_s().is_sorted());
        match Beats::find(&trace) {
            Ok(found) => {
                prop_assert!(enrolled(1).evidence(&found).is_finite());
                prop_assert!((0.0..=1.0).contains(&found.quality()));
                prop_assert!(found.key().repeats(&found.key()));
            }
            Err(cause) => prop_assert!(cause.to_string().starts_with("no heartbeat: ")),
        }
    }
}
