//! What is measured of a key, and the cell in which it is summed.

use crate::keys::{Key, Keystroke};

/// Keys that one finger strikes, by Linux code. Every other key is in one more zone.
const ZONE_KEYS: [&[u16]; 14] = [
    &[16, 30, 44],     // q a z
    &[17, 31, 45],     // w s x
    &[18],             // e
    &[32, 46],         // d c
    &[19, 20],         // r t
    &[33, 34, 47, 48], // f g v b
    &[21, 22],         // y u
    &[35, 36],         // h j
    &[49, 50],         // n m
    &[23, 37],         // i k
    &[24, 25, 38],     // o p l
    &[57],             // space
    &[14],             // backspace
    &[42, 54],         // the Shifts
];
const ZONES: usize = ZONE_KEYS.len() + 1;

/// The keys whose holds have a cell each: the letters but j, q, x and z, then comma, dot, space,
/// backspace and Shift. All the others share one.
const COMMON_KEYS: [u16; 27] = [
    17, 18, 19, 20, 21, 22, 23, 24, 25, 30, 31, 32, 33, 34, 35, 37, 38, 46, 47, 48, 49, 50, 51, 52,
    57, 14, LEFT_SHIFT,
];
const LEFT_SHIFT: u16 = 42;
const RIGHT_SHIFT: u16 = 54;
const HOLD_CELLS: usize = COMMON_KEYS.len() + 1;

/// The holds, and then the steps from each zone to each.
pub(super) const CELLS: usize = HOLD_CELLS + ZONES * ZONES;
/// No timing's value is larger.
pub(super) const MAX_VALUE: f32 = 6.0;

const HOLD: Scale = Scale {
    longest_ms: 500.0,
    clip_ms: (30.0, 250.0),
    offset_ms: 30.0,
};
/// A step of over 300 ms shows the mind at work, not the fingers.
const STEP: Scale = Scale {
    longest_ms: 3000.0,
    clip_ms: (40.0, 300.0),
    offset_ms: 50.0,
};

/// Makes durations roughly normal.
struct Scale {
    longest_ms: f64,
    clip_ms: (f64, f64),
    offset_ms: f64,
}

/// One duration, which no longer says which key it was unless that is a common one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timing {
    pub(super) cell: usize,
    pub(super) value: f32,
}

impl Timing {
    /// From a key's press to its release. `None` if that is no part of typing.
    pub fn hold(Key(code): Key, ms: f64) -> Option<Self> {
        let code = if code == RIGHT_SHIFT {
            LEFT_SHIFT
        } else {
            code
        };
        let common = COMMON_KEYS.iter().position(|&common| common == code);
        HOLD.timing(common.unwrap_or(COMMON_KEYS.len()), ms)
    }

    /// From one press to the next. `None` for a pause, and for one key twice, of which the
    /// population's recordings have no example.
    pub fn step(from: Key, to: Key, ms: f64) -> Option<Self> {
        STEP.timing(HOLD_CELLS + ZONES * zone(from) + zone(to), ms)
            .filter(|_| from != to)
    }

    pub(super) fn of(stroke: &Keystroke, last: Option<Keystroke>) -> impl Iterator<Item = Self> {
        let step =
            |last: Keystroke| Self::step(last.key, stroke.key, stroke.down_ms - last.down_ms);
        let hold = Self::hold(stroke.key, stroke.up_ms - stroke.down_ms);
        hold.into_iter().chain(last.and_then(step))
    }
}

impl Scale {
    fn timing(&self, cell: usize, ms: f64) -> Option<Timing> {
        let value = (ms.clamp(self.clip_ms.0, self.clip_ms.1) + self.offset_ms).ln();
        // Multiples of 1/256 add up exactly, so not even rounding shows the order of the keys.
        let value = (value as f32 * 256.0).round() / 256.0;
        (ms > 0.0 && ms < self.longest_ms).then_some(Timing { cell, value })
    }
}

fn zone(Key(code): Key) -> usize {
    let zone = ZONE_KEYS.iter().position(|keys| keys.contains(&code));
    zone.unwrap_or(ZONE_KEYS.len())
}
