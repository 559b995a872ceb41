//! Follows logind's sessions, and locks them.

use crate::daemon::Daemon;
use crate::sessions::Session;
use anyhow::Context;
use futures_util::StreamExt;
use parking_lot::Mutex;
use policy::Event;
use protocol::{Level, Reason};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;
use tokio::sync::Notify;
use zbus::fdo::Error::{UnknownInterface, UnknownObject};
use zbus::{Connection, MatchRule, Message, MessageStream, OwnedObjectPath, OwnedVariant};

const NAME: &str = "org.freedesktop.login1";
const MANAGER: &str = "/org/freedesktop/login1";
const SESSION: &str = "org.freedesktop.login1.Session";
/// Not every change comes with a signal.
const RESURVEY: Duration = Duration::from_secs(60);
const RETRY: Duration = Duration::from_secs(2);
const MAX_HINTS: usize = 64;

/// What signals say should be looked at. Anyone can send a signal, so none is believed.
#[derive(Default)]
struct Hints {
    everything: bool,
    /// Some were dropped, and an Unlock may have been among them.
    overflowed: bool,
    changed: HashSet<String>,
    unlocked: HashSet<String>,
    /// Unlike the rest, these two are facts: only logind's own broadcasts set them.
    asked_to_lock: HashSet<String>,
    sleeping: Option<bool>,
}

struct Follower<'a> {
    bus: &'a Connection,
    daemon: &'a Daemon,
    sessions: BTreeMap<String, Session>,
    /// While we hold this, a suspend waits for us.
    inhibitor: Option<zbus::OwnedFd>,
    sleeping: bool,
    /// The sessions that logind has been told to lock.
    locked: &'a mut HashSet<String>,
}

/// Runs until the bus goes away. `locked` is for the next run, which must unlock those sessions.
pub async fn follow(
    bus: &Connection,
    daemon: &Daemon,
    locked: &mut HashSet<String>,
) -> anyhow::Result<()> {
    let signals = || MatchRule::builder().msg_type(zbus::message::Type::Signal);
    let own = signals().sender(NAME).path_namespace(MANAGER).build()?;
    let restarts = signals()
        .sender("org.freedesktop.DBus")
        .member("NameOwnerChanged")
        .arg(0, NAME)
        .build()?;
    let mut signals = futures_util::stream::select(
        MessageStream::for_match_rule(own, bus, None).await?,
        MessageStream::for_match_rule(restarts, bus, None).await?,
    );
    let (hints, hinted) = (Mutex::new(Hints::default()), Notify::new());
    // Apart from the calls, because a full signal queue would hold up their replies.
    let listen = async {
        while let Some(Ok(signal)) = signals.next().await {
            hints.lock().note(&signal);
            hinted.notify_one();
        }
    };
    let follower = Follower {
        bus,
        daemon,
        sessions: BTreeMap::new(),
        inhibitor: None,
        sleeping: false,
        locked,
    };
    tokio::select! {
            // The echo of our own Lock must be noted while the session still counts as locked.
    biased;
    () = listen => anyhow::bail!("the system bus has gone"),
            () = follower.run(&hints, &hinted) => Ok(()),
        }
}

impl Hints {
    fn note(&mut self, signal: &Message) {
        let header = signal.header();
        let path = header.path().map(ToString::to_string).unwrap_or_default();
        match header.member().map_or("", |member| member.as_str()) {
            "NameOwnerChanged" => {
                self.everything = true;
                // A new logind never announces the waking from an old one's suspend.
                if header.destination().is_none() {
                    self.sleeping = Some(false);
                }
            }
            "Lock" if header.destination().is_none() => drop(self.asked_to_lock.insert(path)),
            "PrepareForSleep" if header.destination().is_none() => {
                self.sleeping = signal.body().deserialize().ok()
            }
            _ if self.changed.len() + self.unlocked.len() >= MAX_HINTS => {
                (self.everything, self.overflowed) = (true, true)
            }
            "SessionNew" | "SessionRemoved" => {
                let body = signal.body().deserialize::<(String, OwnedObjectPath)>();
                self.changed.extend(body.map(|(_, path)| path.to_string()));
            }
            "PropertiesChanged" if path.contains("/session/") => drop(self.changed.insert(path)),
            "Unlock" => drop(self.unlocked.insert(path)),
            _ => {}
        }
    }
}

