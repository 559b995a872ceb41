use super::*;
use crate::keyboard::{Key, Names, Xkb};
use crate::layout::Control;
use KeyCode as K;
use proptest::prelude::*;
use protocol::Secret;
use protocol::lock::{Effect, Stroke};
use std::collections::BTreeSet;

fn with_layout(layout: &'static str) -> Exhibit {
    let mut screen = at("challenge");
    screen.make(&Move::Layout(layout)).unwrap();
    screen
}

impl Exhibit {
    /// The label of the last key that is `wanted`.
    fn find_key(&self, wanted: impl Fn(Key) -> bool) -> Option<String> {
        let mut tiles = self.scene().layout.tiles.into_iter();
        Some(
            tiles
                .rfind(|tile| matches!(tile.control, Control::Key(key) if wanted(key)))?
                .label,
        )
    }

    /// Visits every page of the keyboard, until `visit` is satisfied.
    fn browse(&mut self, mut visit: impl FnMut(&mut Self) -> bool) -> bool {
        let turn = |screen: &mut Self, wanted: fn(Key) -> bool| {
            if let Some(label) = screen.find_key(wanted) {
                screen.tap(&label).unwrap();
            }
        };
        let alphabets = (0..3).any(|_| {
            turn(self, |key| matches!(key, Key::Alphabet(_)));
            (0..3).any(|_| {
                turn(self, |key| key == Key::Shift);
                visit(self)
            })
        });
        alphabets
            || (0..8).any(|_| {
                turn(self, |key| matches!(key, Key::Symbols(_)));
                visit(self)
            })
    }

    fn hunt(&mut self, label: &str) {
        assert!(
            self.browse(|screen| screen.tap(label).is_ok()),
            "no key for {label}"
        );
    }
}

#[test]
fn touch_types_ascii_and_every_character_of_the_layout() {
    for layout in ["us", "gb", "de", "fr", "ru", "us,gr"] {
        let xkb = Xkb::new(&Names {
            layout: layout.into(),
            ..Names::default()
        })
        .unwrap();
        let keys = (0..xkb.groups()).flat_map(|group| (1..128).map(move |code| (code, group)));
        let symbols = keys.flat_map(|(code, group)| xkb.levels(code, group));
        let mut missing: BTreeSet<_> = symbols
            .filter_map(|symbol| xkb.character(symbol))
            .chain(' '..='~')
            .collect();
        with_layout(layout).browse(|screen| {
            let shifted_once = screen
                .scene()
                .layout
                .tiles
                .iter()
                .any(|tile| tile.label == "⇧" && tile.lit);
            for tile in screen.scene().layout.tiles {
                if let Control::Key(Key::Symbol(symbol)) = tile.control
                    && let Some(character) = xkb.character(symbol)
                    && missing.remove(&character)
                {
                    screen.tap(&tile.label).unwrap();
                    assert!(screen.typed().ends_with(character), "{layout}: {character}");
                    if shifted_once {
                        screen.taps("⇧");
                    }
                }
            }
            missing.is_empty()
        });
        assert_eq!(missing, BTreeSet::new(), "{layout}");
    }
}

#[test]
fn dead_keys_and_capitals_from_caps_lock_work_by_touch() {
    let mut screen = with_layout("fr");
    screen.hunt("◌^");
    assert_eq!(screen.view().field.unwrap().text, "◌");
    ["o", "É"].iter().for_each(|label| screen.hunt(label));
    assert_eq!(screen.typed(), "ôÉ");
}

#[test]
fn a_physical_keyboard_follows_the_layout() {
    let mut screen = with_layout("de");
    screen.keys(&[K::KEY_Y, K::KEY_EQUAL, K::KEY_E, K::KEY_KP7, K::KEY_TAB]);
    screen.key(K::KEY_RIGHTALT, Phase::Down);
    screen.keys(&[K::KEY_Q]);
    screen.key(K::KEY_RIGHTALT, Phase::Up);
    screen.keys(&[K::KEY_CAPSLOCK, K::KEY_SEMICOLON]);
    assert_eq!(screen.typed(), "zé7@Ö");
    assert!(screen.scene().caps_lock);
}

