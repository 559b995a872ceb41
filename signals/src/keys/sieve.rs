//! Tells a person's keys from a machine's. Document readers and security keys type too.

use super::{Effect, Keystroke};
use std::collections::VecDeque;

/// This many characters in a row show a machine.
const RUN: usize = 8;
/// Nobody keeps up 270 words a minute.
const FASTEST_MS: f64 = 45.0;
/// Nor holds every key so briefly.
const BRIEFEST_MS: f64 = 12.0;
/// Nor keeps both pace and hold as even as this.
const EVENEST_MS: f64 = 4.0;
/// After a pause this long, a machine has finished.
const PAUSE_MS: f64 = 400.0;

/// Holds each key back until those after it have shown who typed it.
#[derive(Clone, Debug, Default)]
pub struct Sieve {
    waiting: VecDeque<Keystroke>,
    /// While a machine types, when it last did.
    machine_ms: Option<f64>,
}

impl Sieve {
    /// Takes the next key, and gives the earlier ones that were a person's.
    pub fn push(&mut self, stroke: Keystroke) -> impl Iterator<Item = Keystroke> {
        let follows = |last_ms: &f64| (0.0..PAUSE_MS).contains(&(stroke.down_ms - last_ms));
        self.machine_ms = self.machine_ms.filter(follows).map(|_| stroke.down_ms);
        let is_unbroken = self
            .waiting
            .back()
            .is_some_and(|last| follows(&last.down_ms));
        let mut settled = if is_unbroken { 0 } else { self.waiting.len() };
        if self.machine_ms.is_none() {
            self.waiting.push_back(stroke);
        }
        let run = self
            .waiting
            .make_contiguous()
            .get(settled..)
            .unwrap_or_default();
        if is_by_machine(run) {
            self.waiting.truncate(settled);
            self.machine_ms = Some(stroke.down_ms);
        }
        // With a Shift for each character, a run is twice as many keys.
        while self.waiting.len() - settled > 2 * RUN
            || characters(self.waiting.range(settled..)).count() >= RUN
        {
            settled += 1;
        }
        self.waiting.drain(..settled)
    }

    /// Gives the keys that are still held back.
    pub fn finish(&mut self) -> impl Iterator<Item = Keystroke> {
        self.waiting.drain(..)
    }
}

/// Whether no person could have typed these keys.
pub fn is_by_machine(strokes: &[Keystroke]) -> bool {
    let typed = || characters(strokes.iter());
    let range = |values: &mut dyn Iterator<Item = f64>| {
        values.fold((f64::MAX, f64::MIN), |(least, most), value| {
            (least.min(value), most.max(value))
        })
    };
    let holds = range(&mut typed().map(|stroke| stroke.up_ms - stroke.down_ms));
    let steps = range(
        &mut typed()
            .zip(typed().skip(1))
            .map(|(a, b)| b.down_ms - a.down_ms),
    );
    let is_even = holds.1 - holds.0 < EVENEST_MS && steps.1 - steps.0 < EVENEST_MS;
    typed().count() >= RUN && (steps.1 < FASTEST_MS || holds.1 < BRIEFEST_MS || is_even)
}

fn characters<'a>(
    strokes: impl Iterator<Item = &'a Keystroke>,
) -> impl Iterator<Item = &'a Keystroke> {
    strokes.filter(|stroke| stroke.key.effect() == Effect::Typed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::keys::Key;
    use crate::simulated::typing;

    #[test]
    fn a_readers_burst_is_dropped_whole_and_the_person_around_it_is_kept() {
        for (step_ms, hold_ms) in [(4.0, 2.0), (16.0, 8.0), (100.0, 50.0), (200.0, 1.0)] {
            let person: Vec<_> = typing(1, 0).take(60).collect();
            let start_ms = person[29].down_ms + 1000.0;
            let burst = (0..88).map(|at| start_ms + step_ms * f64::from(at));
            let burst =
                burst.map(|down_ms| Keystroke::new(Key::UNKNOWN, down_ms, down_ms + hold_ms));
            let later = |stroke: &Keystroke| {
                Keystroke::new(stroke.key, stroke.down_ms + 6e4, stroke.up_ms + 6e4)
            };
            let (before, after) = (person[..30].iter().copied(), person[30..].iter().map(later));

            let (mut sieve, mut kept) = (Sieve::default(), Vec::new());
            for stroke in before.clone().chain(burst).chain(after.clone()) {
                kept.extend(sieve.push(stroke));
            }
            kept.extend(sieve.finish());
            assert_eq!(kept, before.chain(after).collect::<Vec<_>>());
        }
    }
}
