//! Presses and releases to keystrokes: typing for the watcher, and the last password's rhythm.
//!
//! Which key it was is forgotten as soon as it is released. Only its effect and times stay.

use signals::keys::{Effect, Key, Keystroke};
use signals::password::Entry;
use std::collections::VecDeque;
use std::time::Duration;

/// Enough for the longest password that anyone types, with its corrections.
const REMEMBERED: usize = 128;
/// A key that is still down after this many others has lost its release.
const MAX_OVERLAP: usize = 16;
/// The directory may take this long to accept a password.
const FRESH: Duration = Duration::from_secs(35);
/// A password that follows other keys in one line follows them by this much.
const PAUSE_MS: f64 = 1500.0;

#[derive(Default)]
pub struct Presses {
    recent: VecDeque<Press>,
    /// How many of the newest have not been passed on.
    open: usize,
    /// Lines that are still to be typed at a prompt, and keys that the current one may still take.
    secret: (usize, usize),
    last_press: Duration,
}

struct Press {
    model: u32,
    stroke: Keystroke,
    is_down: bool,
    is_secret: bool,
    ends_field: bool,
}

impl Presses {
    pub fn expect_secrets(&mut self, lines: usize) {
        self.secret = (lines, REMEMBERED);
    }

    pub fn press(&mut self, model: u32, key: Key, at_ms: f64, now: Duration) {
        let (lines, keys) = self.secret;
        self.secret = match key.is_enter() || keys <= 1 {
            true => (lines.saturating_sub(1), REMEMBERED),
            false => (lines, keys - 1),
        };
        self.recent.push_back(Press {
            model,
            stroke: Keystroke::new(key, at_ms, at_ms),
            is_down: true,
            is_secret: lines > 0,
            ends_field: key.is_enter() || key == Key::TAB,
        });
        (self.open, self.last_press) = (self.open + 1, now);
    }

    pub fn release(&mut self, model: u32, key: Key, at_ms: f64) {
        let mut open = self.recent.iter_mut().rev().take(self.open);
        if let Some(press) =
            open.find(|press| press.is_down && (press.model, press.stroke.key) == (model, key))
        {
            (press.is_down, press.stroke.up_ms) = (false, at_ms.max(press.stroke.down_ms));
        }
    }

    /// The kernel has dropped events, perhaps releases.
    pub fn lose_track(&mut self) {
        self.recent
            .iter_mut()
            .for_each(|press| press.is_down = false);
    }

    /// The keys that are complete and were not typed at a prompt.
    pub fn take_typed(&mut self) -> Vec<Keystroke> {
        let mut typed = Vec::new();
        for press in self.recent.range_mut(self.recent.len() - self.open..) {
            if press.is_down && self.open <= MAX_OVERLAP {
                break;
            }
            let stroke = press.stroke;
            typed.extend((!press.is_secret && stroke.up_ms > stroke.down_ms).then_some(stroke));
            press.stroke.key = Key::standing_for(stroke.key.effect());
            self.open -= 1;
        }
        self.recent
            .drain(..self.recent.len().saturating_sub(REMEMBERED));
        typed
    }

    /// The last keys, if they typed a password of this many characters. They are given only once.
    pub fn take_entry(&mut self, characters: usize, now: Duration) -> Option<Entry> {
        let is_fresh = now.saturating_sub(self.last_press) <= FRESH;
        // The person may have typed on since their Enter.
        let has_gone_on = self.recent.back().is_some_and(|last| !last.ends_field);
        let fields = self
            .recent
            .make_contiguous()
            .split_inclusive(|press| press.ends_field);
        let entry = fields
            .rev()
            .take(1 + usize::from(has_gone_on))
            .find_map(|field| entry(field, characters));
        self.recent.drain(..self.recent.len() - self.open);
        self.recent
            .iter_mut()
            .for_each(|press| press.is_secret = true);
        self.secret = (0, 0);
        entry.filter(|_| is_fresh)
    }
}

