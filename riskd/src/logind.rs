//! Follows logind's sessions, and locks them.

use crate::daemon::Daemon;
use crate::sessions::Session;
use anyhow::Context;
use futures_util::StreamExt;
use parking_lot::Mutex;
use protocol::Level;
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
}

struct Follower<'a> {
    bus: &'a Connection,
    daemon: &'a Daemon,
    sessions: BTreeMap<String, Session>,
    /// The sessions that logind has been told to lock.
    locked: HashSet<String>,
}

/// Runs until the bus goes away.
pub async fn follow(bus: &Connection, daemon: &Daemon) -> anyhow::Result<()> {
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
        locked: HashSet::new(),
    };
    tokio::select! {
        () = listen => anyhow::bail!("the system bus has gone"),
        () = follower.run(&hints, &hinted) => Ok(()),
    }
}

impl Hints {
    fn note(&mut self, signal: &Message) {
        let header = signal.header();
        let path = header.path().map(ToString::to_string).unwrap_or_default();
        match header.member().map_or("", |member| member.as_str()) {
            "NameOwnerChanged" => self.everything = true,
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
                () = &mut resurvey => {
                    hints.lock().everything = true;
                    resurvey.set(tokio::time::sleep(RESURVEY));
                }
                decision = decisions.recv() => if let Ok((uid, decision)) = decision && decision.level == Level::High {
                    self.locked.retain(|path| self.sessions.get(path).is_some_and(|session| session.uid != uid));
                },
            }
            let hints = std::mem::take(&mut *hints.lock());
            let result = self.look(hints).await.and(self.enforce().await);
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
            let list = self.call("ListSessions", &()).await?;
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

    /// Locks each session of whoever is challenged or held, and unlocks those that were.
    async fn enforce(&mut self) -> anyhow::Result<()> {
        let mut result = Ok(());
        for (path, session) in self
            .sessions
            .iter()
            .filter(|(_, session)| session.is_login())
        {
            let must_lock = self.daemon.restriction(session.uid).is_some();
            if must_lock == self.locked.contains(path) {
                continue;
            }
            let method = if must_lock {
                "LockSession"
            } else {
                "UnlockSession"
            };
            match self.call(method, &session.id).await {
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
            active: take("Active")?.try_into()?,
            closing: String::try_from(take("State")?)? == "closing",
            has_seat: !<(String, OwnedObjectPath)>::try_from(take("Seat")?)?
                .0
                .is_empty(),
            has_terminal: !String::try_from(take("TTY")?)?.is_empty(),
            since: take("TimestampMonotonic")?.try_into()?,
        }))
    }

    async fn call(
        &self,
        method: &str,
        body: &(impl serde::Serialize + zbus::wire::DynamicType),
    ) -> zbus::Result<Message> {
        let manager = Some("org.freedesktop.login1.Manager");
        self.bus
            .call_method(Some(NAME), MANAGER, manager, method, body)
            .await
    }
}
