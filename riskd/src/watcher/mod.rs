//! The thread that scores readings and fits profiles, away from where logins are answered.

mod companion;
mod inactive;
mod store;

use crate::companion::Pairing;
use crate::companion::link::{self, Link};
use crate::disk::Disk;
use crate::{LOGIN_TAKES, Paths, clock, keyboards, sensors};
use parking_lot::Mutex;
use policy::{Decision, Event, Finding, Heard, Moment, Watch, WatchSettings};
use protocol::status::{COMPANION, KEYBOARD, SensorState, SensorStatus, WatchStatus};
use protocol::{Level, Reason, Secret, Signal, Uid};
use signals::motion::Population;
use signals::password::Entry;
use signals::{Profile, Reading};
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use store::Store;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

/// A sensor that flickers challenges again only after working for this long.
const STEADY: Duration = Duration::from_secs(10 * 60);

#[expect(dead_code, reason = "senders are carried only to be dropped")]
pub enum Command {
    /// Read these sensors, or none.
    Sensors(Option<sensors::Settings>),
    /// This user is at the device, and may have a companion.
    Follow(Uid, WatchSettings, Option<Pairing>, Moment),
    /// Judge by this model, or the one that ships. A user who is being watched starts afresh.
    Population(Option<Arc<Population>>),
    /// Nobody is, but the last user may come back, and finds their risk as they left it.
    Pause,
    /// The last user has gone.
    Leave,
    /// The right password was given. What is known of it follows, once it has been hashed.
    PasswordComing(Uid),
    Password(Uid, Password),
    Typed(keyboards::Event),
    NoKeyboards,
    Heard(Heard, SensorStatus),
    Decided(Uid, Decision),
    Forget(Uid),
    /// Store this profile in place of the user's, and say whether that worked.
    Replace(Uid, Box<Profile>, oneshot::Sender<anyhow::Result<()>>),
    /// Dropping the sender lets the sensor go on.
    Sensed(sensors::Event, mpsc::Sender<()>),
    /// Dropping the sender says that all earlier commands are done.
    Flush(oneshot::Sender<()>),
}

/// The right password.
pub struct Password {
    /// How it was typed, and the key to the rhythms that it is compared with.
    pub typed: Option<(Entry, Secret)>,
    /// Whether it is known to have been given on the device.
    pub is_proof: bool,
}

struct Watched {
    uid: Uid,
    watch: Watch,
    store: Store,
}

#[derive(Clone, Default)]
pub struct Snapshot {
    pub watch: Option<(Uid, WatchStatus)>,
    pub sensors: BTreeMap<String, SensorStatus>,
    /// The last word of each sensor, while they are awake.
    pub latest: Reading,
}

#[derive(Clone)]
pub struct Watcher {
    commands: mpsc::Sender<Command>,
    snapshot: Arc<Mutex<Snapshot>>,
}

struct Worker {
    paths: Paths,
    disk: Disk,
    events: UnboundedSender<(Uid, Event)>,
    commands: mpsc::Sender<Command>,
    snapshot: Arc<Mutex<Snapshot>>,
    sensors: Option<(sensors::Settings, sensors::Sensors)>,
    companion: Option<Pairing>,
    link: Option<Link>,
    watch: Option<Watched>,
    population: Option<Arc<Population>>,
    latest: Reading,
    present: bool,
    wants_readings: bool,
    /// It teaches a session that starts soon.
    last_password: Option<(Uid, Instant, Password)>,
    /// Whose passwords are on their way, and have not been overtaken by a lock.
    awaited: Vec<Uid>,
    /// Whose hold was lifted while they were not being watched, and by which decision.
    released: BTreeMap<Uid, Decision>,
    /// When the password was given, until readings follow it.
    silent_since_password: Option<Duration>,
    /// When the motion sensor last came back after a loss that challenged.
    recovered: Option<Instant>,
}

impl Watcher {
    pub fn start(
        paths: Paths,
        disk: Disk,
        events: UnboundedSender<(Uid, Event)>,
    ) -> io::Result<Self> {
        let (commands, queue) = mpsc::channel();
        let snapshot = Arc::default();
        let mut worker = Worker {
            paths,
            disk,
            events,
            commands: commands.clone(),
            snapshot: Arc::clone(&snapshot),
            sensors: None,
            companion: None,
            link: None,
            watch: None,
            population: None,
            latest: Reading::default(),
            present: false,
            wants_readings: false,
            last_password: None,
            awaited: Vec::new(),
            released: BTreeMap::new(),
            silent_since_password: None,
            recovered: None,
        };
        let work = move || queue.into_iter().for_each(|command| worker.obey(command));
        std::thread::Builder::new()
            .name("watcher".into())
            .spawn(work)?;
        Ok(Self { commands, snapshot })
    }