/// The end of a field that makes so many characters, on one keyboard and apart from what precedes it.
fn entry(field: &[Press], characters: usize) -> Option<Entry> {
    let pairs = field.iter().zip(field.iter().skip(1));
    let pauses = (1..)
        .zip(pairs)
        .filter(|(_, (a, b))| b.stroke.down_ms - a.stroke.down_ms > PAUSE_MS);
    let starts: Vec<_> = [0]
        .into_iter()
        .chain(pauses.map(|(start, _)| start))
        .collect();
    let length = |presses: &[Press]| {
        presses
            .iter()
            .fold(0usize, |length, press| match press.stroke.key.effect() {
                Effect::Typed => length + 1,
                Effect::Erased => length.saturating_sub(1),
                Effect::Other => length,
            })
    };
    let mut ends = starts
        .into_iter()
        .rev()
        .filter_map(|start| field.get(start..));
    let presses = ends.find(|presses| length(presses) == characters)?;
    let model = presses.first()?.model;
    let strokes = presses
        .iter()
        .filter(|press| !press.ends_field)
        .map(|press| {
            let key = Key::standing_for(press.stroke.key.effect());
            (press.model == model).then_some(Keystroke {
                key,
                ..press.stroke
            })
        });
    Some(Entry::new(model, strokes.collect::<Option<_>>()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const NOW: Duration = Duration::from_secs(100);

    /// Types these keys 200 ms apart, where `~` is a pause, and returns the names that are passed on.
    fn type_in(presses: &mut Presses, keys: &str) -> String {
        let mut at_ms = presses
            .recent
            .back()
            .map_or(0.0, |last| last.stroke.down_ms);
        for name in keys.split(' ') {
            at_ms += if name == "~" { 5000.0 } else { 200.0 };
            if let Some(key) = Key::named(name) {
                presses.press(7, key, at_ms, NOW);
                presses.release(7, key, at_ms + 80.0);
            }
        }
        let names: Vec<_> = presses
            .take_typed()
            .iter()
            .map(|stroke| stroke.key.name())
            .collect();
        names.join(" ")
    }

    #[test]
    fn what_is_typed_at_a_prompt_is_only_a_rhythm() {
        let mut presses = Presses::default();
        assert_eq!(type_in(&mut presses, "s u enter"), "s u enter");
        presses.expect_secrets(1);
        assert_eq!(
            type_in(&mut presses, "p x backspace shift w d enter l s"),
            "l s"
        );
        let entry = presses.take_entry(3, NOW).unwrap();
        let keys: Vec<_> = entry
            .strokes
            .iter()
            .map(|stroke| stroke.key.name())
            .collect();
        assert_eq!(
            keys,
            [
                "unknown",
                "unknown",
                "backspace",
                "layout",
                "unknown",
                "unknown"
            ]
        );
        assert_eq!(presses.take_entry(3, NOW), None);
    }

    #[test]
    fn a_password_is_found_after_a_name_or_a_pause_and_a_pasted_one_is_not() {
        for (keys, is_found) in [
            ("m e tab p w d enter", true),
            ("h i ~ p w d", true),
            ("p ~ w d enter", true),
            ("n o t e s enter", false),
            ("c m d enter leftctrl v enter", false),
        ] {
            let mut presses = Presses::default();
            type_in(&mut presses, keys);
            assert_eq!(presses.take_entry(3, NOW).is_some(), is_found, "{keys}");
        }
    }

    #[test]
    fn a_prompt_that_is_left_open_does_not_blind_the_signal_for_good() {
        let mut presses = Presses::default();
        presses.expect_secrets(1);
        assert_eq!(
            type_in(&mut presses, &["a"; REMEMBERED + 2].join(" ")),
            "a a"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn keys_come_in_order_and_none_is_remembered_once_passed_on(
            events in prop::collection::vec((0..8u8, 14..30u16), 0..400),
        ) {
            let (mut presses, mut typed) = (Presses::default(), Vec::new());
            for (at_ms, (what, code)) in (0..).map(f64::from).zip(events) {
                match what {
                    0..3 => presses.press(0, Key(code), at_ms, NOW),
                    3..7 => presses.release(0, Key(code), at_ms),
                    _ => drop(presses.take_entry(usize::from(code) - 14, NOW)),
                }
                typed.extend(presses.take_typed());
                let is_named = |press: &&Press| press.stroke.key != Key::standing_for(press.stroke.key.effect());
                prop_assert!(presses.recent.iter().filter(is_named).count() <= MAX_OVERLAP);
                prop_assert!(presses.recent.len() <= REMEMBERED);
            }
            prop_assert!(typed.is_sorted_by(|a, b| a.down_ms < b.down_ms));
        }
    }
}
