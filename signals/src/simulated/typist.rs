//! Simulated typists.

use super::within;
use crate::keys::{Key, Keystroke};
use fastrand::Rng;

const WORDS: &str = "the of and to in is that it for on with as was at by this from have not are \
    border officer checks each passport before traveller may enter country visa valid until next year";

/// Endless typing from 0 ms. `person` fixes the habits; each `take` varies them a little.
pub fn typing(person: u64, take: u64) -> impl Iterator<Item = Keystroke> {
    let habit = move |of: u64, limit| within(&mut Rng::with_seed(person << 32 ^ of), limit);
    let mut day = Rng::with_seed(Rng::with_seed(person).u64(..) ^ take);
    // Neighbours in number are at opposite ends of the usual range.
    let side = if person.is_multiple_of(2) { 1.0 } else { -1.0 };
    let hold = 0.2 * side + habit(0, 0.15) + within(&mut day, 0.03);
    let pace = 0.15 * side + habit(1, 0.15) + within(&mut day, 0.03);

    let (mut text, words) = (day.fork(), Vec::from_iter(WORDS.split(' ').map(keys_of)));
    let keys = std::iter::from_fn(move || text.choice(&words).cloned()).flatten();
    let (mut last, mut next_ms) = (None, 0.0);
    keys.map(move |key| {
        let code = u64::from(key.0);
        let mut noise = |limit| within(&mut day, limit) + within(&mut day, limit);
        if let Some(last) = last.replace(code) {
            let pair = habit(last << 16, 0.15) + habit(code << 24, 0.15);
            next_ms += 190.0 * (pace + pair + noise(0.35)).exp();
        }
        let hold_ms = 95.0 * (hold + habit(code << 8, 0.15) + noise(0.2)).exp();
        Keystroke::new(key, next_ms.round(), (next_ms + hold_ms).round())
    })
}

/// With the space after it.
fn keys_of(word: &str) -> Vec<Key> {
    let names = word.chars().map(String::from).chain(["space".into()]);
    names.filter_map(|name| Key::named(&name)).collect()
}
