//! The thread that scores readings and fits profiles, away from where logins are answered.

use crate::disk::{self, Disk};
use crate::{Paths, clock, sensors};
use parking_lot::Mutex;
use policy::{Decision, Event, Moment, Watch, WatchSettings};
use protocol::status::{SensorState, SensorStatus, WatchStatus};
use protocol::{Level, Reason, Uid};
use signals::Profile;
use signals::motion::Population;
use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

/// A password teaches the session that starts within this time.
const LOGIN_TAKES: Duration = Duration::from_secs(60);
/// A sensor that flickers challenges again only after working for this long.
const STEADY: Duration = Duration::from_secs(10 * 60);

#[expect(dead_code, reason = "senders are carried only to be dropped")]
pub enum Command {
    /// Read these sensors, or none.
    Sensors(Option<sensors::Settings>),
    /// This user is at the device.
    Follow(Uid, WatchSettings, Moment),
    /// Judge by this model. A user who is being watched starts afresh.
    Population(Arc<Population>),
    /// Nobody is, but the last user may come back, and finds their risk as they left it.
    Pause,
    /// The last user has gone.
    Leave,
    PasswordVerified(Uid),
    Decided(Uid, Decision),
    Forget(Uid),
    /// Dropping the sender lets the sensor go on.
    Sensed(sensors::Event, mpsc::Sender<()>),
    /// Dropping the sender says that all earlier commands are done.
    Flush(oneshot::Sender<()>),
}

#[derive(Clone, Default)]
pub struct Snapshot {
    pub watch: Option<(Uid, WatchStatus)>,
    pub sensors: BTreeMap<String, SensorStatus>,
}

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
    watch: Option<(Uid, Watch)>,
    population: Option<Arc<Population>>,
    present: bool,
    wants_readings: bool,
    last_password: Option<(Uid, Instant)>,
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
            watch: None,
            population: None,
            present: false,
            wants_readings: false,
            last_password: None,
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

    pub fn snapshot(&self) -> Snapshot {
        self.snapshot.lock().clone()
    }
}

impl Worker {
    fn obey(&mut self, command: Command) {
        match command {
            Command::Sensors(settings) => self.use_sensors(settings),
            Command::Follow(uid, settings, now) => self.follow(uid, settings, now),
            Command::Population(population) => {
                if self
                    .population
                    .replace(Arc::clone(&population))
                    .is_some_and(|old| old != population)
                {
                    self.leave()
                }
            }
            Command::Pause => self.present = false,
            Command::Leave => self.leave(),
            Command::PasswordVerified(uid) => match self.watch_of(uid) {
                Some(watch) => {
                    watch.password_verified();
                    self.silent_since_password = Some(clock::uptime());
                }
                None => self.last_password = Some((uid, Instant::now())),
            },
            Command::Decided(uid, decision) => match self.watch_of(uid) {
                Some(watch) => watch.decided(decision),
                None => drop(
                    self.last_password
                        .take_if(|(who, _)| *who == uid && decision.level != Level::Low),
                ),
            },
            Command::Forget(uid) => {
                self.watch.take_if(|(watched, _)| *watched == uid);
                self.disk.put(self.paths.profile(uid), None);
                self.disk
                    .put(disk::set_aside(&self.paths.profile(uid)), None);
            }
            Command::Sensed(sensors::Event::Readings(readings), _) => self.score(&readings),
            Command::Sensed(sensors::Event::Changed { status, judges }, _) => {
                self.note(status, judges)
            }
            Command::Flush(_) => {}
        }
        if let Some((uid, watch)) = &mut self.watch
            && let Some(profile) = watch.take_changed_profile()
        {
            self.disk
                .put(self.paths.profile(*uid), Some(profile.to_bytes()));
        }
        if let Some((_, sensors)) = &self.sensors {
            sensors.set_awake(self.is_judging());
        }
        let watch = self.watch.as_ref().filter(|_| self.present);
        self.snapshot.lock().watch = watch.map(|(uid, watch)| (*uid, watch.status()));
    }

    fn is_judging(&self) -> bool {
        self.present && self.wants_readings && self.watch.is_some()
    }

    fn watch_of(&mut self, uid: Uid) -> Option<&mut Watch> {
        self.watch
            .as_mut()
            .filter(|(watched, _)| *watched == uid)
            .map(|(_, watch)| watch)
    }

    fn follow(&mut self, uid: Uid, settings: WatchSettings, now: Moment) {
        self.wants_readings = !settings.signals.is_empty();
        if let Some(watch) = self.watch_of(uid) {
            watch.reconfigure(settings);
            watch.set_time(now);
        } else {
            self.leave();
            self.disk.flush_blocking();
            let profile = disk::load_with(&self.paths.profile(uid), |bytes| {
                Ok(Profile::from_bytes(bytes)?)
            });
            let mut watch = Watch::new(
                profile.unwrap_or_default(),
                self.population.clone().unwrap_or_default(),
                settings,
            );
            watch.set_time(now);
            if self
                .last_password
                .take_if(|(who, when)| *who == uid && when.elapsed() < LOGIN_TAKES)
                .is_some()
            {
                watch.password_verified();
                self.silent_since_password = Some(clock::uptime());
            }
            self.watch = Some((uid, watch));
        }
        self.present = true;
    }

    fn leave(&mut self) {
        if let Some((uid, watch)) = self.watch.take()
            && let Some(profile) = watch.finish()
        {
            self.disk
                .put(self.paths.profile(uid), Some(profile.to_bytes()));
        }
    }

    fn score(&mut self, readings: &[signals::Reading]) {
        if let Some((uid, watch)) = self.watch.as_mut().filter(|_| self.present) {
            // The watch keeps time by readings, so cannot know how late the first of them comes.
            if readings.iter().any(|reading| reading.motion.is_some())
                && self
                    .silent_since_password
                    .take()
                    .is_some_and(|then| clock::uptime().saturating_sub(then) > LOGIN_TAKES)
            {
                watch.acquit();
            }
            for finding in readings.iter().filter_map(|reading| watch.reading(reading)) {
                let _ = self.events.send((*uid, Event::Finding(finding)));
            }
        }
    }

    fn note(&mut self, status: SensorStatus, judges: bool) {
        log::info!(
            "sensor {} is {}: {}",
            status.name,
            status.state,
            status.detail
        );
        match (status.state, &self.watch) {
            (SensorState::Lost, Some((uid, _))) if judges && self.is_judging() => {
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
        self.snapshot.lock().sensors.clear();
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
