//! When the lock screen is up, for whom, and what it says.

mod devices;
mod notice;
mod recovery;
mod sharing;

use super::Daemon;
use crate::console::{self, Orders};
use crate::directory::Key;
use crate::disk::Disk;
use crate::sessions::Session;
use crate::{Paths, clock, polkit};
use anyhow::Context;
use parking_lot::Mutex;
use policy::Restriction;
use protocol::Uid;
use protocol::lock::{Cause, Screen};
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A login screen that nobody uses gives way to the lock of a session behind it.
const LOGIN_SCREEN_LINGERS: Duration = Duration::from_secs(60);
/// logind starts a getty on these.
const TEXT_LOGINS: std::ops::RangeInclusive<u16> = 1..=6;

pub struct Guard {
    /// Present while the screen is up.
    orders: Mutex<Option<Orders>>,
    /// A desktop whose user has not had the notice, and since when it has been seen.
    newcomer: Mutex<Option<(String, Instant)>>,
    /// A switch can take a while, so it has a thread.
    console: Disk,
    has_failed: Arc<AtomicBool>,
}

impl Guard {
    /// Takes over a screen that an earlier riskd left up.
    pub fn start(paths: &Paths) -> io::Result<Self> {
        let orders = Orders::read(paths)
            .ok()
            .filter(|orders| orders.screen.is_some());
        Ok(Self {
            orders: Mutex::new(orders),
            newcomer: Mutex::default(),
            console: Disk::start()?,
            has_failed: Arc::default(),
        })
    }

    pub fn is_up(&self) -> bool {
        self.orders.lock().is_some()
    }

    /// Whether it is up, and the kernel has not refused us the console.
    pub fn holds(&self) -> bool {
        self.is_up() && !self.has_failed.load(Ordering::Relaxed)
    }

    /// Whose session it covers, and why.
    pub fn covered(&self) -> Option<(Uid, Cause)> {
        let orders = self.orders.lock().clone()?;
        Some((orders.uid, orders.screen?.cause))
    }

    pub fn reader_of_notice(&self) -> Option<Uid> {
        self.covered()
            .filter(|(_, cause)| matches!(cause, Cause::Notice(_)))
            .map(|(uid, _)| uid)
    }

    /// Waits, briefly, until the console is as it was last told to be.
    pub async fn settled(&self) {
        self.console.flush().await;
    }
}

impl Daemon {
    /// Raises, updates or opens the lock screen. Calling it again changes nothing.
    pub(super) fn guard_screen(&self) {
        let decided = Instant::now();
        if let Some(logins) = self.device.sessions.on_console() {
            self.challenge_if_ledger_was_lost();
            match self
                .session_to_cover(&logins)
                .and_then(|session| Some((session, self.describe(session.uid)?)))
            {
                Some((session, screen)) => self.cover(session, screen, decided),
                None if self.must_stay_up() => {}
                None => self.uncover(&logins, false),
            }
            self.tell_peripherals(&logins);
            self.systemd.wake(self.screen.is_up());
        }
        let restricted: Vec<_> = self
            .device
            .ledger
            .lock()
            .engine
            .restricted()
            .map(|(uid, _)| uid)
            .collect();
        let accounts = restricted
            .into_iter()
            .filter(|_| self.is_enabled())
            .filter_map(|uid| self.account(&Key::Id(uid)));
        polkit::restrict(&self.paths, &accounts.map(|account| account.name).collect());
    }

    /// When a locked session ends by itself, opening the console would expose the others.
    fn must_stay_up(&self) -> bool {
        let covered = self.screen.covered().filter(|_| self.is_enabled());
        covered.is_some_and(|(uid, _)| {
            self.device.ledger.restriction(uid).is_some() && self.lock_everyone_but(None).is_err()
        })
    }

