//! Presses of keys, which the `password` and `typing` signals judge.

mod sieve;

pub use sieve::{Sieve, is_by_machine};

use evdev::KeyCode;

/// A key, by its Linux code. It is a place on the keyboard, whatever the layout prints there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key(pub u16);

/// What a key does to the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It adds a character.
    Typed,
    /// It removes one.
    Erased,
    /// Shift, a change of page, Enter and the like.
    Other,
}

/// One press and its release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keystroke {
    /// Which key.
    pub key: Key,
    /// Milliseconds from any origin.
    pub down_ms: f64,
    /// The same as `down_ms` where the release was not seen.
    pub up_ms: f64,
    /// `None` for a physical key.
    pub touch: Option<Touch>,
}

/// A finger on an on-screen keyboard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Touch {
    /// Across, where the keyboard is about a thousand wide.
    pub x: f32,
    /// Down.
    pub y: f32,
    /// The contact's size from 0 to 1, where the panel gives it.
    pub area: Option<f32>,
    /// Its pressure, likewise.
    pub pressure: Option<f32>,
}

impl Key {
    /// Backspace.
    pub const BACKSPACE: Self = Self(KeyCode::KEY_BACKSPACE.0);
    /// Enter.
    pub const ENTER: Self = Self(KeyCode::KEY_ENTER.0);
    /// Tab.
    pub const TAB: Self = Self(KeyCode::KEY_TAB.0);
    /// A soft keyboard's page switch.
    pub const LAYOUT: Self = Self(KeyCode::KEY_KBD_LAYOUT_NEXT.0);
    /// A character's key whose identity is not known.
    pub const UNKNOWN: Self = Self(KeyCode::KEY_UNKNOWN.0);

    /// The key of this name: Linux's in any letter case, with or without `KEY_`.
    pub fn named(name: &str) -> Option<Self> {
        let name = name.to_uppercase();
        let name = match name.strip_prefix("KEY_").unwrap_or(&name) {
            "LAYOUT" => return Some(Self::LAYOUT),
            "SHIFT" => "LEFTSHIFT",
            "RETURN" => "ENTER",
            "." | "PERIOD" => "DOT",
            "," => "COMMA",
            name => name,
        };
        let code: KeyCode = format!("KEY_{name}").parse().ok()?;
        Some(Self(code.0))
    }

    /// Its name in a recording.
    pub fn name(self) -> String {
        match self {
            Self::LAYOUT => "layout".into(),
            _ => format!("{:?}", KeyCode(self.0))
                .trim_start_matches("KEY_")
                .to_lowercase(),
        }
    }

    /// A key with this effect, which says nothing more.
    pub fn standing_for(effect: Effect) -> Self {
        match effect {
            Effect::Typed => Self::UNKNOWN,
            Effect::Erased => Self::BACKSPACE,
            Effect::Other => Self::LAYOUT,
        }
    }

    /// What it does to the text.
    pub fn effect(self) -> Effect {
        match self.0 {
            _ if self == Self::BACKSPACE => Effect::Erased,
            _ if self == Self::UNKNOWN => Effect::Typed,
            // The four rows, the space bar, the keypad, and the extra keys of ISO and JIS keyboards.
            2..=13 | 16..=27 | 30..=41 | 43..=53 | 57 => Effect::Typed,
            55 | 71..=83 | 98 => Effect::Typed,
            86 | 89 | 124 => Effect::Typed,
            _ => Effect::Other,
        }
    }

    /// Whether it ends a line.
    pub fn is_enter(self) -> bool {
        self == Self::ENTER || self.0 == KeyCode::KEY_KPENTER.0
    }
}

impl Keystroke {
    /// A press of a physical key.
    pub fn new(key: Key, down_ms: f64, up_ms: f64) -> Self {
        Self {
            key,
            down_ms,
            up_ms,
            touch: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_and_effects() {
        for (name, effect) in [
            ("q", Effect::Typed),
            ("space", Effect::Typed),
            ("kp5", Effect::Typed),
            ("backspace", Effect::Erased),
            ("leftshift", Effect::Other),
            ("tab", Effect::Other),
            ("layout", Effect::Other),
        ] {
            let key = Key::named(&format!("Key_{name}")).unwrap();
            assert_eq!((key.name().as_str(), key.effect()), (name, effect));
            assert_eq!(Key::standing_for(effect).effect(), effect);
        }
    }
}
