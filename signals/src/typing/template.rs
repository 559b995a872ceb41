//! What is stored of one person's typing.

use super::judge::Judge;
use super::sums::Sums;
use serde::{Deserialize, Serialize};

/// People type differently on each keyboard, and with a hurt hand.
const MAX_MANNERS: usize = 3;
/// Learning this many keys leaves 1/e of all that was learnt before.
const MEMORY_KEYS: f32 = 10_000.0;
/// A manner that has faded below this is forgotten.
const FEWEST_KEYS: usize = 25;

/// What the `typing` signal has learnt of one person: sums for each of their manners of typing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<Sums>")]
pub struct Template(pub(super) Vec<Sums>);

impl Template {
    /// A device acts on a template of this many keys.
    pub const ENOUGH_KEYS: usize = 500;

    /// How many keys it stands for, less what it has forgotten.
    pub fn keys(&self) -> usize {
        self.0.iter().map(Sums::keys).sum()
    }

    /// Adds a stretch to the manner that is most like it.
    pub fn learn(&mut self, stretch: &Sums) {
        let nearest = Judge::new(self).nearest(stretch);
        self.add(stretch, nearest.map(|(manner, _)| manner));
    }

    /// The same, but a stretch that is like none becomes a manner of its own.
    pub fn learn_change(&mut self, stretch: &Sums) {
        let nearest = Judge::new(self).nearest(stretch);
        let alike = nearest.filter(|(_, log_ratio)| *log_ratio > 0.0);
        self.add(stretch, alike.map(|(manner, _)| manner));
    }

    fn add(&mut self, stretch: &Sums, manner: Option<usize>) {
        if stretch.keys() == 0 || !stretch.is_sound() {
            return;
        }
        if self.keys() >= Self::ENOUGH_KEYS {
            let kept = (-(stretch.keys() as f32) / MEMORY_KEYS).exp();
            self.0.iter_mut().for_each(|manner| manner.fade(kept));
        }
        match manner.and_then(|manner| self.0.get_mut(manner)) {
            Some(manner) => manner.add(stretch),
            None => {
                self.0.truncate(MAX_MANNERS - 1);
                self.0.push(stretch.clone());
            }
        }
        self.0.retain(|m| m.keys() >= FEWEST_KEYS && m.is_sound());
        self.0.sort_by_key(|m| std::cmp::Reverse(m.keys()));
    }
}

impl TryFrom<Vec<Sums>> for Template {
    type Error = &'static str;

    fn try_from(manners: Vec<Sums>) -> Result<Self, Self::Error> {
        let is_sound = manners.len() <= MAX_MANNERS && manners.iter().all(Sums::is_sound);
        is_sound.then_some(Self(manners)).ok_or("impossible sums")
    }
}