#[test]
fn a_held_key_repeats_up_to_the_limit_and_the_intent_fits_a_frame() {
    let mut screen = at("challenge");
    screen.keys(&[K::KEY_A; 100]);
    screen.key(K::KEY_Z, Phase::Down);
    (0..600).for_each(|_| screen.key(K::KEY_Z, Phase::Repeat));
    assert_eq!(screen.typed().len(), Secret::MAX_LEN);
    screen.keys(&[K::KEY_ENTER]);
    assert!(protocol::frame::encode(&screen.intents[0]).is_ok());
}

#[test]
fn holding_erase_clears_the_entry() {
    let mut screen = at("typing");
    screen.input(finger(0), Phase::Down, screen.contact("⌫").unwrap());
    assert_eq!(screen.typed(), "passwor");
    screen.wait(screen.panel.deadline(screen.now).unwrap() - screen.now);
    assert_eq!(screen.typed(), "");
    assert!(!screen.panel.is_blank());
}

#[test]
fn the_password_reaches_the_scene_only_when_shown() {
    let mut screen = at("challenge");
    screen.taps("x|y|z|z|y");
    assert!(!format!("{:?}", screen.scene()).contains("xyzzy"));
    screen.keys(&[K::KEY_F4]);
    assert_eq!(screen.view().field.unwrap().text, "xyzzy");
}

#[test]
fn the_rhythm_has_each_press_with_overlaps_and_places() {
    let mut screen = at("challenge");
    let first = Contact {
        size: Some(0.25),
        pressure: Some(0.5),
        ..screen.contact("1").unwrap()
    };
    let second = screen.contact("⌫").unwrap();
    screen.input(finger(0), Phase::Down, first);
    screen.input(finger(1), Phase::Down, second);
    screen.input(finger(0), Phase::Up, first);
    screen.input(finger(1), Phase::Up, second);
    screen.keys(&[K::KEY_A, K::KEY_ENTER]);
    let [Intent::Unlock { rhythm, .. }] = &screen.sent()[..] else {
        panic!("expected one unlock");
    };
    let summary = |stroke: &Stroke| {
        let touch = stroke
            .touch
            .map(|touch| (touch.x, touch.y, touch.size, touch.pressure));
        (stroke.down_ms, stroke.up_ms, stroke.effect, touch)
    };
    assert_eq!(
        rhythm.iter().map(summary).collect::<Vec<_>>(),
        [
            (0, 100, Effect::Typed, Some((50, 123, Some(250), Some(500)))),
            (50, 150, Effect::Erased, Some((950, 873, None, None))),
            (200, 250, Effect::Typed, None),
            (300, 300, Effect::Other, None),
        ]
    );
}

#[test]
fn the_layout_comes_from_debians_file() {
    let names = Names::parse(
        "# XKBLAYOUT=fr\nXKBLAYOUT=gb\nXKBLAYOUT=\"us, ru\" # two\nXKBVARIANT=',phonetic'\n",
    );
    assert_eq!(
        [names.model, names.layout, names.variant],
        ["", "us,ru", ",phonetic"]
    );
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn any_password_is_typed_by_touch_at_any_rotation(
        password in "[!-~äöüßÄÖÜ€§µ]{1,8}",
        rotation in prop::sample::select(&[0, 90, 180, 270][..]),
    ) {
        let mut screen = with_layout("de");
        screen.surface.rotation = rotation;
        password.chars().for_each(|character| screen.hunt(&character.to_string()));
        screen.taps("Unlock");
        prop_assert_eq!(screen.sent_unlock().1, password);
    }

    #[test]
    fn the_keyboard_has_no_dead_spot(
        state in prop::sample::select(&["challenge", "symbols", "accents", "russian"][..]),
        (width, height) in (320..4000_u16, 320..4000_u16),
    ) {
        let surface = Surface { width, height, rotation: 0 };
        let layout = Exhibit::new(state, surface).unwrap().scene().layout;
        let steps = || (0..=97).map(|step| step as f32 / 97.0);
        for point in steps().flat_map(|x| steps().map(move |y| surface.locate((x, y)))) {
            let is_key = matches!(layout.control_at(point), Some(Control::Key(_)));
            prop_assert_eq!(is_key, point.1 >= layout.keyboard.y);
        }
    }
}
