//! The `typing` signal within a watch: what each block of keys weighs, and what it teaches.

#[cfg(test)]
mod tests;

use crate::risk::Tally;
use signals::keys::Keystroke;
use signals::typing::{Collector, Judge, Sums, Template, WINDOW_BLOCKS};
use std::collections::VecDeque;

/// With this, the default challenge comes when the windows' evidence adds up to odds of 10,000 to 1.
const WEIGHT: f64 = 2.4;
/// A window may count for this many times a tally's limit, which is still short of a challenge.
const REACH: f64 = 2.0;
/// After a passed challenge, this many keys are the owner's, whatever they look like.
const OPENING_KEYS: usize = 200;
/// The stretch that a password teaches has this many more.
const TAUGHT_KEYS: usize = 300;
/// After a pause this long, anyone may have come to the keyboard.
const AWAY_MS: f64 = 300_000.0;
/// Later keys adapt the template if their window has this much evidence,
const SURE: f64 = 2.0;
/// and so many at a time, which keeps writes rare.
const ADAPTING_KEYS: usize = 2000;

#[derive(Clone, Debug, Default)]
pub struct TypingWatch {
    /// The watch reads the risk and takes confirmations from it, and clears it.
    pub tally: Tally,
    /// Whether the template has changed since this was last cleared.
    pub has_news: bool,
    template: Template,
    /// It knows the lesson's trusted keys too.
    judge: Judge,
    collector: Collector,
    window: VecDeque<Sums>,
    last_ms: Option<f64>,
    /// `None` while nothing may be learnt.
    lesson: Option<Lesson>,
}

/// A stretch of keys. Nothing lasts until it is over, so that a hold can roll it back.
#[derive(Clone, Debug, Default)]
struct Lesson {
    /// How many more keys are taken on trust, and how many after those the password teaches.
    to_trust: usize,
    to_teach: usize,
    trusted: Sums,
    /// Keys that were judged. They do not judge in turn: a thief's first lucky ones would vouch
    /// for the rest.
    vouched: Sums,
    /// The device was locked. How that ends decides whether the lesson counts.
    is_interrupted: bool,
}

impl TypingWatch {
    pub fn new(template: Template) -> Self {
        Self {
            judge: Judge::new(&template),
            template,
            ..Self::default()
        }
    }

    /// What there is to store: nothing that a hold could still roll back.
    pub fn template(&self) -> Template {
        self.template.clone()
    }

    /// In [0, 1]. At 1 it is acted on.
    pub fn learnt(&self) -> f64 {
        let trusted = self.lesson.as_ref().map_or(0, |l| l.trusted.keys());
        ((self.template.keys() + trusted) as f64 / Template::ENOUGH_KEYS as f64).min(1.0)
    }

    /// Takes a person's next key, in the order of the presses. Time may jump either way.
    pub fn key(&mut self, stroke: &Keystroke) {
        let last_ms = self.last_ms.replace(stroke.down_ms);
        if last_ms.is_some_and(|last_ms| stroke.down_ms - last_ms > AWAY_MS) {
            self.come_back();
        }
        let Some(block) = self.collector.push(stroke) else {
            return;
        };
        if let Some(lesson) = self.open_lesson().filter(|lesson| lesson.to_trust > 0) {
            if lesson.trust(&block) {
                self.rejudge();
            }
        } else if self.learnt() >= 1.0 {
            let evidence = self.weigh(&block);
            let is_clear = self.tally.is_clear();
            let lesson = self.open_lesson();
            if lesson.is_some_and(|lesson| is_clear && lesson.vouch(&block, evidence)) {
                self.end_lesson(Some(Lesson::default()));
            }
        }
    }