    pub fn send(&self, command: Command) {
        if self.commands.send(command).is_err() {
            // Carrying on would leave the device looking protected. systemd starts us afresh.
            log::error!("the watcher has stopped");
            std::process::exit(1);
        }
    }

    /// Waits, briefly, until it has caught up.
    pub async fn flush(&self) {
        let (done, waiting) = oneshot::channel();
        self.send(Command::Flush(done));
        let _ = tokio::time::timeout(Duration::from_secs(1), waiting).await;
    }

    /// The risk that someone else has this user's session, if they are at the device.
    pub fn risk_of(&self, uid: Uid) -> Option<f64> {
        let snapshot = self.snapshot.lock();
        snapshot
            .watch
            .as_ref()
            .filter(|(watched, _)| *watched == uid)?
            .1
            .risk
    }

    pub fn snapshot(&self) -> Snapshot {
        self.snapshot.lock().clone()
    }
}

impl Worker {
    fn obey(&mut self, command: Command) {
        match command {
            Command::Sensors(settings) => self.use_sensors(settings),
            Command::Follow(uid, settings, companion, now) => {
                self.companion = companion;
                self.follow(uid, settings, now);
            }
            Command::Heard(heard, status) => self.hear(&heard, status),
            Command::Population(population) => {
                if std::mem::replace(&mut self.population, population) != self.population {
                    self.leave()
                }
            }
            Command::Pause => self.present = false,
            Command::Leave => self.leave(),
            Command::PasswordComing(uid) => self.awaited.push(uid),
            Command::Password(uid, password) => {
                if let Some(at) = self.awaited.iter().position(|who| *who == uid) {
                    self.awaited.swap_remove(at);
                    self.password(uid, password);
                }
            }
            Command::Typed(keyboards::Event::Keys(keys)) => {
                self.judge(|watch| keys.into_iter().filter_map(|key| watch.key(key)).collect())
            }
            Command::Typed(keyboards::Event::Changed(status)) => self.note(status, false),
            Command::NoKeyboards => drop(self.snapshot.lock().sensors.remove(KEYBOARD)),
            Command::Decided(uid, decision) => self.decided(uid, decision),
            Command::Forget(uid) => {
                self.awaited.retain(|who| *who != uid);
                self.watch.take_if(|watched| watched.uid == uid);
                self.last_password.take_if(|(who, ..)| *who == uid);
                Store::new(uid, &self.paths, &self.disk).erase();
            }
            Command::Replace(uid, profile, done) => {
                self.watch.take_if(|watched| watched.uid == uid);
                Store::new(uid, &self.paths, &self.disk).replace(&profile, done);
            }
            Command::Sensed(sensors::Event::Readings(readings), _) => self.score(&readings),
            Command::Sensed(sensors::Event::Changed { status, judges }, _) => {
                self.note(status, judges)
            }
            Command::Flush(_) => {}
        }
        if let Some(Watched { watch, store, .. }) = &mut self.watch
            && let Some(profile) = watch.take_changed_profile()
        {
            store.save(profile.clone());
        }
        if let Some((_, sensors)) = &self.sensors {
            sensors.set_awake(self.is_judging());
        }
        self.keep_link();
        if !self.is_judging() {
            self.latest = Reading::default();
        }
        let mut snapshot = self.snapshot.lock();
        snapshot.latest = self.latest;
        snapshot.watch = self.watch.as_ref().filter(|_| self.present).map(|watched| {
            let mut status = watched.watch.status();
            inactive::mark(&mut status, &snapshot.sensors, watched.store.has_key());
            (watched.uid, status)
        });
    }

    fn is_judging(&self) -> bool {
        self.present && self.wants_readings && self.watch.is_some()
    }

    fn watched(&mut self, uid: Uid) -> Option<&mut Watched> {
        self.watch.as_mut().filter(|watched| watched.uid == uid)
    }

    fn password(&mut self, uid: Uid, password: Password) {
        let Some(Watched { watch, store, .. }) = self.watched(uid) else {
            self.last_password = Some((uid, Instant::now(), password));
            return;
        };
        if let Some((entry, key)) = password.typed {
            store
                .open_rhythm(key)
                .into_iter()
                .for_each(|rhythms| watch.set_rhythms(rhythms));
            watch.password_typed(&entry);
        }
        if password.is_proof {
            watch.password_verified();
            self.silent_since_password = Some(clock::uptime());
        }
    }

