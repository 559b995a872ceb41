//! Simulated entries of a password.

use crate::keys::Keystroke;

/// One entry of 11 strokes. `person` fixes the rhythm; each `take` varies it a little.
pub fn password(person: u64, take: u64) -> Vec<Keystroke> {
    super::typing(person, take).take(11).collect()
}
