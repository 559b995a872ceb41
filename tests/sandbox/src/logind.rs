//! A stand-in for systemd-logind: one seat, and the part of the interface that riskd uses.

use crate::bus::Bus;
use anyhow::Result;
use nix::time::{ClockId, clock_gettime};
use std::collections::BTreeMap;
use std::time::Duration;
use zbus::object_server::{InterfaceRef, SignalEmitter};
use zbus::{Connection, block_on, fdo, interface};
use zbus::{ObjectPath, OwnedObjectPath};

const ROOT: &str = "/org/freedesktop/login1";
const SEAT: &str = "seat0";

/// The stand-in's controls.
pub struct Logind {
    connection: Connection,
    manager: InterfaceRef<Manager>,
}

impl Logind {
    pub(crate) fn start(bus: &Bus) -> Result<Self> {
        block_on(async {
            let builder = bus.connect().serve_at(ROOT, Manager::default());
            let connection = builder.name("org.freedesktop.login1").build().await?;
            let manager = connection.object_server().interface(ROOT).await?;
            Ok(Self {
                connection,
                manager,
            })
        })
    }

    /// Opens a session and gives its id. A local one takes the seat.
    pub fn open(&self, name: &str, uid: u32, remote: bool) -> Result<String> {
        let started = Duration::from(clock_gettime(ClockId::CLOCK_MONOTONIC)?);
        let id = block_on(async {
            let mut manager = self.manager.get_mut().await;
            manager.opened += 1;
            let session = Session {
                id: format!("c{}", manager.opened),
                name: name.into(),
                uid,
                remote,
                active: remote,
                locked: false,
                locked_hint: false,
                started_us: started.as_micros().try_into()?,
            };
            let (id, path) = (session.id.clone(), path("session", &session.id));
            let server = self.connection.object_server();
            server.at(&path, session).await?;
            manager
                .sessions
                .insert(id.clone(), server.interface(&path).await?);
            Manager::session_new(self.manager.signal_emitter(), &id, &path).await?;
            anyhow::Ok(id)
        })?;
        if !remote {
            self.activate(&id)?;
        }
        Ok(id)
    }

    /// Gives the seat to a session, as switching terminals does.
    pub fn activate(&self, id: &str) -> Result<()> {
        block_on(async {
            for reference in self.manager.get().await.sessions.values() {
                let mut session = reference.get_mut().await;
                let active = session.remote || session.id == id;
                if std::mem::replace(&mut session.active, active) != active {
                    session.active_changed(reference.signal_emitter()).await?;
                    session.state_changed(reference.signal_emitter()).await?;
                }
            }
            Ok(())
        })
    }

    /// Ends a session.
    pub fn close(&self, id: &str) -> Result<()> {
        block_on(async {
            let path = path("session", id);
            self.manager.get_mut().await.sessions.remove(id);
            self.connection
                .object_server()
                .remove::<Session, _>(&path)
                .await?;
            Ok(Manager::session_removed(self.manager.signal_emitter(), id, &path).await?)
        })
    }

    /// Emits Unlock, as `loginctl unlock-session` does for the session's owner.
    pub fn unlock(&self, id: &str) -> Result<()> {
        Ok(block_on(async {
            self.manager.get().await.unlock_session(id).await
        })?)
    }

    /// Emits Lock, as `loginctl lock-session` does.
    pub fn lock(&self, id: &str) -> Result<()> {
        Ok(block_on(async {
            self.manager.get().await.lock_session(id).await
        })?)
    }

    /// The session's LockedHint.
    pub fn is_marked_locked(&self, id: &str) -> Result<bool> {
        block_on(async {
            Ok(self
                .manager
                .get()
                .await
                .session(id)?
                .get()
                .await
                .locked_hint)
        })
    }

    /// Whether the session's last signal was Lock.
    pub fn is_locked(&self, id: &str) -> Result<bool> {
        block_on(async { Ok(self.manager.get().await.session(id)?.get().await.locked) })
    }
}

fn path(kind: &str, name: &str) -> OwnedObjectPath {
    ObjectPath::from_string_unchecked(format!("{ROOT}/{kind}/{name}")).into()
}

