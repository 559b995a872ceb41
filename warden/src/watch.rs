//! The warden's rounds: riskd's orders, a living `risklock`, and no remote desktop.

use crate::face::Face;
use crate::processes;
use protocol::lock::{Cause, Intent, NO_GRAPHICS, Screen, Update};
use protocol::socket::{Reply, Request};
use riskd::Paths;
use riskd::console::{self, Orders};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const ROUND: Duration = Duration::from_secs(1);
/// Longer than systemd takes to replace a riskd that has crashed or frozen.
const RESTART_TAKES: Duration = Duration::from_secs(10);
/// A `risklock` that dies this soon, this often, is run as text instead.
const SHORT_LIFE: Duration = Duration::from_secs(10);
const SHORT_LIVES: u32 = 3;
const RETRY_GRAPHICS: Duration = Duration::from_secs(60);

pub struct Watch {
    pub paths: Paths,
    orders: Orders,
    face: Option<(Face, Instant)>,
    short_lives: u32,
    /// What the face was last told.
    shown: Option<(Screen, bool)>,
    riskd_last_seen: Instant,
    riskd_answers: bool,
}

impl Watch {
    pub fn new(paths: Paths) -> Self {
        Self {
            orders: Orders::read(&paths).unwrap_or_default(),
            paths,
            face: None,
            short_lives: 0,
            shown: None,
            riskd_last_seen: Instant::now(),
            riskd_answers: true,
        }
    }

    pub fn is_on(&self) -> bool {
        self.orders.screen.is_some()
    }

    pub fn screen(&self) -> Option<&Screen> {
        self.orders.screen.as_ref()
    }

    /// Whether riskd has been away for longer than a restart takes.
    pub fn is_unattended(&self) -> bool {
        !self.riskd_answers && self.riskd_last_seen.elapsed() > RESTART_TAKES
    }

    /// Does rounds until `risklock` wants something. `None` if it dies or the lock is to open.
    pub fn next_intent(&mut self) -> Option<Intent> {
        loop {
            self.round();
            if !self.is_on() {
                return None;
            }
            let Some((face, _)) = &self.face else {
                std::thread::sleep(ROUND);
                return None;
            };
            match face.intents.recv_timeout(ROUND) {
                Ok(intent) => return Some(intent),
                Err(RecvTimeoutError::Timeout) if self.should_retry_graphics() => {
                    (self.face, self.short_lives) = (None, SHORT_LIVES - 1);
                    return None;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    self.bury_face();
                    return None;
                }
            }
        }
    }

    /// The rounds go on meanwhile, since listening to a heart takes longer than a restart of riskd.
    pub fn ask_riskd(&mut self, request: &Request, patience: Duration) -> std::io::Result<Reply> {
        let (socket, (answer, answered)) = (self.paths.socket(), mpsc::channel());
        std::thread::scope(|scope| {
            scope.spawn(move || answer.send(protocol::ask(&socket, request, patience)));
            loop {
                match answered.recv_timeout(ROUND) {
                    Err(RecvTimeoutError::Timeout) => self.round(),
                    reply => return reply.map_err(std::io::Error::other)?,
                }
            }
        })
    }

    pub fn round(&mut self) {
        self.show_orders();
        if self.is_on() {
            processes::pause_remote_desktops();
            self.riskd_answers = protocol::ask(&self.paths.socket(), &Request::Ping, ROUND).is_ok();
            if self.riskd_answers {
                self.riskd_last_seen = Instant::now();
            }
        }
    }

    /// Reads the orders again, and brings the screen in line with them.
    pub fn show_orders(&mut self) {
        match Orders::read(&self.paths) {
            Ok(orders) => self.orders = orders,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => self.orders.screen = None,
            // Orders that cannot be read are no order to open.
            Err(_) => {}
        }
        let Some(screen) = self.orders.screen.clone() else {
            return;
        };
        if self.face.is_none() {
            let face = Face::start(&self.paths, self.short_lives < SHORT_LIVES);
            let face = face.inspect_err(|error| eprintln!("cannot start risklock: {error}"));
            (self.face, self.shown) = (face.ok().map(|face| (face, Instant::now())), None);
        }
        // The notice needs no password, with riskd or without.
        let needs_rescue = self.is_unattended() && !matches!(screen.cause, Cause::Notice(_));
        let wanted = (screen, needs_rescue);
        if self.shown.replace(wanted.clone()).as_ref() != Some(&wanted) {
            self.send(&Update::Screen(wanted.0));
            self.send(&Update::Unattended(wanted.1));
        }
    }

    pub fn send(&mut self, update: &Update) {
        if let Some((face, _)) = &mut self.face {
            face.send(update);
        }
    }

    /// Ends `risklock`, and gives the last orders.
    pub fn finish(self) -> Orders {
        self.orders
    }

    /// A text prompt is no use to someone with only a touch screen.
    fn should_retry_graphics(&self) -> bool {
        self.short_lives >= SHORT_LIVES
            && self
                .face
                .as_ref()
                .is_some_and(|(_, born)| born.elapsed() > RETRY_GRAPHICS)
            && console::quiet_for(&self.paths) > RETRY_GRAPHICS
            && self.paths.at("/dev/dri").exists()
    }

    fn bury_face(&mut self) {
        let Some((mut face, born)) = self.face.take() else {
            return;
        };
        let code = face.exit_code();
        eprintln!("risklock ended with {code:?}");
        self.short_lives = match code {
            Some(code) if code == i32::from(NO_GRAPHICS) => {
                self.short_lives.max(SHORT_LIVES - 1) + 1
            }
            _ if born.elapsed() < SHORT_LIFE => self.short_lives.saturating_add(1),
            _ => 0,
        };
        if self.short_lives > SHORT_LIVES {
            std::thread::sleep(ROUND);
        }
    }
}
