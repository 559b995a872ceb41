//! Simulated entries of a password.

use super::within;
use crate::keys::{Key, Keystroke};
use fastrand::Rng;

/// Ten characters and Enter.
const KEYS: [u16; 11] = [19, 23, 31, 37, 5, 30, 22, 20, 35, 9, Key::ENTER.0];

/// One entry of 11 strokes. `person` fixes the rhythm; each `take` varies it a little.
pub fn password(person: u64, take: u64) -> Vec<Keystroke> {
    let mut habit = Rng::with_seed(person);
    let mut today = Rng::with_seed(habit.u64(..) ^ take);
    let firmness = within(&mut habit, 0.35) + within(&mut today, 0.05);
    let leisure = within(&mut habit, 0.4) + within(&mut today, 0.08);
    let mut now_ms = 0.0;
    let stroke = |code| {
        let mut vary =
            |habitual, by_chance| within(&mut habit, habitual) + within(&mut today, by_chance);
        let hold_ms = 90.0 * (firmness + vary(0.35, 0.12)).exp();
        let stroke = Keystroke::new(Key(code), now_ms, now_ms + hold_ms);
        now_ms += hold_ms + 150.0 * (leisure + vary(0.9, 0.2)).exp();
        stroke
    };
    KEYS.map(stroke).into()
}