#[derive(Default)]
struct Manager {
    sessions: BTreeMap<String, InterfaceRef<Session>>,
    opened: u32,
}

impl Manager {
    fn session(&self, id: &str) -> fdo::Result<&InterfaceRef<Session>> {
        let unknown = || fdo::Error::Failed(format!("No session '{id}' known"));
        self.sessions.get(id).ok_or_else(unknown)
    }
}

#[interface(name = "org.freedesktop.login1.Manager")]
impl Manager {
    async fn list_sessions(&self) -> Vec<(String, u32, String, String, OwnedObjectPath)> {
        let mut list = Vec::new();
        for (id, session) in &self.sessions {
            let session = session.get().await;
            let (name, (seat, _)) = (session.name.clone(), session.seat());
            list.push((id.clone(), session.uid, name, seat, path("session", id)));
        }
        list
    }

    async fn lock_session(&self, id: &str) -> fdo::Result<()> {
        let session = self.session(id)?;
        session.get_mut().await.locked = true;
        Ok(Session::lock(session.signal_emitter()).await?)
    }

    async fn unlock_session(&self, id: &str) -> fdo::Result<()> {
        let session = self.session(id)?;
        session.get_mut().await.locked = false;
        Ok(Session::unlock(session.signal_emitter()).await?)
    }

    #[zbus(signal)]
    async fn session_new(
        emitter: &SignalEmitter<'_>,
        id: &str,
        path: &ObjectPath<'_>,
    ) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn session_removed(
        emitter: &SignalEmitter<'_>,
        id: &str,
        path: &ObjectPath<'_>,
    ) -> zbus::Result<()>;
}

struct Session {
    id: String,
    name: String,
    uid: u32,
    remote: bool,
    active: bool,
    locked: bool,
    locked_hint: bool,
    started_us: u64,
}

#[interface(name = "org.freedesktop.login1.Session")]
impl Session {
    #[zbus(property)]
    fn id(&self) -> &str {
        &self.id
    }

    #[zbus(property)]
    fn user(&self) -> (u32, OwnedObjectPath) {
        (self.uid, path("user", &format!("_{}", self.uid)))
    }

    #[zbus(property)]
    fn name(&self) -> &str {
        &self.name
    }

    #[zbus(property)]
    fn class(&self) -> &str {
        "user"
    }

    #[zbus(property)]
    fn remote(&self) -> bool {
        self.remote
    }

    #[zbus(property)]
    fn remote_host(&self) -> &str {
        if self.remote { "192.0.2.1" } else { "" }
    }

    #[zbus(property)]
    fn active(&self) -> bool {
        self.active
    }

    #[zbus(property)]
    fn state(&self) -> &str {
        if self.active { "active" } else { "online" }
    }

    #[zbus(property)]
    fn seat(&self) -> (String, OwnedObjectPath) {
        if self.remote {
            (String::new(), OwnedObjectPath::default())
        } else {
            (SEAT.into(), path("seat", SEAT))
        }
    }

    #[zbus(property, name = "TTY")]
    fn tty(&self) -> &str {
        if self.remote { "pts/0" } else { "tty1" }
    }

    #[zbus(property)]
    fn timestamp_monotonic(&self) -> u64 {
        self.started_us
    }

    /// None, so that riskd never looks for a console.
    #[zbus(property, name = "VTNr")]
    fn vt(&self) -> u32 {
        0
    }

    #[zbus(property)]
    fn locked_hint(&self) -> bool {
        self.locked_hint
    }

    #[zbus(name = "SetLockedHint")]
    async fn mark(
        &mut self,
        locked: bool,
        #[zbus(signal_emitter)] emitter: SignalEmitter<'_>,
    ) -> fdo::Result<()> {
        self.locked_hint = locked;
        Ok(self.locked_hint_changed(&emitter).await?)
    }

    #[zbus(signal)]
    async fn lock(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;

    #[zbus(signal)]
    async fn unlock(emitter: &SignalEmitter<'_>) -> zbus::Result<()>;
}
