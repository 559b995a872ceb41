//! What one stretch after a verified password teaches.

use signals::motion::{Features, Observation, Template};
use std::time::Duration;

/// The first windows of movement after a password are the owner's, whatever they look like.
const OPENING_WINDOWS: usize = 20;
/// A device that lay on a desk for the login must be picked up within this time.
const PICK_UP_WITHIN_S: f64 = 60.0;
/// Fewer windows of movement are a knock, not the device being picked up.
const PICKED_UP_WINDOWS: usize = 5;
/// This long at rest or unobserved, the device has been set down.
const SET_DOWN_S: f64 = 8.0;

/// A teaching stretch. The profile is untouched until it is over, so dropping it rolls it back.
#[derive(Debug)]
pub struct Lesson {
    /// What judges meanwhile: the profile's template and the windows taken on trust.
    judge: Template,
    /// The same and the windows that left no doubt. If these judged, a thief's first lucky
    /// windows would vouch for the rest.
    learnt: Template,
    /// Judged windows since the doubt was last nil.
    doubted: Vec<Features>,
    windows: usize,
    since_password_s: f64,
    taught_s: f64,
    since_handled_s: f64,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Teaching,
    /// Time is up or the device was set down.
    Closed,
    /// The device was locked. How that ends decides whether the lesson counts.
    Interrupted,
}

impl Lesson {
    pub fn new(known: Template) -> Self {
        Self {
            judge: known.clone(),
            learnt: known,
            doubted: Vec::new(),
            windows: 0,
            since_password_s: 0.0,
            taught_s: 0.0,
            since_handled_s: 0.0,
            state: State::Teaching,
        }
    }

    pub fn judge(&self) -> &Template {
        &self.judge
    }

    /// Lets time pass, and stops teaching when the stretch is over.
    pub fn pass(&mut self, step_s: f64, teach_for: Duration) {
        self.since_password_s += step_s;
        self.since_handled_s += step_s;
        if self.windows < PICKED_UP_WINDOWS && self.since_password_s < PICK_UP_WITHIN_S {
            return;
        }
        self.taught_s += step_s;
        let set_down = self.since_handled_s >= SET_DOWN_S;
        let time_up = self.judge.is_ready() && self.taught_s >= teach_for.as_secs_f64();
        if self.state == State::Teaching && (set_down || time_up) {
            self.state = State::Closed;
        }
    }

    /// Notes an observation. Returns whether it was learnt on trust, and so is not to be judged.
    pub fn trusts(&mut self, observation: &Observation) -> bool {
        if self.state != State::Teaching || *observation == Observation::Rest {
            return false;
        }
        self.since_handled_s = 0.0;
        let Observation::Moving(window) = observation else {
            return false;
        };
        self.windows += 1;
        let trusted = self.windows <= OPENING_WINDOWS || !self.judge.is_ready();
        if trusted {
            self.judge.learn(window);
            self.learnt.learn(window);
        } else {
            self.doubted.push(window.clone());
        }
        trusted
    }

    /// The doubt is nil: the windows so far were the owner's.
    pub fn vouch(&mut self) {
        if !self.is_interrupted() {
            for window in self.doubted.drain(..) {
                self.learnt.learn(&window);
            }
        }
    }

    pub fn interrupt(&mut self) {
        self.state = State::Interrupted;
    }

    pub fn is_interrupted(&self) -> bool {
        self.state == State::Interrupted
    }

    /// Whether nothing more can change what it teaches.
    pub fn is_settled(&self) -> bool {
        self.state == State::Closed && self.doubted.is_empty()
    }

    /// The template with all that was learnt, less what is still in doubt.
    pub fn into_template(self) -> Template {
        self.learnt
    }
}
