//! The state that every part of riskd shares, and the one place where decisions take effect.

mod access;
mod accounts;
mod administration;
mod heart;
mod live;
mod rhythm;
mod screen;
mod status;
mod transfer;
mod upkeep;
mod usage;

pub use access::{OVERRIDE_LASTS, Petition};
pub use accounts::Account;

use crate::Paths;
use crate::audit::{Audit, Record, What};
use crate::companion::Pairing;
use crate::directory::Key;
use crate::disk::Disk;
use crate::keyboards::Keyboards;
use crate::ledger::Ledger;
use crate::local::Local;
use crate::peripherals::Peripherals;
use crate::realm::{Cache, Device, Realm};
use crate::settings::Settings;
use crate::systemd::Systemd;
use crate::userdb::DropIns;
use crate::watcher::{Command, Watcher};
use parking_lot::Mutex;
use policy::request::Incident;
use policy::{Config, Decision, Event, Restriction, WatchSettings};
use protocol::{Level, Mode, Signal, Uid};
use std::sync::Arc;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::{Notify, broadcast};
use tokio::task::JoinSet;

pub struct Daemon {
    pub paths: Paths,
    pub disk: Disk,
    pub device: Device,
    /// Every enforced decision, for the bus and logind.
    pub decisions: broadcast::Sender<(Uid, Decision)>,
    /// Told of each new configuration.
    pub reloaded: Notify,
    pub screen: screen::Guard,
    pub systemd: Systemd,
    pub turns: crate::login::Turns,
    /// The warden's pid, and whose password riskd has just verified for it.
    pub verified: Mutex<Option<(i32, Uid)>>,
    pub keyboards: Keyboards,
    peripherals: Peripherals,
    settings: Mutex<Settings>,
    /// With its background tasks, which end when it is replaced.
    realm: Mutex<Option<(Arc<Realm>, JoinSet<()>)>>,
    watcher: Watcher,
    /// Who was last at the device, and whether they still are.
    followed: Mutex<Option<(Uid, bool)>>,
    usage: Mutex<Option<usage::Usage>>,
    audit: Arc<Audit>,
    proofs: Mutex<Vec<access::Proof>>,
    companions: Mutex<Vec<Pairing>>,
}

impl Daemon {
    /// What the watcher and the realm send to `events` is for [`Daemon::apply`].
    pub fn new(paths: Paths, events: UnboundedSender<(Uid, Event)>) -> anyhow::Result<Arc<Self>> {
        let disk = Disk::start()?;
        let ledger = Arc::new(Ledger::open(&paths, disk.clone()));
        let daemon = Self {
            watcher: Watcher::start(paths.clone(), disk.clone(), events.clone())?,
            device: Device {
                cache: Arc::new(Cache::open(&paths, Disk::start()?)),
                drop_ins: Arc::new(DropIns::new(&paths)?),
                ledger: Arc::clone(&ledger),
                local: Arc::new(Local::new(paths.clone())),
                sessions: Arc::default(),
                events,
            },
            decisions: broadcast::Sender::new(64),
            reloaded: Notify::new(),
            screen: screen::Guard::start(&paths)?,
            systemd: Systemd::default(),
            turns: Default::default(),
            verified: Mutex::default(),
            peripherals: Peripherals::start(paths.clone())?,
            keyboards: Keyboards::default(),
            settings: Mutex::new(Settings::last_good(&paths)),
            realm: Mutex::default(),
            followed: Mutex::default(),
            usage: Mutex::default(),
            proofs: Mutex::default(),
            companions: Mutex::default(),
            audit: Audit::open(&paths, disk.clone(), ledger),
            disk,
            paths,
        };
        Ok(Arc::new(daemon))
    }

    pub fn is_enabled(&self) -> bool {
        self.settings.lock().enabled
    }

    pub fn config(&self) -> Arc<Config> {
        Arc::clone(&self.settings.lock().config)
    }

    pub fn realm(&self) -> Option<Arc<Realm>> {
        self.realm
            .lock()
            .as_ref()
            .map(|(realm, _)| Arc::clone(realm))
    }

    /// How a user is watched, and their companion. Without one, that signal is off.
    fn watch_for(&self, account: &Account) -> (WatchSettings, Option<Pairing>) {
        let mut settings = self.config().watch_for(&account.name, &account.groups);
        let companions = self.companions.lock();
        let worn_by = |user: Option<&String>| {
            companions
                .iter()
                .find(|pairing| pairing.user.as_ref() == user)
        };
        let companion = worn_by(Some(&account.name))
            .or_else(|| worn_by(None))
            .filter(|_| settings.signals.contains(&Signal::Companion));
        settings
            .signals
            .retain(|signal| *signal != Signal::Companion || companion.is_some());
        (settings, companion.cloned())
    }

    /// What keeps a user locked at this moment.
    pub fn restriction(&self, uid: Uid) -> Option<Restriction> {
        self.device
            .ledger
            .restriction(uid)
            .filter(|_| self.is_enabled())?;
        self.apply(uid, Event::Tick, None);
        self.device.ledger.restriction(uid)
    }

    /// Gives an event to the engine, and carries out what it decides. `by` is who asked for it.
    pub fn apply(&self, uid: Uid, event: Event, by: Option<&str>) -> Option<Decision> {
        if uid == 0 || !self.is_enabled() {
            return None;
        }
        let (ledger, account) = (&self.device.ledger, self.account(&Key::Id(uid)));
        let mode = account
            .as_ref()
            .map_or(Mode::Report, |account| self.mode(account));
        let (before, config, now) = (ledger.restriction(uid), self.config(), ledger.now());
        let decision = ledger.lock().engine.handle(uid, event, mode, &config, now);
        let after = ledger.restriction(uid);

        if after != before {
            self.guard_screen();
        }
        if let Some(decision) = decision {
            self.watcher.send(Command::Decided(uid, decision));
            if decision.mode == Mode::Enforce {
                let _ = self.decisions.send((uid, decision));
            }
        }
        if event == Event::RightPassword && after.is_none() {
            self.peripherals.note_input();
            ledger.lock().heart_tries.remove(&uid);
            if !self.screen.is_up() {
                ledger.set_left_locked(false);
            }
        }
        if after != before {
            let incident = decision.filter(|_| after.is_some()).and_then(Incident::of);
            if let Some(incident) = incident {
                ledger.lock().histories.note(uid, incident, now);
            }
            // A password from before a lock proves nothing after it.
            self.proofs
                .lock()
                .retain(|proof| after.is_none() || proof.uid != uid);
            ledger.save();
        }
        if let Some(decision) = decision {
            let (who, by) = (account.map(|account| account.name), by.map(String::from));
            let record = Record {
                who,
                uid: Some(uid),
                by,
                ..Record::new(what(decision))
            };
            self.audit(record.because(decision.reason));
        }
        decision
    }

    /// Adds a record to the trail, with the level of whom it is about.
    pub fn audit(&self, mut record: Record) {
        let level = |uid| {
            self.device
                .ledger
                .restriction(uid)
                .map_or(Level::Low, Restriction::level)
        };
        record.level = record.uid.map(level);
        self.audit.write(record, &self.config().audit);
    }
}

fn what(decision: Decision) -> What {
    match (decision.level, decision.mode) {
        (Level::Low, _) => What::Unlock,
        (Level::Medium, Mode::Enforce) => What::Challenge,
        (Level::High, Mode::Enforce) => What::Hold,
        (Level::Medium, Mode::Report) => What::WouldChallenge,
        (Level::High, Mode::Report) => What::WouldHold,
    }
}
