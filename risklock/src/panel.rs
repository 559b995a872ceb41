//! The graphical screen's behaviour: keys and touches in, intents and a scene out.

use crate::dialog::{Action, Dialog};
use crate::geometry::Surface;
use crate::input::{Input, Phase, Source};
use crate::keyboard::{Key, Keysym, OnScreen, Xkb};
use crate::layout::{Control, Layout};
use crate::view::{self, View};
use protocol::lock::{Effect, Intent};
use std::time::Duration;
use xkbcommon_dl::keysyms;

/// Holding the on-screen Erase key this long clears the entry.
const LONG_PRESS: Duration = Duration::from_millis(700);
const NUM_LOCK: u16 = 69;

/// All that one display shows.
#[derive(Clone, Debug, PartialEq)]
pub struct Scene {
    pub view: View,
    pub layout: Layout,
    pub caps_lock: bool,
}

/// A key or finger that is down, and what it is holding.
struct Held {
    source: Source,
    control: Option<Control>,
    since: Duration,
}

pub struct Panel {
    pub dialog: Dialog,
    xkb: Xkb,
    keyboard: OnScreen,
    held: Vec<Held>,
    blank: bool,
}

impl Panel {
    pub fn new(dialog: Dialog, mut xkb: Xkb) -> Self {
        // The keypad should give digits.
        xkb.set_key(NUM_LOCK, true);
        xkb.set_key(NUM_LOCK, false);
        let keyboard = OnScreen::new(&mut xkb);
        Self {
            dialog,
            xkb,
            keyboard,
            held: Vec::new(),
            blank: false,
        }
    }

    pub fn scene(&self, surface: Surface, now: Duration) -> Scene {
        let mut view = View::of(&self.dialog, now);
        let mut layout = Layout::new(&view, self.keyboard.rows(), surface.area());
        for tile in &mut layout.tiles {
            // Echoing a physical key would show the password to onlookers.
            let touches = |held: &Held| held.is_finger() && held.control == Some(tile.control);
            tile.lit |= self.held.iter().any(touches);
        }
        if let Some(field) = view.field.as_mut().filter(|_| self.xkb.is_composing()) {
            field.text.push('◌');
        }
        let caps_lock = self.xkb.caps_lock() || self.keyboard.caps_lock();
        Scene {
            view,
            layout,
            caps_lock,
        }
    }

    pub fn is_blank(&self) -> bool {
        self.blank
    }

    /// When [`Self::tick`] next has work, or the scene changes by itself.
    pub fn deadline(&self, now: Duration) -> Option<Duration> {
        let countdown = view::next_change(&self.dialog, now);
        let times = [self.dialog.idle_at(), countdown, self.clears_at()];
        times.into_iter().flatten().min().filter(|_| !self.blank)
    }

    pub fn tick(&mut self, now: Duration) -> Option<Intent> {
        if self.clears_at().is_some_and(|clears_at| clears_at <= now) {
            self.dialog.wipe();
        }
        self.blank = self.dialog.is_idle(now);
        if !self.blank {
            return None;
        }
        self.start_afresh();
        self.dialog.abandon()
    }

    /// Touches fall on `surface`.
    pub fn input(&mut self, input: Input, surface: Surface, now: Duration) -> Option<Intent> {
        self.dialog.note_activity(now);
        let index = self
            .held
            .iter()
            .position(|held| held.source == input.source);
        match (input.phase, index) {
            (Phase::Down, None) => self.press(input, surface, now),
            (Phase::Up, Some(index)) => {
                let held = self.held.swap_remove(index);
                self.release(&held, input, surface, now)
            }
            (Phase::Repeat, Some(index)) => {
                if let Some(Control::Key(key)) = self.held.get(index)?.control {
                    self.strike(key);
                }
                None
            }
            _ => None,
        }
    }

