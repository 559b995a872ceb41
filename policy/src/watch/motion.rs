//! The motion signal within a watch: what each observation weighs, and what it teaches.

use super::lesson::Lesson;
use crate::risk::Tally;
use signals::Reading;
use signals::motion::{Judge, Observation, Observer, Window};
use std::collections::VecDeque;
use std::time::Duration;

/// A fidget looks very strange for a moment, and a stranger a little strange all the time. So a
/// still window counts this much against the owner at most.
const STILL_LIMIT: f64 = -0.6;
const STILL_WEIGHT: f64 = 1.7;
/// After this many windows at rest, anyone may pick the device up. Then this many count this much.
const UNATTENDED_WINDOWS: u32 = 30;
const PICK_UP: (u32, f64) = (15, 1.5);
/// How much of the stretch before a challenge is put on trial.
const MAX_DOUBTED: usize = 45;

/// This much evidence outweighs a strange password, where a window counts for at most so much.
const SURE: (f64, f64) = (60.0, 3.0);

#[derive(Clone, Debug)]
pub struct MotionWatch {
    pub judge: Judge,
    pub tally: Tally,
    /// The evidence for the owner since a strange password.
    support: f64,
    observer: Observer,
    lesson: Option<Lesson>,
    /// Whether a lesson has ended since this was last cleared.
    pub has_news: bool,
    /// The latest windows since the doubt was last nil, until a lock.
    doubted: VecDeque<Window>,
    is_locked: bool,
    resting: u32,
    since_pick_up: Option<u32>,
}

impl MotionWatch {
    pub fn new(judge: Judge) -> Self {
        Self {
            judge,
            tally: Tally::default(),
            support: 0.0,
            observer: Observer::default(),
            lesson: None,
            has_news: false,
            doubted: VecDeque::new(),
            is_locked: false,
            resting: 0,
            since_pick_up: None,
        }
    }

    pub fn pass(&mut self, step_s: f64, teach_for: Duration) {
        if let Some(lesson) = &mut self.lesson {
            lesson.pass(step_s, teach_for, &self.judge);
        }
        if self.lesson.as_ref().is_some_and(Lesson::is_settled) {
            self.keep_lesson();
        }
    }

    /// Adds a reading's evidence to the tally, and says whether it completes a snatch.
    pub fn reading(&mut self, reading: &Reading) -> bool {
        match self.observer.observe(reading) {
            Some(Observation::Snatch) => return true,
            Some(Observation::Held(window)) => self.window(window),
            Some(Observation::Rest) => self.resting = self.resting.saturating_add(1),
            None => {}
        }
        false
    }

    /// `challenged` is whether the password answers this signal's own doubt.
    pub fn password_verified(&mut self, challenged: bool) {
        // Whoever caused the challenge may have had the device since the last password.
        if self.lesson.take_if(|_| challenged).is_some() {
            self.judge.doubt();
        }
        self.keep_lesson();
        for window in self.doubted.drain(..).filter(|_| challenged) {
            self.judge.put_on_trial(&window);
        }
        // The movement before the password does not belong to the stretch.
        (
            self.observer,
            self.is_locked,
            self.resting,
            self.since_pick_up,
        ) = Default::default();
        self.lesson = Some(Lesson::default());
        self.has_news |= challenged;
    }

    pub fn challenged(&mut self) {
        self.is_locked = true;
        self.lesson.iter_mut().for_each(Lesson::interrupt);
    }

    /// Rolls back the stretch that led here.
    pub fn held(&mut self) {
        (self.lesson, self.is_locked) = (None, true);
        self.doubted.clear();
        self.judge.discard();
    }

    /// The password was typed strangely: nothing is learnt, and judging goes on.
    pub fn distrust(&mut self) {
        self.held();
        (self.observer, self.is_locked, self.support) = Default::default();
    }

    /// Whether the movement since [`Self::distrust`] has shown the owner beyond doubt.
    pub fn is_sure_of_owner(&self) -> bool {
        self.support >= SURE.0 && self.tally.is_clear()
    }

    pub fn acquit(&mut self) {
        self.keep_lesson();
        self.doubted.clear();
        self.is_locked = false;
    }

    pub fn finish(&mut self) {
        // An unanswered challenge may yet end in a hold.
        if self.lesson.as_ref().is_some_and(Lesson::is_interrupted) {
            self.held();
        }
        self.keep_lesson();
    }

    fn window(&mut self, window: Window) {
        if std::mem::take(&mut self.resting) >= UNATTENDED_WINDOWS {
            self.since_pick_up = Some(0);
        }
        if self
            .lesson
            .as_mut()
            .is_some_and(|lesson| lesson.trusts(&window, &mut self.judge))
        {
            return;
        }
        if let Some(evidence) = self.judge.weigh(&window) {
            self.since_pick_up = self
                .since_pick_up
                .map(|count| count + 1)
                .filter(|&count| count <= PICK_UP.0);
            let (evidence, weight) = match window.is_moving() {
                true => (evidence, 1.0),
                false => (evidence.max(STILL_LIMIT), STILL_WEIGHT),
            };
            self.support = (self.support + evidence.min(SURE.1)).max(0.0);
            self.tally.add(
                evidence,
                weight * self.since_pick_up.map_or(1.0, |_| PICK_UP.1),
            );
        }
        if self.tally.is_clear() {
            self.lesson.iter_mut().for_each(Lesson::vouch);
        }
        if !self.is_locked {
            self.doubted.push_back(window);
            let kept = if self.tally.is_clear() {
                0
            } else {
                MAX_DOUBTED
            };
            self.doubted
                .drain(..self.doubted.len().saturating_sub(kept));
        }
    }

    fn keep_lesson(&mut self) {
        if let Some(lesson) = self.lesson.take() {
            lesson.keep(&mut self.judge);
            self.has_news = true;
        }
    }
}
