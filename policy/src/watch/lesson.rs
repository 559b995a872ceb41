//! What one stretch after a verified password teaches.

use signals::motion::{Judge, Window};
use std::time::Duration;

/// The first windows of each kind after a password are the owner's, whatever they look like.
const OPENING_WINDOWS: usize = 20;
/// A device that lay on a desk for the login must be picked up within this time.
const PICK_UP_WITHIN_S: f64 = 60.0;
/// Fewer windows are a knock, not the device being picked up.
const PICKED_UP_WINDOWS: usize = 5;
/// This long at rest or unobserved, the device has been set down.
const SET_DOWN_S: f64 = 8.0;
/// Ten minutes' worth, which bounds a stretch that waits for a blank profile's owner to walk.
const MAX_JUDGED: usize = 600;

/// A teaching stretch. Nothing lasts until it is over, so that a hold can roll it back.
#[derive(Clone, Debug, Default)]
pub struct Lesson {
    /// Windows that were judged. They do not judge in turn: a thief's first lucky ones would
    /// vouch for the rest.
    judged: Vec<Window>,
    /// How many of those left no doubt.
    vouched: usize,
    moving: usize,
    still: usize,
    since_password_s: f64,
    taught_s: f64,
    since_handled_s: f64,
    state: State,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Teaching,
    /// Time is up or the device was set down.
    Closed,
    /// The device was locked. How that ends decides whether the lesson counts.
    Interrupted,
}

impl Lesson {
    /// Lets time pass, and stops teaching when the stretch is over.
    pub fn pass(&mut self, step_s: f64, teach_for: Duration, judge: &Judge) {
        self.since_password_s += step_s;
        self.since_handled_s += step_s;
        if self.moving + self.still < PICKED_UP_WINDOWS && self.since_password_s < PICK_UP_WITHIN_S
        {
            return;
        }
        self.taught_s += step_s;
        let set_down = self.since_handled_s >= SET_DOWN_S;
        let time_up = judge.learnt() >= 1.0 && self.taught_s >= teach_for.as_secs_f64();
        if self.state == State::Teaching && (set_down || time_up) {
            self.state = State::Closed;
        }
    }

    /// Notes a window. Returns whether it was learnt on trust, and so is not to be judged.
    pub fn trusts(&mut self, window: &Window, judge: &mut Judge) -> bool {
        if self.state != State::Teaching {
            return false;
        }
        self.since_handled_s = 0.0;
        let count = if window.is_moving() {
            &mut self.moving
        } else {
            &mut self.still
        };
        *count += 1;
        let trusted = *count <= OPENING_WINDOWS || judge.wants(window);
        if trusted {
            judge.trust(window);
        } else if self.judged.len() < MAX_JUDGED {
            self.judged.push(window.clone());
        }
        trusted
    }

    /// The doubt is nil: the windows so far were the owner's.
    pub fn vouch(&mut self) {
        if !self.is_interrupted() {
            self.vouched = self.judged.len();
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
        self.state == State::Closed && self.vouched == self.judged.len()
    }

    /// Makes what was learnt last, less what is still in doubt.
    pub fn keep(self, judge: &mut Judge) {
        judge.keep();
        self.judged
            .iter()
            .take(self.vouched)
            .for_each(|window| judge.enroll(window));
    }
}
