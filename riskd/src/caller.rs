//! Who is on the other end of a socket, by the kernel's word.

use crate::Paths;
use crate::sessions::Sessions;
use policy::Route;
use protocol::Uid;
use protocol::socket::Attempt;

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

/// Where systemd keeps a process.
#[derive(Debug, PartialEq)]
enum Place<'a> {
    Session(&'a str),
    UserManager,
    System,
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
        let cgroups = std::fs::read(paths.at(&format!("/proc/{}/cgroup", self.pid)));
        let on_device = match place(&String::from_utf8_lossy(&cgroups.unwrap_or_default())) {
            Place::Session(id) => !sessions.matching(|s| s.id == id && s.is_local()).is_empty(),
            // A remote login can start anything there.
            Place::UserManager => false,
            // `login` and greeters, but not a user's cron job.
            Place::System => is_root(self.invoker(attempt)),
        };
        if on_device {
            Route::Device
        } else {
            Route::Network
        }
    }
}

fn place(cgroups: &str) -> Place<'_> {
    // The outermost unit counts: users name the ones inside their own manager.
    let mut units = cgroups.lines().flat_map(|line| line.split('/'));
    let found = units.find_map(|unit| {
        let session = unit
            .strip_prefix("session-")
            .and_then(|id| id.strip_suffix(".scope"));
        session
            .map(Place::Session)
            .or(unit.starts_with("user@").then_some(Place::UserManager))
    });
    found.unwrap_or(Place::System)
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
            Place::System
        );
    }
}
