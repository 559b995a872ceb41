//! The `password` signal within a watch: what each entry weighs, and what it teaches.

use crate::risk::Tally;
use signals::motion::Day;
use signals::password::{Entry, Template};

/// An entry with less evidence than this is strange.
const STRANGE: f64 = 0.0;
/// One with this much lifts a doubt.
const FAMILIAR: f64 = 2.0;
/// No entry counts for more, so that one is never a vote for a hold.
const MOST_AGAINST: f64 = -4.0;
/// An entry is rare, and independent of the last, so it weighs as much as many windows of motion.
const WEIGHT: f64 = 12.0;

#[derive(Clone, Debug, Default)]
pub struct PasswordWatch {
    pub template: Template,
    pub tally: Tally,
    /// Whether the template has changed since this was last cleared.
    pub has_news: bool,
    pub today: Day,
    /// The evidence of the last entry, for or against.
    pub latest: Option<f64>,
    /// The last entry that was judged, if it was strange and nothing has vouched for it since.
    strange: Option<Entry>,
}

impl PasswordWatch {
    pub fn new(template: Template) -> Self {
        Self {
            template,
            ..Self::default()
        }
    }

    /// Whether the last word on the password is that someone else typed it.
    pub fn is_in_doubt(&self) -> bool {
        self.strange.is_some()
    }

    /// Judges and learns an entry of the right password.
    pub fn entry(&mut self, entry: &Entry) {
        if !entry.is_typed() {
            return;
        }
        self.has_news = true;
        let evidence = self.template.weigh(entry);
        self.latest = evidence;
        // Only the owner's own rhythm lifts a doubt: not another keyboard, nor a muddle.
        let is_doubted = match self.is_in_doubt() {
            true => evidence.is_none_or(|evidence| evidence < FAMILIAR),
            false => evidence.is_some_and(|evidence| evidence < STRANGE),
        };
        if !is_doubted {
            self.template.learn(entry);
            return self.acquit();
        }
        self.tally
            .add_event(WEIGHT * evidence.unwrap_or_default().max(MOST_AGAINST));
        self.strange = Some(entry.clone());
        if self.template.put_on_trial(entry, self.today) {
            self.vouch();
        }
    }

    /// Something else has shown that it was the owner, so the strange entry is learnt.
    pub fn vouch(&mut self) {
        if let Some(entry) = &self.strange {
            self.template.adopt(entry);
            self.has_news = true;
        }
        self.acquit();
    }

    pub fn acquit(&mut self) {
        (self.tally, self.strange) = Default::default();
    }
}