impl Follower<'_> {
    async fn run(mut self, hints: &Mutex<Hints>, hinted: &Notify) {
        let mut decisions = self.daemon.decisions.subscribe();
        let mut resurvey = std::pin::pin!(tokio::time::sleep(Duration::ZERO));
        let mut was_failing = false;
        loop {
            tokio::select! {
                            () = hinted.notified() => {}
            () = self.daemon.reloaded.notified() => {}
                            () = &mut resurvey => {
                                hints.lock().everything = true;
                                resurvey.set(tokio::time::sleep(RESURVEY));
                            }
                            decision = decisions.recv() => if let Ok((uid, decision)) = decision && decision.level == Level::High {
                                self.locked.retain(|path| self.sessions.get(path).is_some_and(|session| session.uid != uid));
                            },
                        }
            let hints = std::mem::take(&mut *hints.lock());
            let asked_to_lock = &hints.asked_to_lock - self.locked;
            self.sleeping = hints.sleeping.unwrap_or(self.sleeping);
            let result = self.look(hints).await;
            self.obey(&asked_to_lock);
            let result = result
                .and(self.guard_sleep().await)
                .and(self.enforce().await);
            if let Err(error) = &result {
                if !was_failing {
                    log::error!("logind: {error:#}");
                }
                let retry = resurvey.deadline().min(tokio::time::Instant::now() + RETRY);
                resurvey.as_mut().reset(retry);
            }
            was_failing = result.is_err();
        }
    }

    async fn look(&mut self, mut hints: Hints) -> anyhow::Result<()> {
        let is_in_doubt = |path: &String| hints.overflowed || hints.unlocked.contains(path);
        self.locked.retain(|path| !is_in_doubt(path));
        if hints.everything {
            let list = call(self.bus, "ListSessions", &()).await?;
            let list: Vec<(String, u32, String, String, OwnedObjectPath)> =
                list.body().deserialize()?;
            hints.changed = list
                .into_iter()
                .map(|(.., path)| path.to_string())
                .collect();
            self.sessions.retain(|path, _| hints.changed.contains(path));
        } else if hints.changed.is_empty() {
            return Ok(());
        }
        for path in hints.changed {
            match self.session(&path).await? {
                Some(session) => self.sessions.insert(path, session),
                None => self.sessions.remove(&path),
            };
        }
        self.locked.retain(|path| self.sessions.contains_key(path));
        self.daemon
            .device
            .sessions
            .replace(self.sessions.values().cloned().collect());
        self.daemon.follow();
        Ok(())
    }

    /// `loginctl lock-session`, and desktops that do the same.
    fn obey(&self, asked_to_lock: &HashSet<String>) {
        let sessions = asked_to_lock
            .iter()
            .filter_map(|path| self.sessions.get(path));
        for session in sessions.filter(|session| session.is_login() && session.is_local()) {
            self.daemon
                .apply(session.uid, Event::Doubt(Reason::Requested), None);
        }
    }

    /// Makes a suspend wait until the console is locked.
    async fn guard_sleep(&mut self) -> anyhow::Result<()> {
        let logins = self.daemon.device.sessions.on_console().unwrap_or_default();
        if logins.is_empty() || !self.daemon.is_enabled() || !self.daemon.config().lock.on_suspend {
            self.inhibitor = None;
        } else if self.sleeping {
            for session in logins {
                self.daemon
                    .apply(session.uid, Event::Doubt(Reason::Suspend), None);
            }
            self.daemon.screen.settled().await;
            self.inhibitor = None;
        } else if self.inhibitor.is_none() {
            let request = ("sleep", "riskauth", "Locking the device", "delay");
            self.inhibitor = Some(
                call(self.bus, "Inhibit", &request)
                    .await?
                    .body()
                    .deserialize()?,
            );
        }
        Ok(())
    }

    /// Locks each session of whoever is challenged or held, and unlocks those that were.
    async fn enforce(&mut self) -> anyhow::Result<()> {
        let mut result = anyhow::Ok(());
        for (path, session) in self
            .sessions
            .iter()
            .filter(|(_, session)| session.is_login())
        {
            let must_lock = self.daemon.restriction(session.uid).is_some();
            // A user can clear the hint. One that we did not set is their own locker's.
            if session.is_local()
                && must_lock != session.locked_hint
                && (must_lock || self.locked.contains(path))
            {
                let marking = self.bus.call_method(
                    Some(NAME),
                    path.as_str(),
                    Some(SESSION),
                    "SetLockedHint",
                    &must_lock,
                );
                result = result.and(marking.await.map(drop).context("SetLockedHint"));
            }
            if must_lock == self.locked.contains(path) {
                continue;
            }
            let method = if must_lock {
                "LockSession"
            } else {
                "UnlockSession"
            };
            match call(self.bus, method, &session.id).await {
                Ok(_) if must_lock => drop(self.locked.insert(path.clone())),
                Ok(_) => drop(self.locked.remove(path)),
                Err(error) => {
                    result = Err(error).with_context(|| format!("{method} {}", session.id))
                }
            }
        }
        result
    }

    async fn session(&self, path: &str) -> anyhow::Result<Option<Session>> {
        let properties = Some("org.freedesktop.DBus.Properties");
        let reply = match self
            .bus
            .call_method(Some(NAME), path, properties, "GetAll", &SESSION)
            .await
        {
            Err(zbus::Error::FDO(error))
                if matches!(*error, UnknownObject(_) | UnknownInterface(_)) =>
            {
                return Ok(None);
            }
            reply => reply?,
        };
        let mut properties: HashMap<String, OwnedVariant> = reply.body().deserialize()?;
        let mut take = |name: &str| {
            properties
                .remove(name)
                .with_context(|| format!("{path} has no {name}"))
        };
        Ok(Some(Session {
            id: take("Id")?.try_into()?,
            uid: <(u32, OwnedObjectPath)>::try_from(take("User")?)?.0,
            class: take("Class")?.try_into()?,
            remote: take("Remote")?.try_into()?,
            remote_host: take("RemoteHost")?.try_into()?,
            active: take("Active")?.try_into()?,
            closing: String::try_from(take("State")?)? == "closing",
            has_seat: !<(String, OwnedObjectPath)>::try_from(take("Seat")?)?
                .0
                .is_empty(),
            has_terminal: !String::try_from(take("TTY")?)?.is_empty(),
            vt: u32::try_from(take("VTNr")?)?.try_into()?,
            locked_hint: take("LockedHint")?.try_into()?,
            since: take("TimestampMonotonic")?.try_into()?,
        }))
    }
}

/// Calls a method of logind's manager.
pub async fn call(
    bus: &Connection,
    method: &str,
    body: &(impl serde::Serialize + zbus::wire::DynamicType),
) -> zbus::Result<Message> {
    let manager = Some("org.freedesktop.login1.Manager");
    bus.call_method(Some(NAME), MANAGER, manager, method, body)
        .await
}
