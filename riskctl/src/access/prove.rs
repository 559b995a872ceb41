//! `riskctl confirm` and `riskctl override`: the commands in which a user gives their own password.

use crate::progress;
use crate::terminal::{ask, ask_secret, say};
use anyhow::{Context, bail};
use nix::unistd::{User, getuid};
use protocol::Secret;
use protocol::socket::{Attempt, Emergency, Request, Verdict};
use riskd::Paths;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(30);

pub fn confirm(paths: &Paths) -> anyhow::Result<()> {
    send(paths, &own_name()?, |attempt, password| Request::Confirm {
        attempt,
        password,
        emergency: None,
    })
}

pub fn emergency(resource: String, reason: Option<String>, paths: &Paths) -> anyhow::Result<()> {
    let reason = reason.map_or_else(|| ask("What is the emergency? This is recorded:"), Ok)?;
    let emergency = Some(Emergency {
        resource: Some(resource),
        reason,
    });
    send(paths, &own_name()?, |attempt, password| Request::Confirm {
        attempt,
        password,
        emergency,
    })
}

/// Asks for the user's password, and sends the request that is made of it.
pub fn send(
    paths: &Paths,
    user: &str,
    request: impl FnOnce(Attempt, Secret) -> Request,
) -> anyhow::Result<()> {
    let attempt = Attempt {
        user: user.into(),
        service: "riskctl".into(),
        ..Attempt::default()
    };
    let ask_riskd = |request| {
        protocol::ask(&paths.socket(), &request, PATIENCE).context("riskd does not answer")
    };
    // It keeps the password out of the typing signal.
    ask_riskd(Request::Begin(attempt.clone()))?;
    let password =
        ask_secret(&format!("Password for {user}:")).context("cannot ask for your password")?;
    let reply = progress::during("Checking", || ask_riskd(request(attempt, password)))?;
    match reply.verdict {
        Verdict::Allow => reply
            .messages
            .iter()
            .try_for_each(|message| say!("{message}")),
        Verdict::Ignore => {
            bail!("riskd cannot check this account's password, or protection is off")
        }
        _ if reply.messages.is_empty() => bail!("wrong password"),
        _ => bail!("{}", reply.messages.join(" ")),
    }
}

fn own_name() -> anyhow::Result<String> {
    Ok(User::from_uid(getuid())?
        .context("this user has no name")?
        .name)
}
