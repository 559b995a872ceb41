use super::*;
use crate::gallery::STATES;
use KeyCode as K;
use proptest::prelude::*;
use protocol::lock::Cause;

const MINUTE: Duration = Duration::from_secs(60);

#[test]
fn the_password_is_sent_once_and_never_empty() {
    let mut screen = at("challenge");
    screen.taps("Unlock");
    screen.keys(&[K::KEY_ENTER]);
    assert_eq!(screen.sent(), []);
    screen.taps("⇧|A|b|1|space|#+=|?|Unlock|a|Unlock|Other officer");
    assert_eq!(screen.sent_unlock(), ("officer1".into(), "Ab1 ?".into()));
    assert_eq!(screen.typed(), "");
}

#[test]
fn a_message_that_repeats_the_headline_is_not_shown() {
    let view = at("failed").view();
    assert_eq!(
        [view.headline, view.detail, view.message],
        ["Re-authentication failed", "3 tries left.", ""]
    );
    let mut screen = at("hold");
    screen.hear(Update::Message(
        "Access denied: too many wrong passwords.".into(),
    ));
    assert_eq!(screen.view().message, "");
    screen.hear(Update::Screen(at("challenge").panel.dialog.screen));
    assert_eq!(screen.view().message, "");
}

#[test]
fn an_expired_password_is_changed_by_touch() {
    let mut screen = at("busy");
    for (prompt, taps) in [
        ("Current password", "a|Next"),
        ("New password", "b|Next"),
        ("Retype new password", "b|Next"),
    ] {
        screen.hear(Update::Prompt {
            text: format!("{prompt}: "),
            secret: true,
        });
        assert_eq!(screen.view().headline, prompt);
        screen.taps(taps);
    }
    assert_eq!(
        screen.sent(),
        ["a", "b", "b"].map(|text| Intent::Answer(text.into()))
    );
}

#[test]
fn leaving_a_prompt_cancels_it_without_complaint() {
    let mut screen = at("expired");
    screen.keys(&[K::KEY_A, K::KEY_ESC]);
    assert_eq!(screen.sent(), [Intent::Cancel]);
    screen.hear(Update::Finished { succeeded: false });
    assert_eq!(screen.view(), at("challenge").view());
}

#[test]
fn every_way_out_of_a_hold_works_by_touch_and_by_keys() {
    let release = Intent::Release {
        supervisor: "s".into(),
        password: "p".into(),
    };
    let ways: [(_, &[_], _); 3] = [
        ("Other officer", &[K::KEY_F1], Intent::SwitchUser),
        (
            "End shift|p|End shift",
            &[K::KEY_F2, K::KEY_P, K::KEY_ENTER],
            Intent::EndShift("p".into()),
        ),
        (
            "Supervisor|s|Next|p|Release",
            &[K::KEY_F3, K::KEY_S, K::KEY_ENTER, K::KEY_P, K::KEY_ENTER],
            release,
        ),
    ];
    for (taps, keys, intent) in ways {
        let (mut touched, mut typed) = (at("hold"), at("hold"));
        touched.taps(taps);
        typed.keys(keys);
        assert_eq!([touched.sent(), typed.sent()], [[intent.clone()], [intent]]);
    }
}

#[test]
fn a_hold_takes_no_password_and_offers_only_supervisors_that_exist() {
    let mut screen = at("hold-without-supervisors");
    screen.keys(&[K::KEY_F3, K::KEY_A, K::KEY_ENTER]);
    assert_eq!((screen.sent(), screen.view().field), (vec![], None));
}

#[test]
fn the_countdown_is_the_only_reason_to_wake_before_blanking() {
    assert_eq!(at("challenge").panel.deadline(Duration::ZERO), Some(MINUTE));
    let mut screen = at("hold");
    screen.wait(Duration::from_millis(1500));
    assert_eq!(screen.view().countdown, "4:59");
    assert_eq!(
        screen.panel.deadline(screen.now),
        Some(Duration::from_secs(2))
    );
    screen.wait(5 * MINUTE);
    assert_eq!(screen.view().countdown, "0:00");
    assert_eq!(screen.panel.deadline(screen.now), None);
}

