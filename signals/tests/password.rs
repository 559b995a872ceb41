//! A password's rhythm, on simulated people.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::keys::{Effect, Key, Keystroke, Touch};
use signals::password::Rhythm;
use signals::simulated::password;

fn learnt(entries: impl IntoIterator<Item = Vec<Keystroke>>) -> Rhythm {
    let mut rhythm = Rhythm::default();
    entries.into_iter().for_each(|entry| rhythm.learn(&entry));
    rhythm
}

fn of(person: u64, entries: u64) -> Rhythm {
    learnt((0..entries).map(|take| password(person, take)))
}

/// With these keys before stroke `at`, and two seconds to type them in.
fn interrupted(mut entry: Vec<Keystroke>, at: usize, keys: &[Key]) -> Vec<Keystroke> {
    let start_ms = entry[at].down_ms;
    for stroke in &mut entry[at..] {
        (stroke.down_ms, stroke.up_ms) = (stroke.down_ms + 2000.0, stroke.up_ms + 2000.0);
    }
    let extra = keys.iter().zip(0..).map(|(key, nth)| {
        let down_ms = start_ms + 300.0 * f64::from(nth);
        Keystroke::new(*key, down_ms, down_ms + 250.0)
    });
    entry.splice(at..at, extra);
    entry
}

/// Person 1's timing, with a finger that lands `aside` of the middle, in units of `unit`.
fn touched(take: u64, aside: f32, unit: f32) -> Vec<Keystroke> {
    let (mut entry, mut rng) = (password(1, take), fastrand::Rng::with_seed(take));
    for (stroke, nth) in entry.iter_mut().zip(0u8..) {
        stroke.touch = Some(Touch {
            x: unit * (80.0 * f32::from(nth) + aside + 20.0 * rng.f32()),
            y: unit * (300.0 + aside + 20.0 * rng.f32()),
            area: None,
            pressure: Some(1.0),
        });
    }
    entry
}

#[test]
fn owners_are_told_from_strangers_after_few_entries_and_after_many() {
    for entries in [3, 10, 200] {
        let (mut rejected, mut accepted) = (0, 0);
        for owner in 1..=20 {
            let rhythm = of(owner, entries);
            assert_eq!(rhythm.entries() as u64, entries);
            for other in 1..=20 {
                let evidence = |person| rhythm.evidence(&password(person, 1000 + other));
                rejected += usize::from(evidence(owner) < 0.0);
                accepted += usize::from(evidence(100 + other) > 0.0);
            }
        }
        assert!(rejected <= 4 && accepted <= 20, "{rejected} {accepted}");
    }
}

#[test]
fn it_says_nothing_of_what_it_does_not_know() {
    assert_eq!(Rhythm::default().evidence(&password(1, 0)), 0.0);
    assert_eq!(of(1, 10).evidence(&password(1, 0)[2..]), 0.0);
    assert_eq!(of(1, 10).evidence(&[]), 0.0);
}

#[test]
fn only_the_effect_of_a_key_counts() {
    let (rhythm, entry) = (of(1, 10), password(1, 50));
    let mut masked = entry.clone();
    for stroke in &mut masked {
        stroke.key = Key::standing_for(stroke.key.effect());
    }
    assert_eq!(rhythm.evidence(&masked), rhythm.evidence(&entry));
}

#[test]
fn a_physical_shift_changes_nothing_and_enter_may_be_unreleased_or_absent() {
    let (rhythm, mut entry) = (of(1, 10), password(1, 50));
    let whole = rhythm.evidence(&entry);
    let mut shifted = entry.clone();
    let shift = Key::named("leftshift").unwrap();
    let down_ms = entry[4].down_ms - 30.0;
    shifted.insert(4, Keystroke::new(shift, down_ms, down_ms + 300.0));
    assert_eq!(rhythm.evidence(&shifted), whole);

    entry[10].up_ms = entry[10].down_ms;
    for partial in [&entry[..], &entry[..10]] {
        assert!((rhythm.evidence(partial) - whole).abs() < 0.7);
    }
}

#[test]
fn a_corrected_entry_gives_evidence_and_teaches() {
    let slip = [Key::UNKNOWN, Key::UNKNOWN, Key::BACKSPACE, Key::BACKSPACE];
    let corrected = |person, take| interrupted(password(person, take), take as usize % 10, &slip);
    let rhythm = of(1, 10);
    for take in 50..60 {
        let clean = rhythm.evidence(&password(1, take));
        assert!((rhythm.evidence(&corrected(1, take)) - clean).abs() < 0.7);
        assert!(rhythm.evidence(&corrected(2, take)) < 0.0);
    }
    let taught = learnt((0..10).map(|take| corrected(1, take)));
    assert!(taught.evidence(&password(1, 50)) > 2.0);
    assert!(taught.evidence(&password(2, 50)) < -2.0);
}

