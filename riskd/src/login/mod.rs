//! The PAM module's socket: who may log in, unlock and elevate.

mod access;
mod heart;
mod lock_screen;
mod password;
mod turns;

pub use turns::Turns;

use crate::audit::{Record, What};
use crate::caller::{Caller, is_root};
use crate::daemon::{Account, Daemon};
use crate::directory::Key;
use crate::listener::Pace;
use policy::{Purpose, Refusal, Route};
use protocol::frame::{self, Decoder};
use protocol::socket::{Attempt, Reply, Request, Verdict};
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;

/// If a Wayland autologin is refused at an earlier stage, lightdm spins and never shows its greeter.
const REFUSED_AT_SESSION: &str = "lightdm-autologin";

static REQUESTS: Pace = Pace::new(Duration::from_millis(10), 200);
/// Each costs a hash or a bind, a line in the trail, and a turn that the lock screen may need.
static PASSWORDS: Pace = Pace::new(Duration::from_secs(1), 10);

/// Answers one connection's requests.
pub async fn converse(
    daemon: Arc<Daemon>,
    mut stream: UnixStream,
    caller: Caller,
) -> io::Result<()> {
    loop {
        let mut decoder = Decoder::default();
        let request = loop {
            let count = stream.read(decoder.space()).await?;
            if let Some(request) = decoder.advance(count)? {
                break request;
            }
        };
        drop(decoder);
        let pace = match request {
            Request::Authenticate { .. }
            | Request::Confirm { .. }
            | Request::ChangePassword { .. }
            | Request::Release { .. } => &PASSWORDS,
            _ => &REQUESTS,
        };
        pace.wait(caller.uid).await?;
        let reply = answer(&daemon, caller, &request).await;
        stream.write_all(&frame::encode(&reply)?).await?;
    }
}

async fn answer(daemon: &Daemon, caller: Caller, request: &Request) -> Reply {
    if !daemon.is_enabled() {
        return Verdict::Ignore.into();
    }
    let inquiry = |attempt| Inquiry::new(daemon, caller, attempt);
    let reply = match request {
        Request::Begin(attempt) => inquiry(attempt).begin(),
        Request::Authenticate { attempt, password } => {
            inquiry(attempt).authenticate(password).await
        }
        Request::Account(attempt) => inquiry(attempt).admit().await,
        Request::Confirm {
            attempt,
            password,
            emergency,
        } => inquiry(attempt).confirm(password, emergency.as_ref()).await,
        Request::OpenSession(attempt) => inquiry(attempt).open_session(),
        Request::BeginChange(attempt) => inquiry(attempt).begin_change().await,
        Request::ChangePassword { attempt, old, new } => {
            inquiry(attempt).change_password(old, new).await
        }
        Request::Release {
            attempt,
            password,
            held,
        } => inquiry(attempt).release(password, held).await,
        Request::Ping => Ok(Verdict::Allow.into()),
        // The rest is for the warden.
        _ if !is_root(caller.uid) => Err(Verdict::Deny.into()),
        Request::Unlock {
            attempt,
            password,
            rhythm,
        } => inquiry(attempt).unlock(password, rhythm).await,
        Request::EndShift { attempt, password } => inquiry(attempt).end_shift(password).await,
        Request::Heartbeat { attempt, password } => inquiry(attempt).heartbeat(password).await,
        Request::SwitchUser => lock_screen::done(daemon.switch_user().await),
        Request::Acknowledge => {
            daemon.acknowledge_notice();
            Ok(Verdict::Allow.into())
        }
    };
    reply.unwrap_or_else(|early| early)
}

/// `Err` is a reply too: one that cuts the inquiry short.
type Answer = Result<Reply, Reply>;

/// One request, with what the kernel adds to it.
struct Inquiry<'a> {
    daemon: &'a Daemon,
    caller: Caller,
    attempt: &'a Attempt,
    purpose: Purpose,
    route: Route,
}

impl<'a> Inquiry<'a> {
    fn new(daemon: &'a Daemon, caller: Caller, attempt: &'a Attempt) -> Self {
        let route = caller.route(attempt, &daemon.paths, &daemon.device.sessions);
        Self {
            daemon,
            caller,
            attempt,
            purpose: Purpose::of(&attempt.service),
            route,
        }
    }

    /// Whether what is typed on the device may be meant for this caller.
    fn is_near_keyboard(&self) -> bool {
        let is_in_desktop =
            || self.attempt.rhost.is_none() && self.caller.is_in_user_manager(&self.daemon.paths);
        self.route == Route::Device || is_in_desktop()
    }

    fn expect_secrets(&self, lines: usize) {
        // The lock screen has asked already.
        if self.is_near_keyboard() && !self.is_from_warden() {
            self.daemon.keyboards.expect_secrets(lines);
        }
    }

    fn begin(&self) -> Answer {
        self.expect_secrets(1);
        self.daemon
            .verified
            .lock()
            .take_if(|(pid, _)| *pid == self.caller.pid);
        self.screen_elevation()?;
        Ok(match self.known_account() {
            Some(Account { identity: None, .. }) => Verdict::Observe.into(),
            Some(_) => Verdict::Prompt.into(),
            None if is_root(self.caller.uid) && self.daemon.realm().is_some() => {
                Verdict::Prompt.into()
            }
            None => Verdict::Ignore.into(),
        })
    }

