//! The `typing` signal on simulated typists.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::keys::{Key, Keystroke};
use signals::simulated::typing;
use signals::typing::{FitError, Judge, Log, Population, Sums, Template, Timing};
use signals::{Profile, ProfileError};

fn typed(person: u64, take: u64, keys: usize) -> Sums {
    Sums::of(&Vec::from_iter(typing(person, take).take(keys)))
}

fn template_of(sums: &Sums) -> Template {
    let mut template = Template::default();
    template.learn(sums);
    template
}

fn evidence(template: &Template, person: u64) -> f64 {
    Judge::new(template).evidence(&typed(person, 9, 100))
}

fn stored(typing: Template) -> Vec<u8> {
    let profile = Profile {
        typing,
        ..Profile::default()
    };
    profile.to_bytes()
}

/// Each key, its hold and the time to the next press.
fn strokes(keys: impl IntoIterator<Item = (u16, f64, f64)>) -> Vec<Keystroke> {
    let mut next_ms = 0.0;
    let stroke = |(code, hold_ms, step_ms)| {
        let down_ms = next_ms;
        next_ms += step_ms;
        Keystroke::new(Key(code), down_ms, down_ms + hold_ms)
    };
    keys.into_iter().map(stroke).collect()
}

#[test]
fn fifty_keys_tell_two_typists_apart() {
    for (owner, other) in [(1, 2), (2, 1)] {
        let judge = Judge::new(&template_of(&typed(owner, 0, 500)));
        for take in 1..50 {
            assert!(judge.evidence(&typed(owner, take, 50)) > 0.0);
            assert!(judge.evidence(&typed(other, take, 50)) < -4.0);
        }
    }
}

#[test]
fn there_is_no_evidence_without_a_template_or_without_timings() {
    assert_eq!(evidence(&Template::default(), 1), 0.0);
    let untimed = Sums::of(&strokes([(30, 0.0, 9000.0); 50]));
    let judge = Judge::new(&template_of(&typed(1, 0, 500)));
    assert_eq!(judge.evidence(&untimed), 0.0);
}

#[test]
fn a_second_manner_spoils_nothing_and_is_forgotten_if_unused() {
    let mut template = template_of(&typed(1, 0, 1500));
    template.learn_change(&typed(2, 0, 200));
    assert!(evidence(&template, 1) > 2.0 && evidence(&template, 2) > 2.0);
    (10..22).for_each(|take| template.learn(&typed(1, take, 2000)));
    assert!(evidence(&template, 1) > 2.0 && evidence(&template, 2) < -4.0);
    assert!(template.keys() < 12_000);
}

#[test]
fn rare_keys_and_digits_leave_the_same_template() {
    let template = |names: [&str; 3]| {
        let keys = names.map(|name| (Key::named(name).unwrap().0, 90.0, 200.0));
        template_of(&Sums::of(&strokes(keys.repeat(20))))
    };
    assert_eq!(template(["q", "4", "7"]), template(["z", "9", "minus"]));
    assert_ne!(template(["q", "4", "7"]), template(["e", "4", "7"]));
}

#[test]
fn a_template_is_small_and_damage_is_refused_or_harmless() {
    let template = template_of(&typed(1, 0, 1500));
    let bytes = stored(template.clone());
    assert!(bytes.len() < 2200);
    assert_eq!(Profile::from_bytes(&bytes).unwrap().typing, template);
    let mut refused = 0;
    for (at, byte) in (0..bytes.len()).flat_map(|at| [(at, 0), (at, 0x7f), (at, 0xff)]) {
        let mut damaged = bytes.clone();
        damaged[at] = byte;
        match Profile::from_bytes(&damaged) {
            Ok(profile) => assert!(evidence(&profile.typing, 1).is_finite()),
            Err(error) => refused += usize::from(error == ProfileError::Damaged),
        }
    }
    assert!(refused > 500);
}

#[test]
fn a_fit_is_repeatable_and_needs_a_crowd() {
    let log = |person, take| -> Log {
        let hold = |key: Keystroke| Timing::hold(key.key, key.up_ms - key.down_ms);
        typing(person, take).take(300).filter_map(hold).collect()
    };
    let people = Vec::from_iter((0..30).map(|person| vec![log(person, 0), log(person, 1)]));
    assert_eq!(
        Population::fit(&people).unwrap(),
        Population::fit(&people).unwrap()
    );
    assert_eq!(Population::fit(&people[1..]), Err(FitError));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_keys_give_finite_evidence(
        keys in prop::collection::vec(
            (0..70u16, prop_oneof![0.0..600.0, prop::num::f64::ANY], prop_oneof![9 => -50.0..4000.0, 1 => prop::num::f64::ANY]),
            0..200,
        ),
    ) {
        let (strange, usual) = (Sums::of(&strokes(keys)), typed(1, 0, 500));
        prop_assert!(Judge::new(&template_of(&usual)).evidence(&strange).is_finite());
        prop_assert!(Judge::new(&template_of(&strange)).evidence(&usual).is_finite());
    }

    #[test]
    fn the_stored_template_does_not_depend_on_the_order_of_words(
        (words, shuffled) in prop::collection::vec(prop::collection::vec((2..54u16, 30..300u16, 30..900u16), 1..9), 15..40)
            .prop_flat_map(|words| (Just(words.clone()), Just(words).prop_shuffle())),
    ) {
        let bytes = |words: Vec<Vec<_>>| {
            let space = (57, 80, 210);
            let keys = [space].into_iter().chain(words.join(&space)).chain([space]);
            let keys = keys.map(|(code, hold, step)| (code, f64::from(hold), f64::from(step)));
            stored(template_of(&Sums::of(&strokes(keys))))
        };
        let in_order = bytes(words);
        prop_assert!(in_order.len() > 2000);
        prop_assert_eq!(in_order, bytes(shuffled));
    }
}