#[test]
fn one_hesitation_is_forgiven() {
    let hesitant = interrupted(password(1, 50), 5, &[]);
    assert!(of(1, 10).evidence(&hesitant) > 0.0);
}

#[test]
fn typing_more_slowly_than_anybody_passes_for_nobody() {
    let slowed = |mut entry: Vec<Keystroke>, by: f64| {
        for stroke in &mut entry {
            (stroke.down_ms, stroke.up_ms) = (by * stroke.down_ms, by * stroke.up_ms);
        }
        entry
    };
    let slow = learnt((0..10).map(|take| slowed(password(1, take), 3.0)));
    let evidence = [3.0, 10.0, 30.0].map(|by| slow.evidence(&slowed(password(1, 50), by)));
    assert!(evidence[0] > 0.0 && evidence[1] < 0.0 && evidence[2] < evidence[1]);
}

#[test]
fn it_follows_a_rhythm_that_changes() {
    let mut rhythm = of(1, 100);
    assert!(rhythm.evidence(&password(2, 50)) < 0.0);
    (0..20).for_each(|take| rhythm.learn(&password(2, take)));
    assert!(rhythm.evidence(&password(2, 50)) > 0.0);
    assert!(rhythm.evidence(&password(1, 500)) < 0.0);
}

#[test]
fn another_length_starts_again_only_if_it_persists() {
    let (mut rhythm, short) = (of(1, 10), |take| password(2, take).split_off(3));
    for take in 0..3 {
        rhythm.learn(&short(take));
        rhythm.learn(&short(take));
        rhythm.learn(&password(1, take));
    }
    assert_eq!(rhythm.entries(), 13);
    (0..6).for_each(|take| rhythm.learn(&short(take)));
    assert_eq!(rhythm.entries(), 4);
    assert!(rhythm.evidence(&short(50)) > 0.0);
}

#[test]
fn where_a_finger_lands_counts_in_any_unit() {
    let [small, large] = [1.0, 4.0].map(|unit| {
        let rhythm = learnt((0..20).map(|take| touched(take, 0.0, unit)));
        [0.0, 30.0].map(|aside| rhythm.evidence(&touched(50, aside, unit)))
    });
    assert!(small[0] > small[1] + 1.0, "{small:?}");
    assert!((small[0] - large[0]).abs() + (small[1] - large[1]).abs() < 1e-6);
}

#[test]
fn it_is_stored_whole_and_stays_small() {
    let long = |take| touched(take, 0.0, 1.0).repeat(30);
    let rhythm = learnt((0..300).map(long));
    let bytes = postcard::to_vec(&rhythm).unwrap();
    assert!(bytes.len() < 45_000, "{}", bytes.len());
    assert_eq!(postcard::from_bytes::<Rhythm>(&bytes).unwrap(), rhythm);
}

fn any_entry() -> impl Strategy<Value = Vec<Keystroke>> {
    let effects = vec![Effect::Typed, Effect::Erased, Effect::Other];
    let ms = || prop_oneof![4 => 0.0..500.0, 1 => prop::num::f64::ANY];
    let number = || prop_oneof![4 => 0.0f32..1.0, 1 => prop::num::f32::ANY];
    let share = || prop::option::of(number());
    let touch = (number(), number(), share(), share()).prop_map(|(x, y, area, pressure)| Touch {
        x,
        y,
        area,
        pressure,
    });
    let parts = (
        prop::sample::select(effects),
        ms(),
        ms(),
        prop::option::of(touch),
    );
    let stroke = parts.prop_map(|(effect, down_ms, up_ms, touch)| Keystroke {
        key: Key::standing_for(effect),
        down_ms,
        up_ms,
        touch,
    });
    prop::collection::vec(stroke, 0..8)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_entries_give_finite_evidence(entries in prop::collection::vec(any_entry(), 0..30)) {
        let mut rhythm = Rhythm::default();
        for entry in &entries {
            prop_assert!(rhythm.evidence(entry).is_finite());
            rhythm.learn(entry);
            prop_assert!(rhythm.evidence(entry).is_finite());
        }
    }

    #[test]
    fn a_damaged_rhythm_gives_finite_evidence(at: prop::sample::Index, byte: u8) {
        let mut bytes = postcard::to_vec(&of(1, 5)).unwrap();
        *at.get_mut(&mut bytes) = byte;
        if let Ok(mut rhythm) = postcard::from_bytes::<Rhythm>(&bytes) {
            prop_assert!(rhythm.evidence(&password(1, 9)).is_finite());
            rhythm.learn(&password(1, 9));
            prop_assert!(rhythm.evidence(&password(1, 10)).is_finite());
        }
    }
}
