//! One device's frames, numbered by its own clock.

use super::frame::{Frame, Framer};
use crate::{MOTION_RATE_HZ, Motion};
use std::collections::VecDeque;

/// Frames from number 0, of which the oldest may be forgotten.
#[derive(Clone, Debug, Default)]
pub struct Track {
    framer: Framer,
    /// The time of frame 0.
    pub start_s: Option<f64>,
    forgotten: i64,
    frames: VecDeque<Option<Frame>>,
}

impl Track {
    /// Says whether a gap came first. It is kept as missing frames, so bound [`Self::lead_s`].
    pub fn push(&mut self, t_s: f64, motion: &Motion) -> bool {
        let missing = (self.lead_s(t_s) * MOTION_RATE_HZ).round();
        // What repeats a time that has its frame would shift all that follows.
        if missing < -1.0 {
            return false;
        }
        self.start_s.get_or_insert(t_s);
        let (frames, follows_gap) = self.framer.push(t_s, motion);
        if follows_gap {
            let length = self.frames.len().saturating_add_signed(missing as isize);
            self.frames.resize(length, None);
        }
        self.frames.extend(frames.into_iter().map(Some));
        follows_gap
    }

    /// How long after the next frame a time is.
    pub fn lead_s(&self, t_s: f64) -> f64 {
        t_s - self.start_s.unwrap_or(t_s) - self.end() as f64 / MOTION_RATE_HZ
    }

    /// The number of the next frame.
    pub fn end(&self) -> i64 {
        self.forgotten + self.frames.len() as i64
    }

    pub fn at(&self, number: i64) -> Option<Frame> {
        let place = usize::try_from(number - self.forgotten).ok()?;
        *self.frames.get(place)?
    }

    pub fn keep_last(&mut self, count: usize) {
        let excess = self.frames.len().saturating_sub(count);
        self.frames.drain(..excess);
        self.forgotten += excess as i64;
    }
}
