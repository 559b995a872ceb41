//! The password's rhythm, with motion and with typing.

use super::*;
use signals::simulated::{password, typing};

const HELD: Finding = Finding::High(Reason::SignalsAgree);
const DAY: u64 = 86_400;

fn entry(person: u64, take: u64) -> Entry {
    Entry::new(0, password(person, take))
}

fn give(watch: &mut Watch, person: u64, take: u64) {
    watch.password_typed(&entry(person, take));
    watch.password_verified();
}

fn type_as(watch: &mut Watch, person: u64, take: u64, keys: usize) -> Option<Finding> {
    let mut findings = typing(person, take)
        .take(keys)
        .filter_map(|key| watch.key(key));
    findings.find(|finding| *finding != Finding::Owner)
}

/// A device that knows how person 1 walks, types, and types their password.
fn knowing() -> Watch {
    let mut watch = watching(KNOWN.clone());
    (0..8).for_each(|take| give(&mut watch, 1, take));
    assert_eq!(type_as(&mut watch, 1, 0, 3000), None);
    watching(watch.finish().unwrap())
}

#[test]
fn a_strange_rhythm_raises_the_risk_and_never_the_level_even_where_one_signal_holds() {
    let mut watch = knowing();
    watch.reconfigure(WatchSettings {
        signals_to_hold: 1,
        ..WatchSettings::default()
    });
    (0..9).for_each(|take| give(&mut watch, 2, take));
    assert_eq!(play(&mut watch, rest(0), 60), []);
    assert!(watch.risk() > 0.25);
    assert_eq!(watch.status().moved_by, Some(Signal::Password));
    give(&mut watch, 1, 9);
    assert_eq!(watch.risk(), 0.0);
}

#[test]
fn a_thief_who_knows_the_password_is_held_and_teaches_nothing() {
    let mut watch = knowing();
    let before = watch.profile.clone();
    give(&mut watch, 2, 0);
    assert_eq!(play(&mut watch, other(), 12), [MEDIUM]);
    give(&mut watch, 2, 1);
    assert_eq!(play(&mut watch, other(), 30), [HELD]);
    watch.held();
    // After the wait, the password opens the device again for a moment.
    give(&mut watch, 2, 2);
    assert_eq!(play(&mut watch, other(), 1), []);
    let after = watch.finish().unwrap();
    assert_eq!((after.motion, after.typing), (before.motion, before.typing));
    assert!(after.password.evidence(&entry(2, 9)) < Some(-2.0));
}

#[test]
fn with_a_keyboard_alone_the_thief_is_held_too() {
    let mut watch = knowing();
    give(&mut watch, 2, 0);
    assert_eq!(
        type_as(&mut watch, 2, 0, 400),
        Some(Finding::Medium(Reason::Typing))
    );
    give(&mut watch, 2, 1);
    assert_eq!(type_as(&mut watch, 2, 1, 600), Some(HELD));
}

#[test]
fn a_bandaged_hand_is_relearnt_once_its_owners_walk_has_vouched_for_it() {
    let mut watch = knowing();
    for take in 0..3 {
        give(&mut watch, 2, take);
        assert!(
            play(&mut watch, owner(), 60)
                .iter()
                .all(|finding| *finding == Finding::Owner)
        );
        assert_eq!(watch.risk(), 0.0);
    }
    give(&mut watch, 2, 9);
    assert_eq!(watch.risk(), 0.0);
}

#[test]
fn without_motion_a_release_or_three_days_relearn_it() {
    let mut released = knowing();
    give(&mut released, 2, 0);
    released.decided(Decision {
        level: Level::Medium,
        reason: Reason::Released,
        mode: Mode::Enforce,
    });
    give(&mut released, 2, 1);
    assert_eq!(released.risk(), 0.0);

    let mut patient = knowing();
    for day in 0..3 {
        assert!(day == 0 || patient.risk() > 0.0);
        patient.set_time(Duration::from_secs(day * DAY));
        (0..2).for_each(|take| give(&mut patient, 2, 2 * day + take));
    }
    assert_eq!(patient.risk(), 0.0);
}

#[test]
fn another_keyboard_neither_is_judged_nor_lifts_a_doubt() {
    let mut watch = knowing();
    watch.password_typed(&Entry::new(7, password(2, 0)));
    assert_eq!(watch.risk(), 0.0);
    give(&mut watch, 2, 1);
    watch.password_typed(&Entry::new(7, password(2, 2)));
    watch.password_verified();
    assert!(watch.risk() > 0.0);
}

#[test]
fn a_snatcher_who_knows_the_password_is_challenged_again() {
    let mut watch = knowing();
    assert_eq!(snatched(&mut watch), [Finding::Medium(Reason::Snatch)]);
    give(&mut watch, 2, 0);
    assert_eq!(play(&mut watch, other(), 12), [MEDIUM]);
}

#[test]
fn the_owners_earlier_walk_does_not_vouch_for_a_strange_sudo() {
    let mut watch = knowing();
    play(&mut watch, owner(), 60);
    watch.password_typed(&entry(2, 0));
    play(&mut watch, rest(0), 10);
    assert!(watch.risk() > 0.0);
}
