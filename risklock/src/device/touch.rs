//! Follows fingers through a touch screen's events. A tablet's pointer counts as one.

use crate::input::{Contact, Input, Phase, Source};
use evdev::{AbsoluteAxisCode as Axis, EventSummary, KeyCode, SynchronizationCode};
use std::collections::HashMap;
use std::time::Duration;

const MAX_FINGERS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Slot {
    contact: Contact,
    /// Which touch is in the slot. One can replace another between two reports.
    touch: Option<i32>,
    reported: Option<(i32, Contact)>,
}

/// An axis's range, and its value when the device was opened.
#[derive(Clone, Copy)]
pub struct Range {
    pub minimum: i32,
    pub maximum: i32,
    pub value: i32,
}

pub struct Fingers {
    device: usize,
    ranges: HashMap<u16, Range>,
    multitouch: bool,
    slots: [Slot; MAX_FINGERS],
    current: usize,
}

impl Fingers {
    pub fn new(device: usize, ranges: HashMap<u16, Range>) -> Self {
        let mut fingers = Self {
            device,
            // A panel without slots also reports its first finger as a single-touch one would.
            multitouch: ranges.contains_key(&Axis::ABS_MT_SLOT.0),
            ranges,
            slots: Default::default(),
            current: 0,
        };
        // The kernel sends only changes, so what it already holds would never be heard of.
        let held = |axis: Axis| fingers.ranges.get(&axis.0).map_or(0, |range| range.value);
        let place = |axis| fingers.fraction(axis, held(axis)).unwrap_or_default();
        let (position, slot) = (
            (place(Axis::ABS_X), place(Axis::ABS_Y)),
            held(Axis::ABS_MT_SLOT),
        );
        fingers
            .slots
            .iter_mut()
            .for_each(|slot| slot.contact.position = position);
        fingers.set_axis(Axis::ABS_MT_SLOT, slot);
        fingers
    }

    pub fn feed(&mut self, event: EventSummary, at: Duration) -> Vec<Input> {
        match event {
            EventSummary::AbsoluteAxis(_, axis, value) => self.set_axis(axis, value),
            EventSummary::Key(_, KeyCode::BTN_TOUCH | KeyCode::BTN_LEFT, value)
                if !self.multitouch =>
            {
                let [slot, ..] = &mut self.slots;
                slot.touch = (value != 0).then_some(0);
            }
            EventSummary::Synchronization(_, SynchronizationCode::SYN_REPORT, _) => {
                return self.report(at);
            }
            _ => {}
        }
        Vec::new()
    }

    fn fraction(&self, axis: Axis, value: i32) -> Option<f32> {
        let range = self
            .ranges
            .get(&axis.0)
            .filter(|range| range.maximum > range.minimum)?;
        let (minimum, maximum) = (range.minimum as f32, range.maximum as f32);
        Some((value as f32 - minimum) / (maximum - minimum))
    }

    fn set_axis(&mut self, axis: Axis, value: i32) {
        let fraction = self.fraction(axis, value);
        if axis == Axis::ABS_MT_SLOT {
            self.current = value.try_into().unwrap_or(MAX_FINGERS);
        }
        let Some(Slot { contact, touch, .. }) = self.slots.get_mut(self.current) else {
            return;
        };
        match (self.multitouch, axis) {
            (true, Axis::ABS_MT_TRACKING_ID) => *touch = (value >= 0).then_some(value),
            (true, Axis::ABS_MT_POSITION_X) | (false, Axis::ABS_X) => {
                contact.position.0 = fraction.unwrap_or_default()
            }
            (true, Axis::ABS_MT_POSITION_Y) | (false, Axis::ABS_Y) => {
                contact.position.1 = fraction.unwrap_or_default()
            }
            (true, Axis::ABS_MT_TOUCH_MAJOR) | (false, Axis::ABS_TOOL_WIDTH) => {
                contact.size = fraction
            }
            (true, Axis::ABS_MT_PRESSURE) | (false, Axis::ABS_PRESSURE) => {
                contact.pressure = fraction
            }
            _ => {}
        }
    }

    fn report(&mut self, at: Duration) -> Vec<Input> {
        let mut inputs = Vec::new();
        for (index, slot) in self.slots.iter_mut().enumerate() {
            let source = Source::Finger {
                device: self.device,
                slot: index,
            };
            let input = |phase, contact| Input {
                keyboard: 0,
                source,
                phase,
                at,
                contact,
            };
            if slot.touch != slot.reported.map(|(touch, _)| touch) {
                inputs.extend(slot.reported.map(|(_, contact)| input(Phase::Up, contact)));
                inputs.extend(slot.touch.map(|_| input(Phase::Down, slot.contact)));
            }
            slot.reported = slot.touch.map(|touch| (touch, slot.contact));
        }
        inputs
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use evdev::{EventType, InputEvent};

    fn panel(axes: &[Axis]) -> Fingers {
        let range = Range {
            minimum: 0,
            maximum: 100,
            value: 0,
        };
        Fingers::new(0, axes.iter().map(|axis| (axis.0, range)).collect())
    }

    fn feed(fingers: &mut Fingers, kind: EventType, code: u16, value: i32) -> Vec<Input> {
        fingers.feed(
            InputEvent::new(kind.0, code, value).destructure(),
            Duration::ZERO,
        )
    }

    fn report(fingers: &mut Fingers, axes: &[(Axis, i32)]) -> Vec<(Phase, f32, Option<f32>)> {
        for (axis, value) in axes {
            feed(fingers, EventType::ABSOLUTE, axis.0, *value);
        }
        let inputs = feed(fingers, EventType::SYNCHRONIZATION, 0, 0).into_iter();
        inputs
            .map(|input| {
                (
                    input.phase,
                    input.contact.position.0,
                    input.contact.pressure,
                )
            })
            .collect()
    }

    #[test]
    fn slots_keep_fingers_apart() {
        let (slot, id, x) = (
            Axis::ABS_MT_SLOT,
            Axis::ABS_MT_TRACKING_ID,
            Axis::ABS_MT_POSITION_X,
        );
        let fingers = &mut panel(&[slot, id, x]);
        assert_eq!(
            report(fingers, &[(id, 7), (x, 25), (slot, 1), (id, 8), (x, 50)]),
            [(Phase::Down, 0.25, None), (Phase::Down, 0.5, None)]
        );
        assert_eq!(report(fingers, &[(x, 75), (slot, 99), (id, 3)]), []);
        assert_eq!(
            report(fingers, &[(slot, 0), (id, 9), (x, 0), (slot, 1), (id, -1)]),
            [
                (Phase::Up, 0.25, None),
                (Phase::Down, 0.0, None),
                (Phase::Up, 0.75, None)
            ]
        );
    }

    #[test]
    fn a_single_touch_panel_is_one_finger() {
        let fingers = &mut panel(&[Axis::ABS_X, Axis::ABS_PRESSURE]);
        feed(fingers, EventType::KEY, KeyCode::BTN_TOUCH.0, 1);
        let axes = [(Axis::ABS_X, 25), (Axis::ABS_PRESSURE, 50)];
        assert_eq!(report(fingers, &axes), [(Phase::Down, 0.25, Some(0.5))]);
        feed(fingers, EventType::KEY, KeyCode::BTN_TOUCH.0, 0);
        assert_eq!(report(fingers, &[]), [(Phase::Up, 0.25, Some(0.5))]);
    }
}
