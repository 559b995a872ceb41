//! What keys and fingers do, whichever device tells of it.

use crate::geometry::{Area, Point};
use protocol::lock::Touch;
use std::time::Duration;

/// Something that a key or a finger did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Input {
    pub source: Source,
    pub phase: Phase,
    /// The kernel's timestamp.
    pub at: Duration,
    /// Meaningless for a key.
    pub contact: Contact,
    /// A key's [model of keyboard](protocol::lock::keyboard_model).
    pub keyboard: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    Down,
    Repeat,
    Up,
}

/// A finger, in fractions of the panel's ranges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Contact {
    pub position: Point,
    pub size: Option<f32>,
    pub pressure: Option<f32>,
}

/// A key or a finger, by which a release is matched with its press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Key(u16),
    Finger { device: usize, slot: usize },
}

impl Contact {
    /// The record of this finger, which fell on `point`.
    pub fn on(self, keyboard: Area, (x, y): Point) -> Touch {
        let thousandths = |fraction: f32| (fraction.clamp(0.0, 1.0) * 1000.0).round() as u16;
        Touch {
            x: thousandths((x - keyboard.x) / keyboard.width),
            y: thousandths((y - keyboard.y) / keyboard.height),
            size: self.size.map(thousandths),
            pressure: self.pressure.map(thousandths),
        }
    }
}
