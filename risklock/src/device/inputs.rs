//! Keyboards and touch screens, grabbed so that no other process reads the password.

use super::touch::{Fingers, Range};
use crate::input::{Contact, Input, Phase, Source};
use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, KeyCode, PropType};
use protocol::lock::JOYSTICK;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::PathBuf;
use std::time::UNIX_EPOCH;

#[derive(Default)]
pub struct Inputs {
    open: Vec<Open>,
    opened: usize,
}

struct Open {
    path: PathBuf,
    device: Device,
    fingers: Option<Fingers>,
    /// The presses that have had no release.
    down: Vec<Input>,
}

impl Inputs {
    /// Takes any keyboard or touch screen that is new. The power button is left to logind.
    pub fn scan(&mut self) {
        self.take(|device| {
            !is_joystick(device) && (is_keyboard(device) || is_touch_screen(device))
        });
    }

    /// Takes the joystick away from the terminal, where its press would be Enter.
    pub fn scan_for_joystick(&mut self) {
        self.take(is_joystick);
    }

    pub fn files(&self) -> impl Iterator<Item = BorrowedFd<'_>> {
        self.open.iter().map(|open| open.device.as_fd())
    }

    /// All that has happened, without waiting.
    pub fn read(&mut self) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.open.retain_mut(|open| match open.read(&mut inputs) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => {
                // It was unplugged, and must not leave Shift held for ever.
                let release = |press| Input {
                    phase: Phase::Up,
                    contact: Contact::default(),
                    ..press
                };
                inputs.extend(open.down.drain(..).map(release));
                false
            }
            _ => true,
        });
        inputs
    }

    fn take(&mut self, wanted: fn(&Device) -> bool) {
        for path in super::nodes("/dev/input", "event") {
            if self.open.iter().all(|open| open.path != path)
                && let Ok(device) = Device::open(&path)
                && wanted(&device)
            {
                self.opened += 1;
                match Open::new(path, device, self.opened) {
                    Ok(open) => self.open.push(open),
                    Err(error) => eprintln!("risklock: cannot use an input device: {error}"),
                }
            }
        }
    }
}

impl Open {
    fn new(path: PathBuf, mut device: Device, number: usize) -> io::Result<Self> {
        device.set_nonblocking(true)?;
        if let Err(error) = device.grab() {
            eprintln!("risklock: cannot grab {}: {error}", path.display());
        }
        let mut fingers = None;
        if is_touch_screen(&device) {
            let ranges = device.get_absinfo()?.map(|(axis, info)| {
                let (minimum, maximum, value) = (info.minimum(), info.maximum(), info.value());
                (
                    axis.0,
                    Range {
                        minimum,
                        maximum,
                        value,
                    },
                )
            });
            fingers = Some(Fingers::new(number, ranges.collect()));
        }
        Ok(Self {
            path,
            device,
            fingers,
            down: Vec::new(),
        })
    }

    fn read(&mut self, inputs: &mut Vec<Input>) -> io::Result<()> {
        let (mut new, id) = (Vec::new(), self.device.input_id());
        let keyboard = protocol::lock::keyboard_model(id.vendor(), id.product());
        for event in self.device.fetch_events()? {
            let at = event
                .timestamp()
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default();
            match (event.destructure(), &mut self.fingers) {
                (EventSummary::Key(_, key, value), _) if key.0 < KeyCode::BTN_0.0 => {
                    let phase = match value {
                        0 => Phase::Up,
                        1 => Phase::Down,
                        _ => Phase::Repeat,
                    };
                    new.push(Input {
                        source: Source::Key(key.0),
                        phase,
                        at,
                        contact: Contact::default(),
                        keyboard,
                    });
                }
                (event, Some(fingers)) => new.extend(fingers.feed(event, at)),
                (_, None) => {}
            }
        }
        for input in &new {
            self.down.retain(|press| press.source != input.source);
            self.down
                .extend((input.phase != Phase::Up).then_some(input));
        }
        inputs.append(&mut new);
        // If another process had the grab, these events show that it has let go.
        let _ = self.device.grab();
        Ok(())
    }
}

fn is_joystick(device: &Device) -> bool {
    device.name() == Some(JOYSTICK)
}

fn has_key(device: &Device, key: KeyCode) -> bool {
    device
        .supported_keys()
        .is_some_and(|keys| keys.contains(key))
}

fn is_keyboard(device: &Device) -> bool {
    has_key(device, KeyCode::KEY_ENTER) || has_key(device, KeyCode::KEY_KPENTER)
}

fn is_touch_screen(device: &Device) -> bool {
    let has_axis = |axis| {
        device
            .supported_absolute_axes()
            .is_some_and(|axes| axes.contains(axis))
    };
    let presses = has_key(device, KeyCode::BTN_TOUCH) || has_key(device, KeyCode::BTN_LEFT);
    // A touchpad's positions are not places on the screen.
    let is_touchpad = has_key(device, KeyCode::BTN_TOOL_FINGER)
        && !device.properties().contains(PropType::DIRECT);
    (has_axis(Axis::ABS_MT_SLOT) || has_axis(Axis::ABS_X) && presses) && !is_touchpad
}
