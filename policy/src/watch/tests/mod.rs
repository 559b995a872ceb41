//! The watch over simulated people.

mod companion;
mod hands;

use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use protocol::status::SignalState;
use signals::simulated::{rest, snatch, walk};
use std::sync::LazyLock;

const MEDIUM: Finding = Finding::Medium(Reason::Motion);

static KNOWN: LazyLock<Profile> = LazyLock::new(|| {
    let mut watch = logged_in(Profile::default());
    play(&mut watch, walk(1, 0), 120);
    watch.finish().unwrap()
});

fn owner() -> impl Iterator<Item = Reading> {
    walk(1, 1)
}

/// A thief, or the owner at a new activity: only the password tells which.
fn other() -> impl Iterator<Item = Reading> {
    walk(2, 0)
}

fn watching(profile: Profile) -> Watch {
    Watch::new(profile, Population::shipped(), WatchSettings::default())
}

fn logged_in(profile: Profile) -> Watch {
    let mut watch = watching(profile);
    watch.password_verified();
    watch
}

fn play(
    watch: &mut Watch,
    readings: impl Iterator<Item = Reading>,
    seconds: usize,
) -> Vec<Finding> {
    readings
        .take(seconds * 50)
        .filter_map(|reading| watch.reading(&reading))
        .collect()
}

fn learnt(watch: &Watch) -> f64 {
    watch.status().signals[0].learnt
}

fn catches_other(profile: Profile) -> bool {
    play(&mut watching(profile), other(), 20).contains(&MEDIUM)
}

#[test]
fn a_blank_profile_learns_and_is_written_once() {
    let mut watch = logged_in(Profile::default());
    assert_eq!(play(&mut watch, owner(), 60), []);
    assert_eq!(watch.status().signals[0].state, SignalState::Learning);
    play(&mut watch, owner(), 60);
    assert_eq!(watch.status().signals[0].state, SignalState::Active);
    assert_eq!(watch.status().readings, 6000);
    assert!(watch.take_changed_profile().is_none());
    play(&mut watch, owner(), 70);
    assert!(catches_other(watch.take_changed_profile().unwrap().clone()));
    play(&mut watch, owner(), 30);
    assert!(watch.finish().is_none());
}

#[test]
fn nothing_is_learnt_without_a_password() {
    let mut watch = watching(Profile::default());
    play(&mut watch, owner(), 30);
    assert_eq!(learnt(&watch), 0.0);
}

#[test]
fn a_blank_profile_learns_past_the_time_until_it_is_ready() {
    let teach_for = Duration::from_secs(10);
    let mut watch = Watch::new(
        Profile::default(),
        Population::shipped(),
        WatchSettings {
            teach_for,
            ..WatchSettings::default()
        },
    );
    watch.password_verified();
    play(&mut watch, owner(), 120);
    assert!(catches_other(watch.take_changed_profile().unwrap().clone()));
}

#[test]
fn setting_down_suspending_or_locking_ends_teaching() {
    let endings: [fn(&mut Watch); 3] = [
        |watch| drop(play(watch, rest(0), 15)),
        |watch| {
            _ = watch.reading(&Reading {
                t_s: 900.0,
                ..Reading::default()
            })
        },
        Watch::challenged,
    ];
    for end in endings {
        let mut watch = logged_in(Profile::default());
        play(&mut watch, owner(), 20);
        let before = learnt(&watch);
        end(&mut watch);
        play(&mut watch, other(), 20);
        assert!(before > 0.0 && learnt(&watch) == before);
    }
}

#[test]
fn a_device_on_a_desk_teaches_only_if_picked_up_soon() {
    for (lying_s, teaches) in [(40, true), (70, false)] {
        let mut watch = logged_in(Profile::default());
        play(&mut watch, rest(0), lying_s);
        play(&mut watch, owner(), 30);
        assert_eq!(learnt(&watch) > 0.25, teaches);
    }
}

#[test]
fn the_owner_is_confirmed_once_a_minute_and_rest_says_nothing() {
    let mut watch = watching(KNOWN.clone());
    assert_eq!(play(&mut watch, owner(), 170), [Finding::Owner; 3]);
    assert_eq!(play(&mut watch, rest(0), 170), []);
}

#[test]
fn a_thief_is_found_once_per_crossing_and_one_signal_does_not_hold() {
    let mut watch = watching(KNOWN.clone());
    assert_eq!(play(&mut watch, other(), 15), [MEDIUM]);
    watch.challenged();
    assert_eq!(play(&mut watch, other(), 20), []);
    let risk = watch.status().risk;
    assert!(risk > Some(0.9));
    play(&mut watch, rest(0), 60);
    assert_eq!(watch.status().risk, risk);
    watch.acquit();
    assert_eq!(watch.status().risk, Some(0.0));
    assert_eq!(play(&mut watch, other(), 15), [MEDIUM]);
    assert!(watch.finish().is_none());
}

#[test]
fn new_settings_apply_to_the_risk_so_far() {
    let mut watch = watching(KNOWN.clone());
    play(&mut watch, other(), 40);
    watch.reconfigure(WatchSettings {
        signals_to_hold: 1,
        ..WatchSettings::default()
    });
    assert_eq!(
        play(&mut watch, rest(0), 1),
        [Finding::High(Reason::Motion)]
    );
    watch.reconfigure(WatchSettings {
        signals: Vec::new(),
        ..WatchSettings::default()
    });
    assert_eq!(play(&mut watch, other(), 20), []);
    assert_eq!(watch.status().signals, []);
    watch.reconfigure(WatchSettings::default());
    assert_eq!(watch.status().risk, Some(0.0));
}

