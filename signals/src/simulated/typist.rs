//! Simulated typists.

use crate::keys::{Key, Keystroke};
use fastrand::Rng;

/// Endless typing from 0 ms. `person` fixes the habits; each `take` varies them a little.
pub fn typing(person: u64, take: u64) -> impl Iterator<Item = Keystroke> {
    let (mut rng, mut down_ms) = (Rng::with_seed(person ^ take << 8), 0.0);
    std::iter::repeat_with(move || {
        let hold_ms = 60.0 * person as f64 * (0.9 + 0.2 * rng.f64());
        let stroke = Keystroke::new(Key(rng.u16(16..26)), down_ms, down_ms + hold_ms);
        down_ms += 120.0 + 150.0 * rng.f64();
        stroke
    })
}
