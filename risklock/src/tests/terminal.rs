use super::*;
use crate::text::{page, type_bytes};
use proptest::prelude::*;

#[test]
fn the_prompt_takes_a_password_with_corrections() {
    let mut screen = at("challenge");
    let dialog = &mut screen.panel.dialog;
    assert_eq!(
        type_bytes(dialog, "\rwrong\x15pä\x1b[A\x1b[3~x\x7fs".as_bytes()),
        []
    );
    assert!(page(&View::of(dialog, Duration::ZERO)).ends_with("Password: ***"));
    screen.intents = type_bytes(dialog, b"\r");
    assert_eq!(screen.sent_unlock(), ("officer1".into(), "päs".into()));
}

#[test]
fn a_hold_lists_its_ways_out_and_they_work() {
    let mut screen = at("hold");
    let page = page(&screen.view());
    for words in [
        "Access denied",
        "Try again in 5:00",
        "extension 100",
        "[F3] Supervisor",
    ] {
        assert!(page.contains(words), "{page}");
    }
    assert_eq!(
        type_bytes(&mut screen.panel.dialog, b"\x1b[[Bx\x1b\x1b[[Cs\rp\r"),
        [Intent::Release {
            supervisor: "s".into(),
            password: "p".into()
        }]
    );
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn nothing_from_outside_controls_the_terminal(
        text in "[\\x00-\\xff]{0,40}",
        typed in prop::collection::vec(any::<u8>(), 0..40),
    ) {
        let mut screen = at("hold");
        let dialog = &mut screen.panel.dialog;
        (dialog.screen.user, dialog.screen.help) = (text.clone(), text.clone());
        let hold = page(&View::of(dialog, Duration::ZERO));
        dialog.update(Update::Message(text.clone()), Duration::ZERO);
        dialog.update(Update::Prompt { text, secret: false }, Duration::ZERO);
        type_bytes(dialog, &typed);
        for page in [hold, page(&View::of(dialog, Duration::ZERO))] {
            let body = page.strip_prefix("\x1b[H\x1b[J").unwrap().replace("\r\n", "");
            prop_assert!(!body.contains(char::is_control));
        }
    }
}
