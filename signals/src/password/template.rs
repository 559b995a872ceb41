//! One person's rhythms, one for each keyboard, and the strange entries that may yet be theirs.

use super::Rhythm;
use crate::keys::{Keystroke, is_by_machine};
use crate::motion::Day;
use serde::{Deserialize, Serialize};

/// The one that was used longest ago makes room.
const MAX_KEYBOARDS: usize = 4;
/// Entries before a rhythm is acted on.
const ENOUGH: usize = 5;
/// A new rhythm becomes the owner's once it has come on this many days.
const RECURRENCES: u8 = 3;
/// It goes after this many days without.
const TRIAL_DAYS: Day = 7;

/// Tells keyboards apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Keyboard {
    /// The one on the screen.
    Touch,
    /// A model of keyboard: its vendor and product, or 0 in a recording.
    Keys(u32),
}

/// The right password, as it was typed once.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// What it was typed on.
    pub keyboard: Keyboard,
    /// Only each key's effect counts, not which it was.
    pub strokes: Vec<Keystroke>,
}

impl Entry {
    /// An entry on the screen if it has touches, and otherwise on this model of keyboard.
    pub fn new(model: u32, strokes: Vec<Keystroke>) -> Self {
        let is_touched = strokes.iter().any(|stroke| stroke.touch.is_some());
        let keyboard = if is_touched {
            Keyboard::Touch
        } else {
            Keyboard::Keys(model)
        };
        Self { keyboard, strokes }
    }

    /// Whether a person typed it, and not a scanner or a password manager.
    pub fn is_typed(&self) -> bool {
        !self.strokes.is_empty() && !is_by_machine(&self.strokes)
    }
}

/// What the `password` signal has learnt of one password. It leaks the password: keep it secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(Vec<Habit>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Habit {
    keyboard: Keyboard,
    rhythm: Rhythm,
    trial: Option<Trial>,
}

/// Entries that were strange, and like each other.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Trial {
    rhythm: Rhythm,
    last_day: Day,
    days: u8,
}

impl Template {
    /// How much of what it needs it has learnt on the keyboard last used, in [0, 1].
    pub fn learnt(&self) -> f64 {
        let entries = self.0.last().map_or(0, |habit| habit.rhythm.entries());
        (entries as f64 / ENOUGH as f64).min(1.0)
    }

    /// The log-likelihood ratio that the owner typed an entry. `None` on a keyboard that is new.
    pub fn evidence(&self, entry: &Entry) -> Option<f64> {
        Some(self.habit(entry)?.rhythm.evidence(&entry.strokes))
    }

    /// The evidence, if it may be acted on.
    pub fn weigh(&self, entry: &Entry) -> Option<f64> {
        self.habit(entry)
            .filter(|habit| habit.rhythm.entries() >= ENOUGH)?;
        self.evidence(entry)
    }

    /// Learns an entry that is like the owner's.
    pub fn learn(&mut self, entry: &Entry) {
        self.change(entry, |habit| habit.rhythm.learn(&entry.strokes));
    }

    /// Learns a strange entry that is known to be the owner's. If it is the third of its kind,
    /// their rhythm has changed, and the new one takes the place of the old.
    pub fn adopt(&mut self, entry: &Entry) {
        self.change(entry, |habit| {
            habit.rhythm.learn(&entry.strokes);
            let has_changed = |trial: &mut Trial| trial.rhythm.entries() >= RECURRENCES.into();
            if let Some(trial) = habit.trial.take_if(has_changed) {
                habit.rhythm = trial.rhythm;
            }
        });
    }

    /// Sets a strange entry aside. Returns whether its like has now come on enough days to be the
    /// owner's.
    pub fn put_on_trial(&mut self, entry: &Entry, today: Day) -> bool {
        self.change(entry, |habit| {
            let is_alive = |trial: &Trial| {
                today.abs_diff(trial.last_day) <= TRIAL_DAYS
                    && trial.rhythm.evidence(&entry.strokes) > -2.0
            };
            let mut trial = habit.trial.take().filter(is_alive).unwrap_or_default();
            if trial.days == 0 || today > trial.last_day {
                (trial.last_day, trial.days) = (today, trial.days.saturating_add(1));
            }
            trial.rhythm.learn(&entry.strokes);
            habit.trial.insert(trial).days >= RECURRENCES
        })
    }

    fn habit(&self, entry: &Entry) -> Option<&Habit> {
        self.0.iter().find(|habit| habit.keyboard == entry.keyboard)
    }

    fn change<T>(&mut self, entry: &Entry, change: impl FnOnce(&mut Habit) -> T) -> T {
        let keyboard = entry.keyboard;
        let known = self.0.iter().position(|habit| habit.keyboard == keyboard);
        let blank = || Habit {
            keyboard,
            rhythm: Rhythm::default(),
            trial: None,
        };
        let mut habit = known.map_or_else(blank, |at| self.0.remove(at));
        let result = change(&mut habit);
        self.0
            .drain(..self.0.len().saturating_sub(MAX_KEYBOARDS - 1));
        self.0.push(habit);
        result
    }
}
