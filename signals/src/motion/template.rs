//! What is stored of how one person moves. It does not depend on the population model.

use super::Window;
use serde::{Deserialize, Serialize};

/// The most lasting windows of moving and of keeping still, and the most on trial of each.
pub(super) const MAX_MOVING: usize = 600;
pub(super) const MAX_STILL: usize = 300;
pub(super) const MAX_ON_TRIAL: usize = 90;

/// A day on the device's own clock.
pub type Day = u32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Entry {
    pub window: Window,
    /// When it was learnt or, while on trial, last matched.
    pub day: Day,
    pub tier: Tier,
    /// The same for the windows of one unbroken stretch.
    pub stretch: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Tier {
    Lasting,
    /// From before a passed challenge, so perhaps a colleague's. It has recurred on this many days.
    OnTrial(u8),
    /// From a stretch that may yet end in a hold. It is never stored.
    Fresh,
}

/// One person's windows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Template(pub(super) Vec<Entry>);

impl Template {
    /// Moves it to another device's calendar, on which its latest day is `today`.
    pub fn redate(&mut self, today: Day) {
        let latest = self.0.iter().map(|entry| entry.day).max().unwrap_or(today);
        for entry in &mut self.0 {
            entry.day = today.saturating_sub(latest - entry.day);
        }
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        // Writing numbers to memory cannot fail.
        postcard::to_vec(&self.0).unwrap_or_default()
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Option<Self> {
        if bytes.is_empty() {
            return Some(Self::default());
        }
        let entries: Vec<Entry> = postcard::from_bytes_exact(bytes).ok()?;
        let is_sound = |entry: &Entry| entry.window.is_whole() && entry.tier != Tier::Fresh;
        (entries.len() <= MAX_MOVING + MAX_STILL + 2 * MAX_ON_TRIAL && entries.iter().all(is_sound))
            .then_some(Self(entries))
    }
}
