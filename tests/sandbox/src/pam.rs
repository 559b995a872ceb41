//! PAM transactions, as `login` or `sudo` would run them, on a stack of the sandbox's own.

use crate::process::built;
use anyhow::Result;
use libpam::{Handle, Item, Person, Stage};
use protocol::Secret;
use std::collections::VecDeque;
use std::ffi::CString;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// What the module returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "these are libpam's names")]
pub enum Code {
    Success,
    PermDenied,
    AuthErr,
    AuthinfoUnavail,
    NewAuthtokReqd,
    ConvErr,
    AuthtokErr,
    Abort,
    /// The stack went on to the next module, where a real one has pam_unix.
    Ignore,
    Other(i32),
}

/// libpam never returns PAM_IGNORE, so the next module gives a code that ours never does.
const NEXT_MODULE_CODE: &str = "bad_item";

impl From<i32> for Code {
    fn from(code: i32) -> Self {
        match code {
            0 => Self::Success,
            6 => Self::PermDenied,
            7 => Self::AuthErr,
            9 => Self::AuthinfoUnavail,
            12 => Self::NewAuthtokReqd,
            19 => Self::ConvErr,
            20 => Self::AuthtokErr,
            26 => Self::Abort,
            29 => Self::Ignore,
            other => Self::Other(other),
        }
    }
}

/// How a stage ended, and what the person saw.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// What the module returned.
    pub code: Code,
    /// The questions asked.
    pub prompts: Vec<String>,
    /// The notices and errors shown.
    pub messages: Vec<String>,
}

impl Outcome {
    /// Whether a message holds these words.
    pub fn says(&self, words: &str) -> bool {
        self.messages.iter().any(|message| message.contains(words))
    }
}

/// Writes the stack that every service gets.
pub fn write_stack(folder: &Path, socket: &Path) -> Result<()> {
    let module = built("libpam_riskauth.so")?;
    let (module, socket) = (module.display(), socket.display());
    let next = [
        "auth",
        "cred",
        "acct",
        "open_session",
        "prechauthtok",
        "chauthtok",
    ]
    .map(|hook| format!("{hook}={NEXT_MODULE_CODE}"))
    .join(" ");
    let stack = ["auth", "account", "session", "password"].map(|kind| {
        format!(
            "{kind} [success=done ignore=ignore default=die] {module} socket={socket} nodelay\n\
             {kind} required pam_debug.so {next}\n"
        )
    });
    Ok(fs::write(folder.join("other"), stack.concat())?)
}

/// Records what is said, and answers prompts in order. A prompt too many fails the conversation.
#[derive(Default)]
struct Script {
    answers: VecDeque<Secret>,
    prompts: Vec<String>,
    messages: Vec<String>,
}

impl Person for Script {
    fn ask(&mut self, prompt: String, _: bool) -> Option<Secret> {
        self.prompts.push(prompt);
        self.answers.pop_front()
    }

    fn tell(&mut self, message: String) {
        self.messages.push(message);
    }
}

/// One PAM handle, from `pam_start` to `pam_end`.
pub struct Transaction(Handle<Script>);

impl Transaction {
    /// Begins one on the stack in `folder`, from any thread.
    pub fn start(folder: &Path, service: &str, user: &str) -> Result<Self> {
        let folder = CString::new(folder.as_os_str().as_bytes())?;
        Ok(Self(Handle::start(
            Some(&folder),
            service,
            user,
            Script::default(),
        )?))
    }

    /// Sets PAM_RHOST. The name is only a label: nothing connects to it.
    pub fn from_host(mut self, host: &str) -> Result<Self> {
        self.0.set(Item::RemoteHost, host)?;
        Ok(self)
    }

    /// Sets PAM_RUSER.
    pub fn requested_by(mut self, user: &str) -> Result<Self> {
        self.0.set(Item::RequestingUser, user)?;
        Ok(self)
    }

    /// `pam_authenticate`, with the answers to its prompts.
    pub fn authenticate(&mut self, answers: &[&str]) -> Result<Outcome> {
        self.run(Stage::Authenticate, answers)
    }

    /// `pam_setcred`.
    pub fn set_credentials(&mut self) -> Result<Outcome> {
        self.run(Stage::SetCredentials, &[])
    }

    /// `pam_acct_mgmt`.
    pub fn account(&mut self) -> Result<Outcome> {
        self.run(Stage::Account, &[])
    }

    /// `pam_open_session`.
    pub fn open_session(&mut self) -> Result<Outcome> {
        self.run(Stage::OpenSession, &[])
    }

    /// `pam_chauthtok`, with the answers to its prompts.
    pub fn change_password(&mut self, answers: &[&str]) -> Result<Outcome> {
        self.run(Stage::ChangePassword, answers)
    }

    fn run(&mut self, stage: Stage, answers: &[&str]) -> Result<Outcome> {
        self.0.person().answers = answers.iter().map(|&answer| answer.into()).collect();
        let code = self.0.run(stage);
        let mut script = std::mem::take(&mut *self.0.person());
        // pam_debug announces the code that it returns.
        script
            .messages
            .retain(|text| !text.ends_with(NEXT_MODULE_CODE));
        Ok(Outcome {
            code: code.into(),
            prompts: script.prompts,
            messages: script.messages,
        })
    }
}
