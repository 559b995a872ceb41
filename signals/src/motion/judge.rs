//! One person's template, ready to judge and to learn.

use super::shelf::Shelf;
use super::template::{Day, Entry, MAX_MOVING, MAX_ON_TRIAL, MAX_STILL, Template, Tier};
use super::{Population, Window};
use std::sync::Arc;

/// Windows of a kind before any is scored, before a score may be acted on, and before learning is done.
const ENOUGH_TO_SCORE: usize = 8;
const ENOUGH_TO_ACT: usize = 50;
const MATURE: usize = 100;

/// A window on trial goes after this many days unmatched, and lasts once it has recurred on this many.
const TRIAL_DAYS: Day = 3;
const RECURRENCES: u8 = 2;
/// A window with this much evidence is a recurrence of this many of its neighbours.
const MATCH: (f64, usize) = (2.0, 5);
/// A full template drops a window this old first, so that no mistake stays for ever.
const STALE_DAYS: Day = 60;

/// Judges windows against a person's, and learns theirs.
#[derive(Clone, Debug)]
pub struct Judge {
    population: Arc<Population>,
    moving: Shelf,
    still: Shelf,
    today: Day,
    stretch: u16,
}

impl Judge {
    /// Until [`Self::set_day`], it is the template's latest day.
    pub fn new(Template(entries): Template, population: Arc<Population>) -> Self {
        let today = entries
            .iter()
            .map(|entry| entry.day)
            .max()
            .unwrap_or_default();
        let stretch = entries
            .iter()
            .map(|entry| entry.stretch)
            .max()
            .unwrap_or_default();
        let mut judge = Self {
            population,
            moving: Shelf::default(),
            still: Shelf::default(),
            today,
            stretch,
        };
        entries.into_iter().for_each(|entry| judge.shelve(entry));
        judge
    }

    /// What there is to store.
    pub fn template(&self) -> Template {
        let entries = self.moving.entries.iter().chain(&self.still.entries);
        Template(
            entries
                .filter(|entry| entry.tier != Tier::Fresh)
                .cloned()
                .collect(),
        )
    }

    /// How much of the movement that it needs it has learnt, in [0, 1].
    pub fn learnt(&self) -> f64 {
        (self.moving.entries.len() as f64 / MATURE as f64).min(1.0)
    }

    /// Whether it has learnt enough movement for its evidence to be acted on.
    pub fn is_ready(&self) -> bool {
        self.moving.entries.len() >= ENOUGH_TO_ACT
    }

    /// Whether it still lacks windows of this one's kind.
    pub fn wants(&self, window: &Window) -> bool {
        self.shelf(window).entries.len() < MATURE
    }

    /// The log-likelihood ratio that a window is the owner's.
    pub fn evidence(&self, window: &Window) -> f64 {
        self.assess(window).unwrap_or_default().0
    }

    /// The evidence, if it may be acted on. A match counts as a recurrence of what is on trial.
    pub fn weigh(&mut self, window: &Window) -> Option<f64> {
        let (evidence, nearest) = self
            .assess(window)
            .filter(|_| self.shelf(window).entries.len() >= ENOUGH_TO_ACT)?;
        let today = self.today;
        for at in nearest
            .into_iter()
            .take(MATCH.1)
            .filter(|_| evidence >= MATCH.0)
        {
            if let Some(entry) = self
                .shelf_mut(window)
                .entries
                .get_mut(at)
                .filter(|entry| entry.day < today)
                && let Tier::OnTrial(days) = entry.tier
            {
                entry.day = today;
                entry.tier = if days >= RECURRENCES - 1 {
                    Tier::Lasting
                } else {
                    Tier::OnTrial(days + 1)
                };
            }
        }
        Some(evidence)
    }

    /// Learns a window for good.
    pub fn enroll(&mut self, window: &Window) {
        self.add(window, Tier::Lasting);
        self.trim();
    }

    /// Learns a window until [`Self::keep`] or [`Self::discard`].
    pub fn trust(&mut self, window: &Window) {
        if self.shelf(window).count(|tier| tier == Tier::Fresh) < MAX_STILL {
            self.add(window, Tier::Fresh);
        }
    }