    fn press(&mut self, input: Input, surface: Surface, now: Duration) -> Option<Intent> {
        let Input {
            source, contact, ..
        } = input;
        let waking = std::mem::take(&mut self.blank);
        let (mut control, mut touch, mut symbol) = (None, None, None);
        match source {
            Source::Key(code) => {
                symbol = (!waking).then_some(self.xkb.symbol(code));
                control = symbol
                    .and_then(|symbol| self.key_for(symbol))
                    .map(Control::Key);
                self.xkb.set_key(code, true);
            }
            Source::Finger { .. } if waking => {}
            Source::Finger { .. } => {
                let layout = self.scene(surface, now).layout;
                let point = surface.locate(contact.position);
                control = layout.control_at(point);
                touch = Some(contact.on(layout.keyboard, point));
            }
        }
        self.held.push(Held {
            source,
            control,
            since: now,
        });
        let submits =
            control == Some(Control::Action(Action::Submit)) || symbol.is_some_and(is_enter);
        let effect = match control {
            Some(Control::Key(key)) => Some(self.strike(key)),
            _ => (submits && self.dialog.allows(Action::Submit)).then_some(Effect::Other),
        };
        if let (Some(effect), Some(entry)) = (effect, self.dialog.typing()) {
            entry.press(input, effect, touch);
        }
        self.command(symbol?)
    }

    fn release(
        &mut self,
        held: &Held,
        input: Input,
        surface: Surface,
        now: Duration,
    ) -> Option<Intent> {
        self.dialog.entry.release(input.source, input.at);
        if let Source::Key(code) = input.source {
            self.xkb.set_key(code, false);
        }
        // A button acts when let go, so sliding off it takes the press back.
        let Some(Control::Action(action)) = held.control else {
            return None;
        };
        let point = surface.locate(input.contact.position);
        if self.scene(surface, now).layout.control_at(point) != held.control {
            return None;
        }
        if action != Action::Reveal {
            self.start_afresh();
        }
        self.dialog.act(action)
    }

    /// A physical key that is part of typing, as modifiers are.
    fn key_for(&self, symbol: Keysym) -> Option<Key> {
        match symbol {
            keysyms::BackSpace => Some(Key::Erase),
            keysyms::Escape | keysyms::F1..=keysyms::F35 => None,
            _ if is_enter(symbol) || self.xkb.control() => None,
            _ => Some(Key::Symbol(symbol)),
        }
    }

    fn command(&mut self, symbol: Keysym) -> Option<Intent> {
        match symbol {
            keysyms::F1..=keysyms::F35 => self.dialog.function_key(symbol - keysyms::F1 + 1),
            keysyms::u | keysyms::U if self.xkb.control() => {
                self.dialog.wipe();
                None
            }
            keysyms::Escape => {
                self.start_afresh();
                self.dialog.escape()
            }
            _ if is_enter(symbol) => {
                self.start_afresh();
                self.dialog.enter()
            }
            _ => None,
        }
    }

    fn strike(&mut self, key: Key) -> Effect {
        let Some(entry) = self.dialog.typing() else {
            return Effect::Other;
        };
        self.keyboard.press(key);
        match key {
            Key::Symbol(symbol) => entry.push(&self.xkb.type_symbol(symbol)),
            Key::Erase if self.xkb.is_composing() => {
                self.xkb.stop_composing();
                Effect::Other
            }
            Key::Erase => entry.erase(),
            Key::Shift | Key::Alphabet(_) | Key::Symbols(_) => Effect::Other,
        }
    }

    fn start_afresh(&mut self) {
        self.keyboard.reset();
        self.xkb.stop_composing();
    }

    fn clears_at(&self) -> Option<Duration> {
        let erases =
            |held: &&Held| held.is_finger() && held.control == Some(Control::Key(Key::Erase));
        let held = self.held.iter().find(erases)?;
        (!self.dialog.entry.text().is_empty()).then_some(held.since + LONG_PRESS)
    }
}

impl Held {
    fn is_finger(&self) -> bool {
        matches!(self.source, Source::Finger { .. })
    }
}

fn is_enter(symbol: Keysym) -> bool {
    matches!(symbol, keysyms::Return | keysyms::KP_Enter)
}
