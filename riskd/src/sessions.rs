//! The login sessions, as logind last told them.

use parking_lot::Mutex;
use protocol::Uid;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Session {
    pub id: String,
    pub uid: Uid,
    pub class: String,
    pub remote: bool,
    pub remote_host: String,
    pub active: bool,
    /// The user has logged out, and left processes behind.
    pub closing: bool,
    pub has_seat: bool,
    pub has_terminal: bool,
    /// Its virtual terminal, or 0.
    pub vt: u16,
    pub locked_hint: bool,
    /// When it began, in microseconds since boot.
    pub since: u64,
}

impl Session {
    pub fn scope(&self) -> String {
        format!("session-{}.scope", self.id)
    }

    /// Whether it is a person's, not a greeter's or a service manager's.
    pub fn is_login(&self) -> bool {
        matches!(self.class.as_str(), "user" | "user-early") && !self.closing
    }

    /// Whether it is used from the device itself.
    pub fn is_local(&self) -> bool {
        !self.remote && !self.closing && (self.has_seat || self.has_terminal)
    }
}

/// `None` until logind has answered.
#[derive(Default)]
pub struct Sessions(Mutex<Option<Vec<Session>>>);

impl Sessions {
    pub fn replace(&self, sessions: Vec<Session>) {
        *self.0.lock() = Some(sessions);
    }

    pub fn matching(&self, wanted: impl Fn(&Session) -> bool) -> Vec<Session> {
        let sessions = self.0.lock();
        sessions
            .iter()
            .flatten()
            .filter(|session| wanted(session))
            .cloned()
            .collect()
    }

    /// The logins on virtual terminals, newest first, once logind has answered.
    pub fn on_console(&self) -> Option<Vec<Session>> {
        self.0.lock().as_ref()?;
        let mut logins = self.matching(|s| s.vt > 0 && s.is_login() && s.is_local());
        logins.sort_by_key(|session| std::cmp::Reverse(session.since));
        Some(logins)
    }

    /// Whether a user has a session of any kind, or may have one for all we know.
    pub fn may_be_in_use(&self, uid: Uid) -> bool {
        let sessions = self.0.lock();
        sessions
            .as_ref()
            .is_none_or(|all| all.iter().any(|session| session.uid == uid))
    }

    pub fn is_logged_in_locally(&self, uid: Uid) -> bool {
        !self
            .matching(|s| s.uid == uid && s.is_login() && s.is_local())
            .is_empty()
    }

    /// Who is at the device: the seat's active user or, on a machine used without a seat, the
    /// newest login on a local terminal.
    pub fn at_device(&self) -> Option<Uid> {
        let local = self.matching(Session::is_local);
        let seated = local.iter().any(|session| session.has_seat);
        let candidates = local
            .iter()
            .filter(|s| s.active && s.has_seat == seated && s.is_login());
        candidates
            .max_by_key(|session| session.since)
            .map(|session| session.uid)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn login(uid: Uid, change: impl Fn(&mut Session)) -> Session {
        let mut session = Session {
            uid,
            class: "user".into(),
            active: true,
            has_terminal: true,
            since: uid.into(),
            ..Session::default()
        };
        change(&mut session);
        session
    }

    fn at_device(all: &[Session]) -> Option<Uid> {
        Sessions(Mutex::new(Some(all.into()))).at_device()
    }

    #[test]
    fn only_the_active_local_login_is_at_the_device() {
        let seated = login(1, |s| s.has_seat = true);
        let serial = login(2, |_| ());
        let remote = login(3, |s| s.remote = true);
        let behind = login(4, |s| (s.has_seat, s.active) = (true, false));
        let greeter = login(5, |s| (s.has_seat, s.class) = (true, "greeter".into()));
        let gone = login(6, |s| s.closing = true);
        assert_eq!(
            at_device(&[seated, serial.clone(), behind.clone()]),
            Some(1)
        );
        assert_eq!(at_device(&[serial.clone(), remote.clone(), gone]), Some(2));
        assert_eq!(at_device(&[serial, behind, greeter]), None);
        assert_eq!(at_device(&[remote]), None);
    }
}
