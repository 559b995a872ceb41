//! What administrators can ask for. Who may ask is the caller's concern.

use super::{Account, Daemon};
use crate::audit::{Record, What};
use crate::companion::Pairings;
use crate::directory::{Health, Key};
use crate::ledger::Person;
use crate::realm::Realm;
use crate::watcher::Command;
use anyhow::{Context, anyhow, bail, ensure};
use policy::{Event, config};
use protocol::{Reason, Signal, Uid};
use std::sync::Arc;
use tokio::task::JoinSet;

impl Daemon {
    /// The account that a command is about. No name means whoever is at the device.
    pub fn target(&self, name: &str) -> anyhow::Result<Account> {
        ensure!(self.is_enabled(), "protection is off: run `riskctl setup`");
        let key = match (name, name.parse()) {
            ("", _) => Key::Id(
                self.device
                    .sessions
                    .at_device()
                    .context("nobody is logged in at the device: name a user")?,
            ),
            (_, Ok(uid)) => Key::Id(uid),
            _ => Key::Name(name.into()),
        };
        self.account(&key)
            .with_context(|| format!("this device knows no user {name:?}"))
    }

    pub async fn lock(&self, account: &Account, by: &str) -> anyhow::Result<()> {
        ensure!(account.uid != 0, "root is never locked");
        ensure!(
            self.can_unlock(account),
            "{} has no password that could unlock the device",
            account.name
        );
        self.apply(account.uid, Event::Lock(Reason::Requested), Some(by));
        self.disk.flush().await;
        Ok(())
    }

    /// Lifts a hold, and any wait that wrong passwords have brought.
    pub async fn release(&self, account: &Account, by: &str) -> anyhow::Result<()> {
        let is_restricted = self.restriction(account.uid).is_some();
        let mut pardoned = false;
        self.device.ledger.count(|guesses, _| {
            pardoned = guesses.pardon(account.uid);
            pardoned
        });
        if self.apply(account.uid, Event::Release, Some(by)).is_none() {
            ensure!(
                pardoned || !is_restricted,
                "{} is challenged, not held: their password unlocks the device",
                account.name
            );
            ensure!(pardoned, "{} is not held", account.name);
            self.audit(Record {
                by: Some(by.into()),
                ..account.record(What::Pardoned)
            });
        }
        self.disk.flush().await;
        Ok(())
    }

    /// Erases a user's profile, and their cached password unless a session needs it. A challenge
    /// or a hold stays.
    pub async fn forget(&self, name: &str, by: &str) -> anyhow::Result<()> {
        // A profile can outlast its account.
        let people = |(&uid, person): (&Uid, &Person)| {
            (person.name == name).then_some((uid, name.to_owned()))
        };
        let former = self.device.ledger.lock().people.iter().find_map(people);
        let current = self.target(name).map(|account| (account.uid, account.name));
        let (uid, who) = current.or_else(|error| former.ok_or(error))?;

        self.forget_profile(uid);
        if !self.device.sessions.is_logged_in_locally(uid) {
            self.device
                .cache
                .update(uid, |known| known.forget_password());
        }
        self.follow();
        self.device.ledger.save();
        self.audit(Record {
            who: Some(who),
            uid: Some(uid),
            by: Some(by.into()),
            ..Record::new(What::Forgotten)
        });
        self.watcher.flush().await;
        self.device.cache.disk.flush().await;
        self.disk.flush().await;
        match self.storage_fault() {
            Some(fault) => {
                bail!("some of it may stay, so repeat this once the disk takes writes: {fault}")
            }
            None => Ok(()),
        }
    }

    /// Reads the configuration, and puts it or the last good one into effect.
    pub fn reload(self: &Arc<Self>) -> anyhow::Result<()> {
        let settings = self
            .settings
            .lock()
            .clone()
            .reloaded(&self.paths, &self.disk);
        *self.settings.lock() = settings.clone();
        let config = settings.enabled.then_some(&*settings.config);

        self.use_directory(config.and_then(|config| config.directory.as_ref()));
        if config.is_some_and(|config| config.directory.is_none()) {
            self.device.drop_ins.publish(Default::default);
        }
        self.watcher.send(Command::Sensors(
            config.map(|config| (&config.sensors).into()),
        ));
        let companions =
            Pairings::of_companions(&self.paths).map(|stored| *self.companions.lock() = stored.all);
        self.use_keyboards(
            config.is_some_and(|config| config.is_anywhere_on(&[Signal::Password, Signal::Typing])),
        );
        let population = settings.population.clone();
        self.watcher.send(Command::Population(population));
        self.follow();
        self.reloaded.notify_one();

        if let Some(error) = settings
            .error
            .or(companions.err().map(|error| format!("{error:#}")))
        {
            self.audit(Record::new(What::ConfigRefused).because(&error));
            return Err(anyhow!(error));
        }
        if let Some(config) = config {
            self.audit(Record::new(What::Configured).because(format_args!("mode {}", config.mode)));
        }
        Ok(())
    }

    fn use_keyboards(&self, are_wanted: bool) {
        let watcher = self.watcher.clone();
        if !are_wanted {
            self.keyboards.stop();
            watcher.send(Command::NoKeyboards);
        } else if let Err(error) = self.keyboards.start(&self.paths, move |event| {
            watcher.send(Command::Typed(event))
        }) {
            log::error!("cannot read the keyboards: {error}");
        }
    }

    /// A new realm even for the same settings: the files that they name may have changed.
    fn use_directory(self: &Arc<Self>, settings: Option<&config::Directory>) {
        *self.realm.lock() = settings.map(|settings| {
            let realm = Realm::new(settings.clone(), self.device.clone());
            let mut tasks = JoinSet::new();
            tasks.spawn(Arc::clone(&realm).keep_up());
            tasks.spawn(Arc::clone(self).audit_health(Arc::clone(&realm)));
            (realm, tasks)
        });
    }

    async fn audit_health(self: Arc<Self>, realm: Arc<Realm>) {
        let (mut health, mut last) = (realm.directory.health(), None);
        while health.changed().await.is_ok() {
            // By the fix, since a cause can hold the time of day.
            let (state, news) = match &*health.borrow_and_update() {
                Health::Online(server) => (server.to_string(), format!("online: {server}")),
                Health::Offline(fault) => (fault.fix.into(), format!("offline: {fault}")),
                Health::Untried | Health::Slow => continue,
            };
            if last.replace(state.clone()) != Some(state) {
                self.audit(Record::new(What::Directory).because(news));
            }
        }
    }
}
