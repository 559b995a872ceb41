//! What riskd asks of the service manager: to run the warden, and to freeze sessions.
//!
//! While someone else uses the device, switching terminals has to work, so a locked session is
//! one key press from the display. Frozen, it draws nothing and reads nothing in the moment that
//! riskd takes to cover it again.

use crate::daemon::Daemon;
use crate::sessions::Session;
use crate::{console, logind};
use anyhow::Context;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use tokio::sync::Notify;
use zbus::Connection;

const WARDEN: &str = "risklock.service";

#[derive(Default)]
pub struct Systemd {
    bus: Mutex<Option<Connection>>,
    errand: Notify,
    warden_wanted: AtomicBool,
    /// By session. One that is missing may have been frozen by an earlier riskd.
    frozen: Mutex<HashMap<String, bool>>,
}

/// Runs until it is dropped.
pub async fn serve(bus: &Connection, daemon: &Daemon) -> anyhow::Result<()> {
    let systemd = &daemon.systemd;
    *systemd.bus.lock() = Some(bus.clone());
    // The last connection may have gone in the middle of an errand.
    if daemon.screen.is_up() {
        systemd.wake(true);
    }
    let mut last_error = None;
    loop {
        systemd.errand.notified().await;
        let started = match systemd.warden_wanted.swap(false, Ordering::Relaxed) {
            true => systemd.call("StartUnit", &(WARDEN, "replace")).await,
            false => Ok(()),
        };
        let parked = systemd.park(daemon, !daemon.screen.holds()).await;
        let error = started.and(parked).err().map(|error| format!("{error:#}"));
        if let Some(error) = error.as_ref().filter(|_| error != last_error) {
            log::error!("{error}");
        }
        last_error = error;
    }
}

impl Systemd {
    /// Has [`serve`] look at the sessions again, and start the warden if that is wanted.
    pub fn wake(&self, warden_wanted: bool) {
        self.warden_wanted
            .fetch_or(warden_wanted, Ordering::Relaxed);
        self.errand.notify_one();
    }

    /// Thaws the sessions of whoever is free and, if the console is or will be `open`, freezes the rest.
    pub async fn park(&self, daemon: &Daemon, open: bool) -> anyhow::Result<()> {
        let logins = daemon.device.sessions.on_console().unwrap_or_default();
        self.frozen
            .lock()
            .retain(|id, _| logins.iter().any(|session| session.id == *id));
        let mut result = Ok(());
        for session in &logins {
            let is_restricted = daemon.restriction(session.uid).is_some();
            if open || !is_restricted {
                result = result.and(self.set_frozen(daemon, session, is_restricted).await);
            }
        }
        result
    }

    /// Logs a session out.
    pub async fn terminate(&self, daemon: &Daemon, session: &Session) -> anyhow::Result<()> {
        self.set_frozen(daemon, session, false).await?;
        logind::call(&self.bus()?, "TerminateSession", &session.id).await?;
        Ok(())
    }

    async fn set_frozen(
        &self,
        daemon: &Daemon,
        session: &Session,
        frozen: bool,
    ) -> anyhow::Result<()> {
        let was_frozen = self.frozen.lock().get(&session.id).copied();
        if was_frozen == Some(frozen) {
            return Ok(());
        }
        if was_frozen == Some(true) {
            let _ = console::discard_input(&daemon.paths, session.vt);
        }
        let result = self
            .call(
                if frozen { "FreezeUnit" } else { "ThawUnit" },
                &session.scope(),
            )
            .await;
        // A thaw on the off chance fails for a session that is still starting.
        if frozen || was_frozen.is_some() {
            result?;
        }
        self.frozen.lock().insert(session.id.clone(), frozen);
        Ok(())
    }

    async fn call(
        &self,
        method: &str,
        body: &(impl serde::Serialize + zbus::wire::DynamicType),
    ) -> anyhow::Result<()> {
        let (bus, name) = (self.bus()?, Some("org.freedesktop.systemd1"));
        let manager = Some("org.freedesktop.systemd1.Manager");
        let reply = bus
            .call_method(name, "/org/freedesktop/systemd1", manager, method, body)
            .await;
        reply
            .map(drop)
            .with_context(|| format!("systemd refuses {method}"))
    }

    fn bus(&self) -> anyhow::Result<Connection> {
        self.bus.lock().clone().context("The system bus is away")
    }
}
