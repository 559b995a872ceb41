//! Drives the screen as a person does: by touches on the layout, and by key codes.

mod conversation;
mod pictures;
mod terminal;
mod typing;

use crate::gallery::{Exhibit, Move, Surface};
use crate::input::{Contact, Phase, Source};
use crate::view::View;
use evdev::KeyCode;
use proptest::test_runner::{Config, RngSeed};
use protocol::lock::{Intent, Update};
use std::time::Duration;

const SMALL: Surface = Surface {
    width: 800,
    height: 480,
    rotation: 0,
};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn at(state: &str) -> Exhibit {
    let mut exhibit = Exhibit::new(state, SMALL).unwrap();
    exhibit.intents.clear();
    exhibit
}

fn finger(slot: usize) -> Source {
    Source::Finger { device: 0, slot }
}

impl Exhibit {
    fn view(&self) -> View {
        self.scene().view
    }

    fn typed(&self) -> &str {
        self.panel.dialog.entry.text()
    }

    fn taps(&mut self, labels: &'static str) {
        self.make(&Move::Tap(labels)).unwrap();
    }

    fn key(&mut self, key: KeyCode, phase: Phase) {
        self.input(Source::Key(key.0), phase, Contact::default());
    }

    fn keys(&mut self, keys: &[KeyCode]) {
        for &key in keys {
            self.key(key, Phase::Down);
            self.key(key, Phase::Up);
        }
    }

    fn hear(&mut self, update: Update) {
        self.panel.dialog.update(update, self.now);
    }

    fn wait(&mut self, time: Duration) {
        self.now += time;
        self.intents.extend(self.panel.tick(self.now));
    }

    fn sent(&mut self) -> Vec<Intent> {
        std::mem::take(&mut self.intents)
    }

    /// The user and the password of the one intent sent.
    fn sent_unlock(&mut self) -> (String, String) {
        let [Intent::Unlock { user, password, .. }] = &self.sent()[..] else {
            panic!("expected one unlock");
        };
        (
            user.clone(),
            String::from_utf8(password.expose().into()).unwrap(),
        )
    }
}
