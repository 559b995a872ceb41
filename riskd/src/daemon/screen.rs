//! When the lock screen is up, for whom, and what it says.

use super::{Account, Daemon};
use crate::console::{self, Orders};
use crate::directory::Key;
use crate::disk::Disk;
use crate::peripherals::Wanted;
use crate::sessions::Session;
use crate::{Paths, clock, polkit};
use anyhow::{Context, ensure};
use parking_lot::Mutex;
use policy::{Event, Restriction};
use protocol::lock::{self, Cause, Screen};
use protocol::{Level, Reason, Signal, Uid};
use std::io;
use std::time::{Duration, Instant};

/// A login screen that nobody uses gives way to the lock of a session behind it.
const LOGIN_SCREEN_LINGERS: Duration = Duration::from_secs(60);
/// A compositor that loses its terminal while it starts gives up.
const DESKTOP_STARTS_IN: Duration = Duration::from_secs(5);
/// logind starts a getty on these.
const TEXT_LOGINS: std::ops::RangeInclusive<u16> = 1..=6;

pub struct Guard {
    /// Present while the screen is up.
    orders: Mutex<Option<Orders>>,
    /// A desktop whose user has not had the notice, and since when it has been seen.
    newcomer: Mutex<Option<(String, Instant)>>,
    /// A switch can take a while, so it has a thread.
    console: Disk,
}

impl Guard {
    /// Takes over a screen that an earlier riskd left up.
    pub fn start(paths: &Paths) -> io::Result<Self> {
        let orders = Orders::read(paths).ok().filter(|orders| orders.screen.is_some());
        Ok(Self { orders: Mutex::new(orders), newcomer: Mutex::default(), console: Disk::start()? })
    }

    pub fn is_up(&self) -> bool {
        self.orders.lock().is_some()
    }

    /// Whose session it covers, and why.
    pub fn covered(&self) -> Option<(Uid, Cause)> {
        let orders = self.orders.lock().clone()?;
        Some((orders.uid, orders.screen?.cause))
    }

