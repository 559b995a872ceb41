//! One hook's view of the PAM transaction, and its line to riskd.

use crate::PamResult;
use crate::ffi::{self, Item, Style};
use pamsm::{LogLvl, Pam, PamError, PamLibExt};

use protocol::socket::{self, Attempt, Request, Verdict};
use std::ffi::CStr;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

/// For what riskd answers from memory.
pub const BRIEFLY: Duration = Duration::from_secs(2);
/// For hashing a local password, or a look at the directory that riskd itself cuts short.
pub const MODERATELY: Duration = Duration::from_secs(4);
/// For what only the directory can answer. `login` gives up after a minute.
pub const PATIENTLY: Duration = Duration::from_secs(30);

/// The same as pam_unix's, so that the pause does not tell whose account it is.
const FAILURE_DELAY: Duration = Duration::from_secs(2);

/// What one hook tells a later one.
#[derive(Clone, Copy)]
pub enum Note {
    /// riskd accepted the password.
    Authenticated,
    /// The password must be changed.
    MustChange,
    /// The password being changed is a directory account's.
    Changing,
    /// riskd let a wait run out, so the account and session hooks need not wait again.
    Hung,
}

impl Note {
    fn key(self) -> &'static str {
        match self {
            Self::Authenticated => "riskauth-authenticated",
            Self::MustChange => "riskauth-must-change",
            Self::Changing => "riskauth-changing",
            Self::Hung => "riskauth-hung",
        }
    }
}

pub struct Transaction<'a> {
    pub pam: &'a Pam,
    arguments: &'a [String],
}

impl<'a> Transaction<'a> {
    pub fn new(pam: &'a Pam, arguments: &'a [String]) -> Self {
        Self { pam, arguments }
    }

    pub fn attempt(&self) -> PamResult<Attempt> {
        let text = |item: PamResult<Option<&CStr>>| {
            let text = item.ok()??.to_string_lossy();
            // Cut, so that nobody can make the request too long to send.
            Some(text.chars().take(256).collect::<String>()).filter(|text| !text.is_empty())
        };
        Ok(Attempt {
            user: text(Ok(self.pam.get_user(None)?)).ok_or(PamError::IGNORE)?,
            service: text(self.pam.get_service()).unwrap_or_default(),
            rhost: text(self.pam.get_rhost()),
            ruser: text(self.pam.get_ruser()),
            invoker: nix::unistd::getuid().as_raw(),
            authenticated: self.noted(Note::Authenticated),
        })
    }

    /// Asks riskd, and passes on what it has to say. Without riskd the other modules decide.
    pub fn ask(&self, request: &Request, patience: Duration) -> PamResult<Verdict> {
        let path = self
            .arguments
            .iter()
            .find_map(|a| a.strip_prefix("socket="));
        let path = Path::new(path.unwrap_or(socket::PATH));
        let reply = protocol::ask_with_progress(path, request, patience, || self.show_progress())
            .map_err(|error| self.give_up(&error))?;
        let style = match (reply.verdict, request) {
            (Verdict::Allow | Verdict::AllowThenChange, _) | (_, Request::OpenSession(_)) => {
                Style::Info
            }
            _ => Style::Error,
        };
        // Even under PAM_SILENT: sudo always sets it, and a refusal needs its reason.
        for message in &reply.messages {
            ffi::show(self.pam, style, message);
        }
        if let Some(name) = reply.user {
            ffi::set(self.pam, Item::User, name.as_bytes())?;
        }
        Ok(reply.verdict)
    }

    pub fn delay_failure(&self) {
        if !self.arguments.iter().any(|argument| argument == "nodelay") {
            ffi::delay_failure(self.pam, FAILURE_DELAY);
        }
    }

    pub fn note(&self, note: Note, holds: bool) -> PamResult<()> {
        self.pam.send_bytes(note.key(), vec![holds.into()], None)
    }

    pub fn noted(&self, note: Note) -> bool {
        self.pam.retrieve_bytes(note.key()) == Ok(vec![1])
    }

    /// A greeter shows its own, sshd would show it afterwards, and su would write it into a pipe.
    fn show_progress(&self) {
        if io::stdout().is_terminal() {
            ffi::show(self.pam, Style::Info, "Checking...");
        }
    }

    fn give_up(&self, error: &io::Error) -> PamError {
        let complaint = format!("riskd does not answer: {error}");
        let _ = self.pam.syslog(LogLvl::WARNING, &complaint);
        let hung = matches!(
            error.kind(),
            io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock
        );
        self.note(Note::Hung, hung)
            .err()
            .unwrap_or(PamError::IGNORE)
    }
}