#[test]
fn a_new_activity_is_challenged_only_once() {
    let mut watch = watching(KNOWN.clone());
    assert_eq!(play(&mut watch, other(), 15), [MEDIUM]);
    watch.challenged();
    watch.password_verified();
    assert!(!play(&mut watch, other(), 200).contains(&MEDIUM));
    assert!(!catches_other(watch.finish().unwrap()));
}

#[test]
fn a_borrower_during_teaching_is_caught_and_does_not_last() {
    for owner_s in [30, 182] {
        let mut watch = logged_in(KNOWN.clone());
        play(&mut watch, owner(), owner_s);
        assert_eq!(play(&mut watch, other(), 15), [MEDIUM]);
        watch.challenged();
        watch.password_verified();
        // Until its trial is over, what came before the passed challenge is accepted.
        let mut later = watching(watch.finish().unwrap());
        assert!(!play(&mut later, other(), 20).contains(&MEDIUM));
        later.set_time(Duration::from_secs(4 * 86_400));
        assert!(catches_other(later.finish().unwrap()));
    }
}

#[test]
fn a_stretch_that_ends_in_a_hold_or_an_unanswered_challenge_teaches_nothing() {
    for held in [true, false] {
        let mut watch = logged_in(KNOWN.clone());
        play(&mut watch, other(), 40);
        watch.challenged();
        play(&mut watch, rest(0), 200);
        if held {
            watch.held();
            watch.password_verified();
        }
        assert!(watch.finish().is_none());
    }
}

fn seconds_to_challenge(watch: &mut Watch, readings: impl Iterator<Item = Reading>) -> f64 {
    let mut readings = readings.take(6000);
    readings
        .find(|reading| matches!(watch.reading(reading), Some(Finding::Medium(_))))
        .unwrap()
        .t_s
}

/// The same readings, with the pressure of a lift that sets off after 4 s.
fn in_a_lift(readings: impl Iterator<Item = Reading>) -> impl Iterator<Item = Reading> {
    readings.map(|reading| {
        let pressure_hpa = Some(if reading.t_s < 4.0 { 1000.0 } else { 997.0 });
        Reading {
            surroundings: Some(signals::Surroundings {
                pressure_hpa,
                ..Default::default()
            }),
            ..reading
        }
    })
}

#[test]
fn lying_unattended_makes_the_next_evidence_count_for_more() {
    let [soon, later] = [60, 10].map(|lying_s| {
        let mut watch = watching(KNOWN.clone());
        play(&mut watch, rest(0), lying_s);
        seconds_to_challenge(&mut watch, other())
    });
    assert!(soon < later, "{soon} {later}");
}

#[test]
fn a_change_of_air_adds_to_a_doubt_and_is_nothing_alone() {
    let mut watch = watching(KNOWN.clone());
    play(&mut watch, in_a_lift(rest(0)), 20);
    play(&mut watch, in_a_lift(owner()), 20);
    assert_eq!(watch.risk(), 0.0);
    let plain = seconds_to_challenge(&mut watching(KNOWN.clone()), other());
    assert!(seconds_to_challenge(&mut watching(KNOWN.clone()), in_a_lift(other())) < plain);
    let findings = play(&mut watching(KNOWN.clone()), in_a_lift(other()), 100);
    assert_eq!(findings, [MEDIUM]);
}

/// Five seconds at rest, and the first two of a snatch.
fn snatched(watch: &mut Watch) -> Vec<Finding> {
    play(watch, rest(0), 5);
    let run = snatch(0).map(|reading| Reading {
        t_s: reading.t_s + 5.0,
        ..reading
    });
    play(watch, run, 2)
}

#[test]
fn a_snatch_challenges_within_two_seconds_even_on_a_blank_profile() {
    let mut watch = logged_in(Profile::default());
    assert_eq!(snatched(&mut watch), [Finding::Medium(Reason::Snatch)]);
    assert!(watch.risk() >= 0.6);
}

fn act(watch: &mut Watch, action: u8, t_s: f64) {
    match action {
        0 => watch.challenged(),
        1 => watch.held(),
        2 => watch.acquit(),
        3 => {
            _ = watch.reading(&Reading {
                t_s,
                ..owner().next().unwrap()
            })
        }
        4 => drop(play(watch, rest(0), 5)),
        5 => drop(play(watch, owner(), 5)),
        6 => drop(play(watch, other(), 5)),
        _ => watch.password_verified(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

    #[test]
    fn only_a_password_lets_the_profile_change(
        actions in prop::collection::vec((0..7u8, prop::num::f64::ANY), 0..12),
    ) {
        let mut watch = watching(KNOWN.clone());
        for (action, t_s) in actions {
            act(&mut watch, action, t_s);
        }
        prop_assert!(watch.finish().is_none());
    }

    #[test]
    fn no_history_leaves_the_watch_blind(
        actions in prop::collection::vec((0..8u8, prop::num::f64::ANY), 0..12),
    ) {
        let mut watch = watching(KNOWN.clone());
        for (action, t_s) in actions {
            act(&mut watch, action, t_s);
            prop_assert!((0.0..=1.0).contains(&watch.status().risk.unwrap()));
        }
        watch.acquit();
        prop_assert!(play(&mut watch, walk(4, 0), 30).contains(&MEDIUM));
    }
}