    /// A trusted password starts a teaching stretch. `challenged` is whether it answers a doubt.
    ///
    /// After a password in a strange rhythm the watch calls [`Self::distrust`] instead.
    pub fn password_verified(&mut self, challenged: bool) {
        // Whoever caused the challenge may have had the keyboard since the last password.
        self.lesson.take_if(|_| challenged);
        self.end_lesson(None);
        let missing = Template::ENOUGH_KEYS.saturating_sub(self.template.keys());
        self.lesson = Some(Lesson {
            to_trust: missing.max(if challenged { OPENING_KEYS } else { 0 }),
            to_teach: TAUGHT_KEYS,
            ..Lesson::default()
        });
        // The keys before the password do not belong to the stretch.
        (self.collector, self.window, self.last_ms) = Default::default();
    }

    /// The device was locked: teaching stops.
    pub fn challenged(&mut self) {
        if let Some(lesson) = &mut self.lesson {
            lesson.is_interrupted = true;
        }
    }

    /// Rolls back the stretch that led here.
    pub fn held(&mut self) {
        self.lesson = None;
        self.rejudge();
    }

    /// Rolls back what does not last yet, and from now on learns nothing at all until
    /// [`Self::password_verified`]. Judging goes on.
    pub fn distrust(&mut self) {
        self.held();
    }

    /// The risk is cleared without a password: what was in doubt is not learnt, and teaching ends.
    pub fn acquit(&mut self) {
        self.end_lesson(None);
        self.window.clear();
    }

    /// The user leaves.
    pub fn finish(&mut self) {
        // An unanswered challenge may yet end in a hold.
        self.lesson.take_if(|lesson| lesson.is_interrupted);
        self.end_lesson(None);
    }

    /// Adds the evidence of the window that ends with this block to the tally, and returns it.
    fn weigh(&mut self, block: &Sums) -> f64 {
        if self.window.len() == WINDOW_BLOCKS {
            self.window.pop_front();
        }
        self.window.push_back(block.clone());
        let evidence = self.judge.evidence(&self.window.iter().sum());
        self.tally.add(evidence / REACH, WEIGHT * REACH);
        evidence
    }

    /// The password no longer speaks for the typist, except to a template that cannot judge yet.
    fn come_back(&mut self) {
        self.window.clear();
        if self.learnt() >= 1.0 {
            if let Some(lesson) = self.open_lesson() {
                (lesson.to_trust, lesson.to_teach) = (0, 0);
            }
            self.rejudge();
        }
    }

    fn open_lesson(&mut self) -> Option<&mut Lesson> {
        self.lesson.as_mut().filter(|lesson| !lesson.is_interrupted)
    }

    fn end_lesson(&mut self, next: Option<Lesson>) {
        let mut template = self.with_trusted();
        if let Some(lesson) = std::mem::replace(&mut self.lesson, next) {
            template.learn(&lesson.vouched);
        }
        self.has_news |= template != self.template;
        self.template = template;
        self.rejudge();
    }

    fn rejudge(&mut self) {
        self.judge = Judge::new(&self.with_trusted());
    }

    fn with_trusted(&self) -> Template {
        let mut template = self.template();
        match &self.lesson {
            Some(lesson) if template.keys() < Template::ENOUGH_KEYS => {
                template.learn(&lesson.trusted)
            }
            Some(lesson) => template.learn_change(&lesson.trusted),
            None => {}
        }
        template
    }
}

impl Lesson {
    /// Returns whether that was the last block to be taken on trust.
    fn trust(&mut self, block: &Sums) -> bool {
        self.trusted.add(block);
        self.to_trust = self.to_trust.saturating_sub(block.keys());
        self.to_trust == 0
    }

    /// Takes a block that left no doubt. Returns whether the stretch is over.
    fn vouch(&mut self, block: &Sums, evidence: f64) -> bool {
        let is_taught = self.to_teach > 0;
        if is_taught || evidence >= SURE {
            self.vouched.add(block);
        }
        self.to_teach = self.to_teach.saturating_sub(block.keys());
        (is_taught && self.to_teach == 0) || self.vouched.keys() >= ADAPTING_KEYS
    }
}