    pub fn reader_of_notice(&self) -> Option<Uid> {
        self.covered().filter(|(_, cause)| matches!(cause, Cause::Notice(_))).map(|(uid, _)| uid)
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
            match self.session_to_cover(&logins).and_then(|session| Some((session, self.describe(session.uid)?))) {
                Some((session, screen)) => self.cover(session, screen, decided),
                None => self.uncover(&logins, false),
            }
            self.tell_peripherals(&logins);
            self.systemd.wake(self.screen.is_up());
        }
        let restricted: Vec<_> = self.device.ledger.lock().engine.restricted().map(|(uid, _)| uid).collect();
        let accounts = restricted.into_iter().filter(|_| self.is_enabled()).filter_map(|uid| self.account(&Key::Id(uid)));
        polkit::restrict(&self.paths, &accounts.map(|account| account.name).collect());
    }

    /// A screen that is up stays up, even if the record of why has been lost.
    pub fn restore_screen(&self) {
        if let Some((uid, Cause::Challenge { reason, .. } | Cause::Hold { reason, .. })) = self.screen.covered() {
            self.apply(uid, Event::Lock(reason), None);
        }
    }

    /// Locks everyone who has a session here, and opens the console to the login screen.
    pub async fn switch_user(&self) -> anyhow::Result<()> {
        self.lock_everyone_but(None)?;
        self.systemd.park(self, true).await?;
        self.show_login();
        Ok(())
    }

    /// Logs out a user whose password has just been checked.
    pub async fn end_shift(&self, uid: Uid) -> anyhow::Result<()> {
        self.lock_everyone_but(Some(uid))?;
        for session in self.device.sessions.matching(|s| s.uid == uid && s.is_login() && s.is_local()) {
            self.systemd.terminate(self, &session).await?;
        }
        // At once: the display manager is about to ask for a terminal.
        self.show_login();
        self.apply(uid, Event::RightPassword, None);
        Ok(())
    }

    /// Puts up the notice over a desktop whose user has not had it.
    pub(super) fn offer_notice(&self) {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        let is_new = |session: &&Session| session.active && self.untold(session.uid).is_some() && console::is_graphical(&self.paths, session.vt);
        let session = logins.iter().find(is_new);
        let mut newcomer = self.screen.newcomer.lock();
        *newcomer = session.map(|session| {
            newcomer.take().filter(|(id, _)| *id == session.id).unwrap_or((session.id.clone(), Instant::now()))
        });
    }

    pub fn acknowledge_notice(&self) {
        if let Some(uid) = self.screen.reader_of_notice() {
            self.mark_told(uid);
            self.guard_screen();
        }
    }

    /// The notice's text, if this account has not had it. Now it has.
    pub fn tell_notice(&self, account: &Account) -> Vec<String> {
        let notice = self.untold(account.uid).inspect(|_| self.mark_told(account.uid));
        notice.map(|signals| lock::notice(&signals)).unwrap_or_default()
    }

    pub(super) fn lock_if_idle(&self, uid: Uid) {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        let limit = self.config().lock.idle.filter(|_| logins.iter().any(|session| session.uid == uid));
        if limit.zip(self.peripherals.idle()).is_some_and(|(limit, idle)| idle >= limit) {
            self.peripherals.note_input();
            self.apply(uid, Event::Doubt(Reason::Idle), None);
        }
    }

    fn session_to_cover<'a>(&self, logins: &'a [Session]) -> Option<&'a Session> {
        let is_restricted = |session: &&Session| self.is_enabled() && self.device.ledger.restriction(session.uid).is_some();
        let active = logins.iter().find(|session| session.active);
        if let Some(session) = active.filter(is_restricted) {
            return Some(session);
        }
        if let Some(orders) = self.screen.orders.lock().clone() {
            let session = logins.iter().find(|session| session.scope() == orders.scope);
            return session.filter(|session| is_restricted(session) || self.screen.reader_of_notice().is_some());
        }
        let newcomer = self.screen.newcomer.lock().clone().filter(|(_, since)| since.elapsed() >= DESKTOP_STARTS_IN);
        match active {
            Some(session) => newcomer.is_some_and(|(id, _)| id == session.id).then_some(session),
            None if self.peripherals.idle()? >= LOGIN_SCREEN_LINGERS => logins.iter().find(is_restricted),
            None => None,
        }
    }

    fn describe(&self, uid: Uid) -> Option<Screen> {
        let (config, account) = (self.config(), self.account(&Key::Id(uid)));
        let cause = match self.device.ledger.restriction(uid) {
            Some(state @ Restriction::Challenged { reason, failures }) => {
                Cause::Challenge { reason, failed: failures > 0, tries_left: state.tries_left(&config)? }
            }
            Some(state @ Restriction::Held { reason, .. }) => {
                let until = clock::uptime() + state.wait(self.device.ledger.now())?;
                // Whole seconds, so that the orders do not change with every look at the clock.
                Cause::Hold { reason, until: Duration::from_secs(until.as_secs() + 1) }
            }
            None => Cause::Notice(self.untold(uid)?),
        };
        let identity = account.as_ref().and_then(|account| account.identity.as_ref());
        Some(Screen {
            user: account.as_ref().map_or(uid.to_string(), |account| account.name.clone()),
            real_name: identity.map(|identity| identity.user.real_name.chars().take(100).collect()).unwrap_or_default(),
            cause,
            offline: identity.and(self.realm()).is_some_and(|realm| realm.directory.fault().is_some()),
            has_supervisors: !config.supervisors.is_empty(),
            help: config.lock.help.clone(),
            rotation: config.lock.rotation,
            blank_after: config.lock.blank_after,
        })
    }

    fn cover(&self, session: &Session, screen: Screen, decided: Instant) {
        let is_lock = !matches!(screen.cause, Cause::Notice(_));
        let orders = Orders { screen: Some(screen), uid: session.uid, scope: session.scope(), return_vt: session.vt, to_login: false };
        let paths = self.paths.clone();
        self.screen.console.run(move || {
            if console::seize(&paths).context("cannot seize the lock's terminal")? {
                log::info!("the session is hidden {} ms after the decision", decided.elapsed().as_millis());
            }
            Ok(())
        });
        self.issue(&orders);
        let was_up = self.screen.orders.lock().replace(orders).is_some();
        if is_lock && !was_up {
            self.device.ledger.lock().left_locked = true;
            self.device.ledger.save();
        }
    }

    fn uncover(&self, logins: &[Session], to_login: bool) {
        let Some(mut orders) = self.screen.orders.lock().take() else {
            return;
        };
        orders.screen = None;
        if to_login || logins.iter().all(|session| session.scope() != orders.scope) {
            let mut free = TEXT_LOGINS.filter(|&vt| logins.iter().all(|session| session.vt != vt));
            (orders.to_login, orders.return_vt) = (true, free.next().unwrap_or(orders.return_vt));
        }
        self.issue(&orders);
        self.peripherals.note_input();
        self.systemd.wake(true);
    }

    fn show_login(&self) {
        self.uncover(&self.device.sessions.on_console().unwrap_or_default(), true);
    }

    /// Once switching works, any open session on another terminal is there for the taking.
    fn lock_everyone_but(&self, spared: Option<Uid>) -> anyhow::Result<()> {
        let logins = self.device.sessions.on_console().unwrap_or_default();
        for session in logins.iter().filter(|session| Some(session.uid) != spared && self.restriction(session.uid).is_none()) {
            let account = self.account(&Key::Id(session.uid));
            ensure!(
                account.is_some_and(|account| account.uid != 0 && self.can_unlock(&account)),
                "The session on terminal {} cannot be locked. Unlock the device and log that one out first",
                session.vt
            );
            self.apply(session.uid, Event::Lock(Reason::SwitchedUser), None);
        }
        Ok(())
    }

    fn issue(&self, orders: &Orders) {
        if let Err(error) = orders.issue(&self.paths) {
            log::error!("cannot write the lock screen's orders: {error}");
        }
    }

    fn tell_peripherals(&self, logins: &[Session]) {
        let local = self.device.sessions.matching(|s| s.is_login() && s.is_local());
        let restriction = |uid| self.device.ledger.restriction(uid).filter(|_| self.is_enabled());
        let free_user = self.device.sessions.at_device().filter(|&uid| restriction(uid).is_none());
        let restrictions = local.iter().filter(|_| free_user.is_none()).filter_map(|session| restriction(session.uid));
        // A light that burnt through every idle night would flatten the battery.
        let levels = restrictions.filter(|state| !state.reason().is_routine()).map(Restriction::level);
        self.peripherals.want(Wanted {
            light: levels.max().unwrap_or(Level::Low),
            input: self.is_enabled() && !logins.is_empty(),
            joystick_muted: self.is_enabled() && free_user.is_none(),
        });
    }

    /// What is measured of a user who has not been told.
    fn untold(&self, uid: Uid) -> Option<Vec<Signal>> {
        let is_due = uid != 0 && self.is_enabled() && !self.device.ledger.lock().told.contains(&uid);
        let account = is_due.then(|| self.account(&Key::Id(uid)))??;
        Some(self.config().watch_for(&account.name, &account.groups).signals).filter(|signals| !signals.is_empty())
    }

    fn mark_told(&self, uid: Uid) {
        self.device.ledger.lock().told.insert(uid);
        self.device.ledger.save();
    }
}