    /// The account stage, which SSH keys, cached sudo and autologin pass through too.
    async fn admit(&self) -> Answer {
        self.screen_elevation()?;
        let account = match (self.known_account(), self.daemon.realm()) {
            (None, Some(realm)) => realm.user(&self.key()).await.map(Account::from),
            (account, _) => account,
        };
        let account = account.filter(|account| self.caller.speaks_for(account.uid));
        if self.attempt.service != REFUSED_AT_SESSION {
            account
                .iter()
                .try_for_each(|account| self.screen_login(account))?;
            self.screen_access(account.as_ref())?;
        }
        let account = account.ok_or(Verdict::Ignore)?;
        let (Some(identity), Some(realm)) = (&account.identity, self.daemon.realm()) else {
            return Ok(Verdict::Ignore.into());
        };
        // The password check has just asked the directory.
        if !self.attempt.authenticated
            && let Some(bar) = realm.bar(identity).await
        {
            return Err(self.refuse(&account, bar));
        }
        Ok(self.named(&account, Verdict::Allow.into()))
    }

    fn open_session(&self) -> Answer {
        let account = self.known_account().ok_or(Verdict::Ignore)?;
        if self.attempt.service == REFUSED_AT_SESSION {
            self.screen_login(&account)?;
            self.screen_access(Some(&account))?;
        }
        if self.purpose == Purpose::Login && is_root(self.caller.uid) {
            self.daemon
                .audit(self.record(&account, What::SessionOpened));
        }
        // Greeters drop what is said here, so a desktop gets the notice on the lock screen.
        let is_text_login = self.route == Route::Device && self.attempt.service == "login";
        let messages = if is_text_login {
            self.daemon.tell_notice(&account)
        } else {
            Vec::new()
        };
        let verdict = account.identity.map_or(Verdict::Ignore, |_| Verdict::Allow);
        Ok(Reply {
            messages,
            ..verdict.into()
        })
    }

    /// sudo, su and polkit are judged by who asks, not by whom they ask to become.
    fn screen_elevation(&self) -> Result<(), Reply> {
        if self.purpose != Purpose::Elevation {
            return Ok(());
        }
        self.askers().try_for_each(|asker| self.screen(&asker))
    }

    /// Who asks to be elevated: whom the caller names, and then whoever started it.
    fn askers(&self) -> impl Iterator<Item = Account> {
        // sudo and polkit name the asker, since their real uid may already be root's.
        let is_su = matches!(self.attempt.service.as_str(), "su" | "su-l");
        let named = self.attempt.ruser.as_ref().unwrap_or(&self.attempt.user);
        let named = (!is_su && is_root(self.caller.uid)).then(|| Key::Name(named.clone()));
        let askers = named
            .into_iter()
            .chain([Key::Id(self.caller.invoker(self.attempt))]);
        askers.filter_map(|key| self.daemon.account(&key))
    }

    fn screen_login(&self, account: &Account) -> Result<(), Reply> {
        if self.purpose != Purpose::Login || self.has_verified(account) {
            return Ok(());
        }
        self.screen(account)?;
        self.screen_autologin(account)
    }

    /// Refuses what a challenge or a hold forbids without the password.
    fn screen(&self, account: &Account) -> Result<(), Reply> {
        match self.refusal(account) {
            Some(refusal) => Err(self.refuse(account, refusal)),
            None => Ok(()),
        }
    }

    /// Pulling the power must not get anyone past the lock screen, even into another account.
    fn screen_autologin(&self, account: &Account) -> Result<(), Reply> {
        let is_due = self.route == Route::Device
            && account.uid != 0
            && self.daemon.device.ledger.lock().left_locked;
        match is_due && self.daemon.can_unlock(account) {
            true => Err(self.refuse(
                account,
                "This device was left locked. Log in with a password.",
            )),
            false => Ok(()),
        }
    }

    fn refusal(&self, account: &Account) -> Option<Refusal> {
        let restriction = self.daemon.restriction(account.uid)?;
        restriction.refusal(self.purpose, self.route, self.daemon.device.ledger.now())
    }

    fn key(&self) -> Key {
        Key::Name(self.attempt.user.clone())
    }

    fn known_account(&self) -> Option<Account> {
        let account = self.daemon.account(&self.key());
        account.filter(|account| self.caller.speaks_for(account.uid))
    }

    fn refuse(&self, account: &Account, why: impl ToString) -> Reply {
        let why = why.to_string();
        self.daemon
            .audit(self.record(account, What::Refused).because(&why));
        Verdict::Deny.saying(why)
    }

    /// Gives the rest of the stack the canonical name. sshd has it already, and aborts if PAM's
    /// user changes.
    fn named(&self, account: &Account, reply: Reply) -> Reply {
        let differs = account.name != self.attempt.user && self.attempt.service != "sshd";
        Reply {
            user: differs.then(|| account.name.clone()),
            ..reply
        }
    }

    fn record(&self, account: &Account, what: What) -> Record {
        let short = |text: &String| text.chars().take(256).collect();
        Record {
            service: Some(short(&self.attempt.service)),
            route: Some(self.route),
            rhost: self.attempt.rhost.as_ref().map(short),
            ..account.record(what)
        }
    }
}
