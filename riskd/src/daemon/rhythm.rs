//! Takes a verified password, and how it was typed, to the watcher.

use super::{Account, Daemon};
use crate::disk::{self, Disk};
use crate::watcher::{Command, Password};
use crate::{hashing, verifier};
use policy::Event;
use protocol::lock::{self, Stroke};
use protocol::{Secret, Signal};
use signals::keys::{Effect, Key, Keystroke, Touch};
use signals::password::Entry;
use std::path::PathBuf;

impl Daemon {
    /// The right password was given on the device. That ends a challenge, but not a hold.
    pub fn accept_password(&self, account: &Account, password: &Secret, strokes: &[Stroke]) {
        self.apply(account.uid, Event::RightPassword, None);
        if self.restriction(account.uid).is_none() {
            self.score_password(account, password, strokes, true);
        }
    }

    /// Scores how the right password was typed: as `strokes` say, or else as the keyboards saw it.
    /// Nobody waits for that. `is_proof` is whether it is known to have been given on the device.
    pub fn score_password(
        &self,
        account: &Account,
        password: &Secret,
        strokes: &[Stroke],
        is_proof: bool,
    ) {
        let seen = self.keyboards.take_entry(password);
        let signals = self.watch_for(account).0.signals;
        let entry = entry(strokes).or(seen).filter(Entry::is_typed);
        let entry = entry.filter(|_| account.uid != 0 && signals.contains(&Signal::Password));
        let (uid, watcher) = (account.uid, self.watcher.clone());
        watcher.send(Command::PasswordComing(uid));
        let tell = move |typed| watcher.send(Command::Password(uid, Password { typed, is_proof }));
        let Some(entry) = entry else {
            return tell(None);
        };
        let realm = self.realm().filter(|_| account.identity.is_some());
        let (password, salt) = (
            password.clone(),
            self.paths.profile(uid).with_extension("salt"),
        );
        let disk = self.disk.clone();
        tokio::spawn(async move {
            let key = match realm {
                Some(realm) => realm.rhythm_key(uid).await,
                None => hashing::later(move || local_key(&password, salt, &disk))
                    .await
                    .flatten(),
            };
            tell(key.map(|key| (entry, key)));
        });
    }
}

/// A local account has no verifier of ours, so its password gets the same hash with a salt of its own.
fn local_key(password: &Secret, path: PathBuf, disk: &Disk) -> Option<Secret> {
    let salt = disk::load(&path).or_else(|| {
        disk.save(path.clone(), &verifier::new_salt()?);
        disk.flush_blocking();
        disk::load(&path)
    });
    verifier::Verifier::with_salt(password, salt?)?.key
}

fn entry(strokes: &[Stroke]) -> Option<Entry> {
    let keystroke = |stroke: &Stroke| {
        let share = |thousandths: Option<u16>| thousandths.map(|value| f32::from(value) / 1000.0);
        let effect = match stroke.effect {
            lock::Effect::Typed => Effect::Typed,
            lock::Effect::Erased => Effect::Erased,
            lock::Effect::Other => Effect::Other,
        };
        Keystroke {
            touch: stroke.touch.map(|touch| Touch {
                x: touch.x.into(),
                y: touch.y.into(),
                area: share(touch.size),
                pressure: share(touch.pressure),
            }),
            ..Keystroke::new(
                Key::standing_for(effect),
                stroke.down_ms.into(),
                stroke.up_ms.into(),
            )
        }
    };
    // The key that submits is still down, and the keyboards' own entries leave it out too.
    let last = strokes
        .iter()
        .rposition(|stroke| stroke.effect != lock::Effect::Other)?;
    let strokes = strokes
        .get(..=last)
        .filter(|_| strokes.len() <= Stroke::MAX_PER_ENTRY)?;
    Some(Entry::new(
        strokes.first()?.keyboard,
        strokes.iter().map(keystroke).collect(),
    ))
}
