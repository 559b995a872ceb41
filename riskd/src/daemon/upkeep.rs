//! Following who is at the device, and what time alone brings about.

use super::{Account, Daemon};
use crate::directory::Key;
use crate::disk;
use crate::ledger::Person;
use crate::watcher::Command;
use policy::Event;
use policy::config::Offline;
use protocol::Uid;
use std::time::Duration;

impl Daemon {
    /// Points the watcher at whoever has the active local session.
    pub fn follow(&self) {
        self.guard_screen();
        let (sessions, ledger) = (&self.device.sessions, &self.device.ledger);
        // The notice must not cut short the first minutes, which teach the profile.
        let uid = sessions.at_device().or(self.screen.reader_of_notice());
        let uid = uid.filter(|&uid| uid != 0 && self.is_enabled());
        let Some(account) = uid.and_then(|uid| self.account(&Key::Id(uid))) else {
            let mut followed = self.followed.lock();
            let may_return =
                |&(uid, _): &(Uid, bool)| self.is_enabled() && sessions.is_logged_in_locally(uid);
            *followed = followed.filter(may_return).map(|(uid, _)| (uid, false));
            return self.watcher.send(if followed.is_some() {
                Command::Pause
            } else {
                Command::Leave
            });
        };
        self.note_person(&account);
        if self.followed.lock().replace((account.uid, true)) != Some((account.uid, true)) {
            self.peripherals.note_input();
        }
        let (settings, companion) = self.watch_for(&account);
        self.watcher.send(Command::Follow(
            account.uid,
            settings,
            companion,
            ledger.now(),
        ));
    }

    /// Keeps a user's profile from expiring, and erases that of an earlier holder of their uid.
    pub(super) fn note_person(&self, account: &Account) {
        let ledger = &self.device.ledger;
        if self.has_inherited_uid(account) {
            ledger.lock().notices.remove(&account.uid);
            self.forget_profile(account.uid);
        }
        let person = Person {
            name: account.name.clone(),
            last_watched: ledger.now(),
        };
        let is_new = ledger.lock().people.insert(account.uid, person).is_none();
        if is_new {
            ledger.save();
        }
    }

    /// Whether what is stored under their uid was learnt from someone of another name.
    pub(super) fn has_inherited_uid(&self, account: &Account) -> bool {
        let entries = self.device.ledger.lock();
        let person = entries.people.get(&account.uid);
        person.is_some_and(|person| person.name != account.name)
    }

    /// Runs every few seconds. `awake` is the time since the last run, less any suspend.
    pub fn tick(&self, awake: Duration) {
        self.audit.expire(&self.config().audit);
        if !self.is_enabled() {
            return;
        }
        let ledger = &self.device.ledger;
        ledger.tick();
        let (now, lifetime) = (ledger.now(), self.config().learning.expire_after);
        let followed = *self.followed.lock();
        let user = followed.filter(|&(uid, is_here)| is_here && ledger.restriction(uid).is_none());
        self.count_use(user.map(|(uid, _)| uid), awake);
        if let Some((uid, true)) = followed {
            ledger
                .lock()
                .people
                .entry(uid)
                .and_modify(|person| person.last_watched = now);
            self.apply(uid, Event::Used(awake), None);
            self.lock_if_idle(uid);
        }
        let entries = ledger.lock();
        let waited = entries
            .engine
            .restricted()
            .filter(|(_, state)| state.wait(now) == Some(Duration::ZERO));
        let waited: Vec<_> = waited.map(|(uid, _)| uid).collect();
        let unused = entries
            .people
            .iter()
            .filter(|(_, person)| now.saturating_sub(person.last_watched) > lifetime);
        let unused: Vec<_> = unused.map(|(&uid, _)| uid).collect();
        drop(entries);
        self.offer_notice();
        self.guard_screen();
        for uid in waited {
            self.apply(uid, Event::Tick, None);
        }
        unused.into_iter().for_each(|uid| self.forget_profile(uid));
        // Not at once: the directory may have left the configuration by accident.
        if self.realm().is_none() {
            self.device
                .cache
                .expire(now.saturating_sub(Offline::default().max_age));
        }
    }

    /// Puts everything on disk before riskd exits.
    pub async fn finish(&self) {
        self.count_use(None, Duration::ZERO);
        self.watcher.send(Command::Leave);
        self.watcher.flush().await;
        if self.is_enabled() {
            self.device.ledger.save();
        }
        self.disk.flush().await;
        self.device.cache.disk.flush().await;
    }

    pub(super) fn forget_profile(&self, uid: Uid) {
        self.watcher.send(Command::Forget(uid));
        let heart = self.paths.heart(uid);
        for path in [disk::set_aside(&heart), heart] {
            self.disk.put(path, None);
        }
        self.device.ledger.lock().people.remove(&uid);
        self.device.ledger.lock().histories.forget(uid);
    }
}
