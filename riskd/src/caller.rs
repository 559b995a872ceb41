//! Who is on the other end of a socket, by the kernel's word.

use crate::Paths;
use crate::sessions::{Session, Sessions};
use policy::Route;
use protocol::Uid;
use protocol::socket::Attempt;

/// The starts of the names of services that face the person at the device.
const CONSOLE_SERVICES: [&str; 10] = [
    "login", "risklock", "lightdm", "gdm", "sddm", "greetd", "xdm", "lxdm", "slim", "physlock",
];
/// Services that serve the network without always naming the remote host.
const NETWORK_SERVICES: [&str; 5] = ["sshd", "xrdp-sesman", "wayvnc", "tigervnc", "cockpit"];

#[derive(Clone, Copy, Debug)]
pub struct Caller {
    pub uid: Uid,
    pub pid: i32,
}

/// Root, or whoever runs riskd, who can do as they like with it anyway.
pub fn is_root(uid: Uid) -> bool {
    uid == 0 || uid == nix::unistd::geteuid().as_raw()
}

/// The machine that someone sits at.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Device,
    /// Its address or name, which is empty if it is not known.
    Host(String),
}

/// Where systemd keeps a process.
#[derive(Debug, PartialEq)]
enum Place<'a> {
    Session(&'a str),
    UserManager,
    /// An installed system service.
    Service,
    /// Anywhere else, which takes root to arrange.
    Elsewhere,
}

impl Caller {
    /// Whether this caller may ask about `uid`.
    pub fn speaks_for(self, uid: Uid) -> bool {
        self.uid == uid || is_root(self.uid)
    }

    /// The real user behind the call. Only a setuid program is believed about that.
    pub fn invoker(self, attempt: &Attempt) -> Uid {
        if is_root(self.uid) {
            attempt.invoker
        } else {
            self.uid
        }
    }

    /// The device, only where that can be shown.
    pub fn route(self, attempt: &Attempt, paths: &Paths, sessions: &Sessions) -> Route {
        if attempt.rhost.is_some() || NETWORK_SERVICES.contains(&attempt.service.as_str()) {
            return Route::Network;
        }

        let is_console = CONSOLE_SERVICES
            .iter()
            .any(|start| attempt.service.starts_with(start));
        let on_device = match place(&self.cgroups(paths)) {
            Place::Session(id) => !sessions.matching(|s| s.id == id && s.is_local()).is_empty(),
            // A remote login can start anything there.
            Place::UserManager => false,
            // Not a VPN or a mail server, nor a user's cron job.
            Place::Service => is_console && is_root(self.invoker(attempt)),
            Place::Elsewhere => is_root(self.invoker(attempt)),
        };
        if on_device {
            Route::Device
        } else {
            Route::Network
        }
    }

    /// Where the person behind it may be: at its session or, outside one, at any of the user's.
    pub fn origins(self, uid: Uid, paths: &Paths, sessions: &Sessions) -> Vec<Origin> {
        let mut found = match place(&self.cgroups(paths)) {
            Place::Session(id) => sessions.matching(|session| session.id == id),
            _ => sessions.matching(|session| session.uid == uid && session.is_login()),
        };
        // A scheduled job's session has nobody behind it.
        found.retain(|session| session.remote || session.is_local());
        let origin = |session: Session| {
            if session.remote {
                Origin::Host(session.remote_host)
            } else {
                Origin::Device
            }
        };
        let mut origins: Vec<_> = found.into_iter().map(origin).collect();
        origins.dedup();
        if origins.is_empty() {
            vec![Origin::Host(String::new())]
        } else {
            origins
        }
    }

    /// Whether it runs where some desktops start their terminals.
    pub fn is_in_user_manager(self, paths: &Paths) -> bool {
        place(&self.cgroups(paths)) == Place::UserManager
    }

    fn cgroups(self, paths: &Paths) -> String {
        let cgroups = std::fs::read(paths.at(&format!("/proc/{}/cgroup", self.pid)));
        String::from_utf8_lossy(&cgroups.unwrap_or_default()).into()
    }
}

fn place<'a>(cgroups: &'a str) -> Place<'a> {
    // The outermost unit counts: users name the ones inside their own manager.
    let mut units = cgroups.lines().flat_map(|line| line.split('/'));
    let place = |unit: &'a str| match unit.rsplit_once('.')? {
        (name, "scope") => name.strip_prefix("session-").map(Place::Session),
        (name, "service") if name.starts_with("user@") => Some(Place::UserManager),
        // `systemd-run` names its units like this.
        (name, "service") if !name.starts_with("run-") => Some(Place::Service),
        _ => None,
    };
    units.find_map(place).unwrap_or(Place::Elsewhere)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_that_a_user_named_is_no_session() {
        let user = "0::/user.slice/user-1000.slice";
        assert_eq!(
            place(&format!("{user}/session-c4.scope\n")),
            Place::Session("c4")
        );
        let forged = format!("{user}/user@1000.service/app.slice/session-c4.scope\n");
        assert_eq!(place(&forged), Place::UserManager);
        assert_eq!(
            place("0::/system.slice/getty@tty1.service\n"),
            Place::Service
        );
    }
}
