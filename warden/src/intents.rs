//! Doing what the person at the lock screen asks.

use crate::watch::Watch;
use anyhow::{bail, ensure};
use libpam::{Handle, Item, NEW_AUTHTOK_REQD, Person, SUCCESS, Stage};
use protocol::Secret;
use protocol::lock::{Cause, Intent, Stroke, Update};
use protocol::socket::{Attempt, LOCK_SERVICE, Request, Verdict};
use riskd::console::{LOCK_VT, Orders};
use riskd::local::Accounts;
use std::process::Command;
use std::time::Duration;

/// A heartbeat takes up to half of it.
const PATIENCE: Duration = Duration::from_secs(50);

pub fn carry_out(watch: &mut Watch, intent: Intent) {
    let Some(screen) = watch.screen().cloned() else {
        return;
    };
    let result = match intent {
        Intent::Unlock {
            user,
            password,
            rhythm,
        } => unlock(watch, &screen.user, &user, password, rhythm),
        Intent::SwitchUser => ask(watch, &Request::SwitchUser),
        Intent::EndShift(password) => ask(
            watch,
            &Request::EndShift {
                attempt: attempt(&screen.user),
                password,
            },
        ),
        Intent::Release {
            supervisor,
            password,
        } => ask(
            watch,
            &Request::Release {
                attempt: attempt(&supervisor),
                password,
                held: screen.user,
            },
        ),
        Intent::Heartbeat { password, rhythm } => heartbeat(watch, &screen.user, password, rhythm),
        Intent::Acknowledge if matches!(screen.cause, Cause::Notice(_)) => {
            ask(watch, &Request::Acknowledge).or_else(|_| open_without_riskd(watch))
        }
        Intent::Acknowledge => Ok(false),
        Intent::Answer(_) | Intent::Cancel => return,
    };
    if let Err(error) = &result {
        watch.send(&Update::Message(error.to_string()));
    }
    watch.show_orders();
    watch.send(&Update::Finished {
        succeeded: result.unwrap_or(false),
    });
}

fn unlock(
    watch: &mut Watch,
    owner: &str,
    user: &str,
    password: Secret,
    rhythm: Vec<Stroke>,
) -> anyhow::Result<bool> {
    ensure!(
        user == owner || watch.is_unattended(),
        "Only {owner} can unlock this session."
    );
    if !passes_pam(watch, user, password.clone())? {
        return Ok(false);
    }
    let request = Request::Unlock {
        attempt: attempt(user),
        password,
        rhythm,
    };
    // While riskd may only be restarting, its word is awaited: a hold must outlast a crash.
    while watch.is_on() {
        if let Ok(allowed) = ask(watch, &request) {
            return Ok(allowed && user == owner);
        }
        watch.round();
        if watch.is_unattended() {
            let local = Accounts::read(&watch.paths);
            let is_entitled = local
                .user(user)
                .is_some_and(|account| user == owner || local.is_administrator(account));
            ensure!(is_entitled, "{user} is no administrator of this device.");
            return open_without_riskd(watch);
        }
        std::thread::sleep(Duration::from_millis(250));
    }
    Ok(false)
}

fn heartbeat(
    watch: &mut Watch,
    owner: &str,
    password: Secret,
    rhythm: Vec<Stroke>,
) -> anyhow::Result<bool> {
    let request = Request::Heartbeat {
        attempt: attempt(owner),
        password: password.clone(),
    };
    Ok(ask(watch, &request)? && unlock(watch, owner, owner, password, rhythm)?)
}

fn passes_pam(watch: &mut Watch, user: &str, password: Secret) -> anyhow::Result<bool> {
    let mut pam = Handle::start(
        None,
        LOCK_SERVICE,
        user,
        AtScreen {
            watch,
            typed: Some(password),
        },
    )?;
    pam.set(Item::Terminal, &format!("tty{LOCK_VT}"))?;
    if pam.run(Stage::Authenticate) != SUCCESS {
        return Ok(false);
    }
    Ok(match pam.run(Stage::Account) {
        NEW_AUTHTOK_REQD => pam.run(Stage::ChangeExpiredPassword) == SUCCESS,
        code => code == SUCCESS,
    })
}

/// Nobody is locked out by our failure. riskd locks again when it returns.
fn open_without_riskd(watch: &Watch) -> anyhow::Result<bool> {
    eprintln!("riskd is away: opening the lock without it");
    if let Ok(orders) = Orders::read(&watch.paths) {
        // It may have been frozen while someone else used the device.
        let _ = Command::new("systemctl")
            .args(["thaw", &orders.scope])
            .status();
    }
    Orders::withdraw(&watch.paths)?;
    Ok(true)
}

fn ask(watch: &mut Watch, request: &Request) -> anyhow::Result<bool> {
    let Ok(reply) = watch.ask_riskd(request, PATIENCE) else {
        bail!("The riskauth service does not answer. Try again in a moment.");
    };
    reply
        .messages
        .into_iter()
        .for_each(|message| watch.send(&Update::Message(message)));
    Ok(reply.verdict == Verdict::Allow)
}

fn attempt(user: &str) -> Attempt {
    Attempt {
        user: user.into(),
        service: LOCK_SERVICE.into(),
        ..Attempt::default()
    }
}

/// PAM's conversation, held through `risklock`.
struct AtScreen<'a> {
    watch: &'a mut Watch,
    /// Typed before PAM asked.
    typed: Option<Secret>,
}

impl Person for AtScreen<'_> {
    fn ask(&mut self, text: String, secret: bool) -> Option<Secret> {
        self.typed.take_if(|_| secret).or_else(|| {
            self.watch.send(&Update::Prompt { text, secret });
            match self.watch.next_intent()? {
                Intent::Answer(answer) => Some(answer),
                _ => None,
            }
        })
    }

    fn tell(&mut self, message: String) {
        // The count of tries shows at once, not after PAM's pause.
        self.watch.show_orders();
        self.watch.send(&Update::Message(message));
    }
}