    /// What was trusted lasts.
    pub fn keep(&mut self) {
        let entries = self
            .moving
            .entries
            .iter_mut()
            .chain(&mut self.still.entries);
        entries
            .filter(|entry| entry.tier == Tier::Fresh)
            .for_each(|entry| entry.tier = Tier::Lasting);
        self.trim();
    }

    /// What was trusted goes on trial.
    pub fn doubt(&mut self) {
        let entries = self.moving.entries.iter().chain(&self.still.entries);
        let trusted: Vec<_> = entries
            .filter(|entry| entry.tier == Tier::Fresh)
            .map(|entry| entry.window.clone())
            .collect();
        self.discard();
        trusted.iter().for_each(|window| self.put_on_trial(window));
    }

    /// What was trusted is forgotten.
    pub fn discard(&mut self) {
        self.drop_where(|entry| entry.tier == Tier::Fresh);
    }

    /// Learns a window that lasts only if it recurs on later days.
    pub fn put_on_trial(&mut self, window: &Window) {
        self.add(window, Tier::OnTrial(0));
        let shelf = self.shelf_mut(window);
        let is_on_trial = |tier| matches!(tier, Tier::OnTrial(_));
        if shelf.count(is_on_trial) > MAX_ON_TRIAL {
            shelf.remove(shelf.oldest(is_on_trial));
        }
        self.trim();
    }

    /// Moves on to a day, and drops what has failed its trial.
    pub fn set_day(&mut self, today: Day) {
        self.today = today;
        self.drop_where(|entry| {
            matches!(entry.tier, Tier::OnTrial(_)) && today.abs_diff(entry.day) > TRIAL_DAYS
        });
    }

    fn assess(&self, window: &Window) -> Option<(f64, Vec<usize>)> {
        let shelf =
            Some(self.shelf(window)).filter(|shelf| shelf.entries.len() >= ENOUGH_TO_SCORE)?;
        let (evidence, nearest) = shelf.assess(window, self.population.model(window.is_moving())?);
        evidence.is_finite().then_some((evidence.into(), nearest))
    }

    fn add(&mut self, window: &Window, tier: Tier) {
        self.stretch = self.stretch.wrapping_add(window.opens_stretch.into());
        self.shelve(Entry {
            stretch: self.stretch,
            window: window.clone(),
            day: self.today,
            tier,
        });
    }

    fn shelve(&mut self, entry: Entry) {
        let model = self.population.model(entry.window.is_moving());
        let embedding = model
            .map(|model| model.embed(&entry.window))
            .unwrap_or_default();
        self.shelf_mut(&entry.window).push(entry, embedding);
    }

    fn trim(&mut self) {
        let is_lasting = |tier| tier == Tier::Lasting;
        for (shelf, room) in [(&mut self.moving, MAX_MOVING), (&mut self.still, MAX_STILL)] {
            for _ in room..shelf.count(is_lasting) {
                let is_stale = |&at: &usize| {
                    shelf
                        .entries
                        .get(at)
                        .is_some_and(|entry| self.today.abs_diff(entry.day) > STALE_DAYS)
                };
                let spare = shelf
                    .oldest(is_lasting)
                    .filter(is_stale)
                    .or_else(|| shelf.most_redundant());
                shelf.remove(spare);
            }
        }
    }

    fn drop_where(&mut self, is_dropped: impl Fn(&Entry) -> bool) {
        for shelf in [&mut self.moving, &mut self.still] {
            while let Some(at) = shelf.entries.iter().rposition(&is_dropped) {
                shelf.remove(Some(at));
            }
        }
    }

    fn shelf(&self, window: &Window) -> &Shelf {
        if window.is_moving() {
            &self.moving
        } else {
            &self.still
        }
    }

    fn shelf_mut(&mut self, window: &Window) -> &mut Shelf {
        if window.is_moving() {
            &mut self.moving
        } else {
            &mut self.still
        }
    }
}