#[test]
fn without_the_service_a_hold_takes_the_owner_or_an_administrator() {
    let mut screen = at("unattended");
    assert!(screen.view().detail.contains("not running"));
    screen.taps("a|Unlock");
    assert_eq!(screen.sent_unlock(), ("officer1".into(), "a".into()));
    screen.hear(Update::Finished { succeeded: false });
    assert_eq!(screen.view().message, "That did not work. Try again.");
    screen.taps("Administrator|r|o|o|t|Next|b|Unlock");
    assert_eq!(screen.sent_unlock(), ("root".into(), "b".into()));
}

#[test]
fn the_notice_is_acknowledged_by_its_button_or_enter() {
    let (mut touched, mut typed) = (at("notice"), at("notice"));
    touched.taps("I understand");
    typed.keys(&[K::KEY_A, K::KEY_ENTER]);
    assert_eq!(
        [touched.sent(), typed.sent()],
        [[Intent::Acknowledge], [Intent::Acknowledge]]
    );
}

#[test]
fn typing_survives_an_update_only_if_the_question_does() {
    let mut screen = at("typing");
    screen.hear(Update::Screen(at("offline").panel.dialog.screen));
    screen.hear(Update::Unattended(true));
    assert_eq!(screen.typed(), "password");
    screen.hear(Update::Prompt {
        text: "Token: ".into(),
        secret: false,
    });
    assert_eq!(screen.typed(), "");
}

#[test]
fn blanking_wipes_and_the_waking_press_types_nothing() {
    let mut screen = at("revealed");
    screen.wait(MINUTE);
    assert!(screen.panel.is_blank());
    screen.taps("a|b");
    assert_eq!(
        (screen.typed(), &*screen.view().field.unwrap().text),
        ("b", "●")
    );
    screen.wait(MINUTE);
    for phase in [Phase::Down, Phase::Repeat, Phase::Up] {
        screen.key(K::KEY_A, phase);
    }
    assert!(!screen.panel.is_blank());
    assert_eq!(screen.typed(), "");
}

#[test]
fn blanking_cancels_a_prompt() {
    let mut screen = at("expired");
    screen.wait(MINUTE);
    screen.wait(MINUTE);
    assert_eq!(screen.sent(), [Intent::Cancel]);
}

#[test]
fn sliding_off_a_button_takes_the_press_back() {
    let mut screen = at("challenge");
    screen.input(
        finger(0),
        Phase::Down,
        screen.contact("Other officer").unwrap(),
    );
    screen.input(finger(0), Phase::Up, screen.contact("a").unwrap());
    assert_eq!((screen.sent(), screen.typed()), (vec![], ""));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_input_sends_out_of_turn_or_unlocks_a_hold(
        state in prop::sample::select(STATES.iter().map(|(name, _)| *name).collect::<Vec<_>>()),
        moves in prop::collection::vec((0..130_u16, -0.1..1.1_f32, -0.1..1.1_f32, any::<bool>()), 0..80),
    ) {
        let mut screen = at(state);
        for (code, x, y, by_touch) in moves {
            let source = if by_touch { finger(0) } else { Source::Key(code) };
            for phase in [Phase::Down, Phase::Up] {
                screen.input(source, phase, Contact { position: (x, y), ..Contact::default() });
            }
        }
        let dialog = &screen.panel.dialog;
        let held = matches!(dialog.screen.cause, Cause::Hold { .. }) && !dialog.unattended;
        let unlocks = matches!(screen.intents[..], [Intent::Unlock { .. }]);
        prop_assert!(screen.intents.len() <= 1 && !(held && unlocks));
    }
}
