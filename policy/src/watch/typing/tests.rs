use super::*;
use signals::simulated::typing;

const MEDIUM: f64 = 0.6;

fn play(watch: &mut TypingWatch, person: u64, keys: usize) {
    typing(person, 1).take(keys).for_each(|key| watch.key(&key));
}

/// Person 1's, just after a login.
fn logged_in() -> TypingWatch {
    let mut template = Template::default();
    template.learn(&Sums::of(&Vec::from_iter(typing(1, 0).take(1500))));
    let mut watch = TypingWatch::new(template);
    watch.password_verified(false);
    watch
}

fn pass_challenge(watch: &mut TypingWatch) {
    watch.challenged();
    watch.password_verified(true);
    watch.tally = Tally::default();
}

/// What 200 keys would raise the risk to at the next login.
fn risk_of(person: u64, watch: &TypingWatch) -> f64 {
    let mut watch = TypingWatch::new(watch.template());
    play(&mut watch, person, 200);
    watch.tally.risk()
}

#[test]
fn a_blank_template_learns_only_after_a_password_and_over_several_logins() {
    let mut watch = TypingWatch::default();
    play(&mut watch, 2, 1000);
    assert_eq!(watch.learnt(), 0.0);
    for learnt in [0.5, 1.0] {
        watch.password_verified(false);
        play(&mut watch, 1, 250);
        assert_eq!(watch.learnt(), learnt);
    }
    watch.finish();
    assert!(risk_of(1, &watch) < 0.1 && risk_of(2, &watch) > MEDIUM);
}

#[test]
fn a_thief_climbs_past_the_high_threshold_and_teaches_nothing() {
    let mut watch = logged_in();
    play(&mut watch, 2, 150);
    assert!(watch.tally.risk() > MEDIUM);
    watch.distrust();
    play(&mut watch, 2, 500);
    assert!(watch.tally.risk() > 0.99);
    watch.finish();
    assert_eq!(watch.template(), logged_in().template());
}

#[test]
fn the_owner_is_confirmed_and_the_template_is_stored_rarely() {
    let (mut watch, mut writes) = (logged_in(), 0);
    for key in typing(1, 1).take(5000) {
        watch.key(&key);
        writes += u32::from(std::mem::take(&mut watch.has_news));
    }
    assert!(watch.tally.take_confirmation());
    assert_eq!(writes, 3);
    assert!(watch.template().keys() > 4000);
}

#[test]
fn a_stretch_that_is_held_distrusted_or_never_answered_teaches_nothing() {
    for end in [
        TypingWatch::held,
        TypingWatch::distrust,
        TypingWatch::challenged,
    ] {
        let mut watch = logged_in();
        pass_challenge(&mut watch);
        play(&mut watch, 2, 400);
        end(&mut watch);
        play(&mut watch, 1, 3000);
        watch.finish();
        assert_eq!(watch.template(), logged_in().template());
        assert!(!watch.has_news);
    }
}

#[test]
fn a_colleagues_keys_before_a_passed_challenge_are_not_learnt() {
    let mut watch = logged_in();
    play(&mut watch, 2, 200);
    pass_challenge(&mut watch);
    play(&mut watch, 1, 600);
    assert!(watch.has_news && risk_of(2, &watch) > MEDIUM);
}

#[test]
fn an_owner_who_has_changed_is_relearnt_after_one_challenge_and_may_change_back() {
    let mut watch = logged_in();
    play(&mut watch, 2, 200);
    pass_challenge(&mut watch);
    for key in typing(2, 2).take(3000) {
        watch.key(&key);
        assert!(watch.tally.risk() < 0.2);
    }
    assert!(risk_of(1, &watch) < 0.1 && risk_of(2, &watch) < 0.1);
}

#[test]
fn a_long_pause_ends_the_trust_that_a_password_gave() {
    let mut watch = logged_in();
    pass_challenge(&mut watch);
    play(&mut watch, 1, 30);
    for key in typing(2, 1).take(150) {
        watch.key(&Keystroke::new(key.key, key.down_ms + 1e6, key.up_ms + 1e6));
    }
    assert!(watch.tally.risk() > MEDIUM);
}