    fn session_to_cover<'a>(&self, logins: &'a [Session]) -> Option<&'a Session> {
        let is_restricted = |session: &&Session| {
            self.is_enabled() && self.device.ledger.restriction(session.uid).is_some()
        };
        let active = logins.iter().find(|session| session.active);
        if let Some(session) = active.filter(is_restricted) {
            return Some(session);
        }
        // On its own line, or the mutex would stay locked through the block, which takes it again.
        let orders = self.screen.orders.lock().clone();
        if let Some(orders) = orders {
            let session = logins
                .iter()
                .find(|session| session.scope() == orders.scope);
            return session.filter(|session| {
                is_restricted(session) || self.screen.reader_of_notice().is_some()
            });
        }
        match active {
            Some(session) => self.is_ready_for_notice(session).then_some(session),
            None if self.peripherals.idle()? >= LOGIN_SCREEN_LINGERS => {
                logins.iter().find(is_restricted)
            }
            None => None,
        }
    }

    fn describe(&self, uid: Uid) -> Option<Screen> {
        let (config, account) = (self.config(), self.account(&Key::Id(uid)));
        let cause = match self.device.ledger.restriction(uid) {
            Some(state @ Restriction::Challenged { reason, failures }) => Cause::Challenge {
                reason,
                failed: failures > 0,
                tries_left: state.tries_left(&config)?,
            },
            Some(state @ Restriction::Held { reason, .. }) => {
                let until = clock::uptime() + state.wait(self.device.ledger.now())?;
                // Whole seconds, so that the orders do not change with every look at the clock.
                Cause::Hold {
                    reason,
                    until: Duration::from_secs(until.as_secs() + 1),
                }
            }
            None => Cause::Notice(self.untold(uid)?),
        };
        let identity = account
            .as_ref()
            .and_then(|account| account.identity.as_ref());
        Some(Screen {
            user: account
                .as_ref()
                .map_or(uid.to_string(), |account| account.name.clone()),
            real_name: identity
                .map(|identity| identity.user.real_name.chars().take(100).collect())
                .unwrap_or_default(),
            cause,
            offline: identity
                .and(self.realm())
                .is_some_and(|realm| realm.directory.fault().is_some()),
            has_supervisors: !config.supervisors.is_empty(),
            takes_heartbeat: self.heart_tries(uid) > 0,
            help: config.lock.help.clone(),
            rotation: config.lock.rotation,
            blank_after: config.lock.blank_after,
        })
    }

    fn cover(&self, session: &Session, screen: Screen, decided: Instant) {
        let is_lock = !matches!(screen.cause, Cause::Notice(_));
        let orders = Orders {
            screen: Some(screen),
            uid: session.uid,
            scope: session.scope(),
            return_vt: session.vt,
            by_password: is_lock,
            to_login: false,
        };
        let (paths, has_failed) = (self.paths.clone(), Arc::clone(&self.screen.has_failed));
        self.screen.console.run(move || {
            let seized = console::seize(&paths);
            has_failed.store(seized.is_err(), Ordering::Relaxed);
            if seized.context("cannot seize the lock's terminal")? {
                log::info!(
                    "the session is hidden {} ms after the decision",
                    decided.elapsed().as_millis()
                );
            }
            Ok(())
        });
        self.issue(&orders);
        *self.screen.orders.lock() = Some(orders);
        if is_lock {
            self.device.ledger.set_left_locked(true);
        }
    }

    fn uncover(&self, logins: &[Session], to_login: bool) {
        let Some(mut orders) = self.screen.orders.lock().take() else {
            return;
        };
        orders.screen = None;
        orders.by_password &= self.is_enabled();
        if to_login || logins.iter().all(|session| session.scope() != orders.scope) {
            let mut free = TEXT_LOGINS.filter(|&vt| logins.iter().all(|session| session.vt != vt));
            (orders.to_login, orders.return_vt) = (true, free.next().unwrap_or(orders.return_vt));
        }
        self.issue(&orders);
        self.peripherals.note_input();
        self.systemd.wake(true);
    }

    fn issue(&self, orders: &Orders) {
        if let Err(error) = orders.issue(&self.paths) {
            log::error!("cannot write the lock screen's orders: {error}");
        }
    }
}