    fn decided(&mut self, uid: Uid, decision: Decision) {
        self.awaited
            .retain(|who| *who != uid || decision.level == Level::Low);
        if let Some(watched) = self.watched(uid) {
            return watched.watch.decided(decision);
        }
        if decision.level != Level::Low {
            self.last_password.take_if(|(who, ..)| *who == uid);
            self.released.remove(&uid);
        }
        if decision.reason == Reason::Released {
            self.released.insert(uid, decision);
        }
    }

    fn follow(&mut self, uid: Uid, settings: WatchSettings, now: Moment) {
        let needs_sensors = |signal: &Signal| !matches!(signal, Signal::Password | Signal::Typing);
        (self.present, self.wants_readings) = (true, settings.signals.iter().any(needs_sensors));
        if let Some(Watched { watch, .. }) = self.watched(uid) {
            watch.reconfigure(settings);
            return watch.set_time(now);
        }
        self.leave();
        let mut store = Store::new(uid, &self.paths, &self.disk);
        let mut watch = Watch::new(
            store.load(),
            self.population.clone().unwrap_or_else(Population::shipped),
            settings,
        );
        watch.set_time(now);
        self.released
            .remove(&uid)
            .into_iter()
            .for_each(|release| watch.decided(release));
        self.watch = Some(Watched { uid, watch, store });
        let is_own =
            |(who, when, _): &mut (Uid, Instant, _)| *who == uid && when.elapsed() < LOGIN_TAKES;
        if let Some((_, _, password)) = self.last_password.take_if(is_own) {
            self.password(uid, password);
        }
    }

    fn leave(&mut self) {
        if let Some(Watched {
            watch, mut store, ..
        }) = self.watch.take()
            && let Some(profile) = watch.finish()
        {
            store.save(profile);
        }
    }

    fn score(&mut self, readings: &[Reading]) {
        let latest = &mut self.latest;
        for reading in readings {
            latest.motion = reading.motion.or(latest.motion);
            latest.surroundings = reading.surroundings.or(latest.surroundings);
        }
        // The watch keeps time by readings, so cannot know how late the first of them comes.
        let is_moved = self.present && readings.iter().any(|reading| reading.motion.is_some());
        let silent_since = self.silent_since_password.take_if(|_| is_moved);
        let is_late =
            silent_since.is_some_and(|then| clock::uptime().saturating_sub(then) > LOGIN_TAKES);
        self.judge(|watch| {
            if is_late {
                watch.stop_teaching_motion();
            }
            watch.felt(readings, link::now_s());
            readings
                .iter()
                .filter_map(|reading| watch.reading(reading))
                .collect()
        });
    }

    fn judge(&mut self, find: impl FnOnce(&mut Watch) -> Vec<Finding>) {
        if let Some(Watched { uid, watch, .. }) = self.watch.as_mut().filter(|_| self.present) {
            for finding in find(watch) {
                let _ = self.events.send((*uid, Event::Finding(finding)));
            }
        }
    }

    fn note(&mut self, status: SensorStatus, judges: bool) {
        log::info!("sensor {status}");
        if status.state == SensorState::Lost {
            self.latest = Reading::default();
        }
        match (status.state, &self.watch) {
            (SensorState::Lost, Some(Watched { uid, .. })) if judges && self.is_judging() => {
                if self.recovered.is_none_or(|when| when.elapsed() >= STEADY) {
                    let _ = self.events.send((*uid, Event::Doubt(Reason::SensorLost)));
                }
                self.recovered = Some(Instant::now());
            }
            (SensorState::Working, _) if judges => {
                self.recovered = self.recovered.map(|_| Instant::now())
            }
            _ => {}
        }
        self.snapshot
            .lock()
            .sensors
            .insert(status.name.clone(), status);
    }

    fn use_sensors(&mut self, settings: Option<sensors::Settings>) {
        if settings.as_ref() == self.sensors.as_ref().map(|(settings, _)| settings) {
            return;
        }
        (self.sensors, self.recovered) = (None, None);
        self.snapshot
            .lock()
            .sensors
            .retain(|name, _| name == KEYBOARD || name == COMPANION);
        let commands = self.commands.clone();
        let sink = move |event| {
            let (done, waiting) = mpsc::channel();
            let _ = commands.send(Command::Sensed(event, done));
            let _ = waiting.recv();
        };
        self.sensors = settings.and_then(|settings| {
            let started = sensors::Sensors::start(settings.clone(), sink);
            Some((
                settings,
                started
                    .inspect_err(|error| log::error!("cannot start the sensors: {error}"))
                    .ok()?,
            ))
        });
    }
}
