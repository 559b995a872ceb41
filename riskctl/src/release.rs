//! `riskctl release`.

use crate::daemon;
use crate::terminal::say;
use anyhow::{Context, bail};
use protocol::Secret;
use protocol::socket::{Attempt, Request, Verdict};
use riskd::Paths;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(30);

pub async fn run(held: &str, paths: &Paths) -> anyhow::Result<()> {
    let uid = nix::unistd::getuid().as_raw();
    let status = daemon::status().await?;
    match status
        .users
        .iter()
        .find(|user| user.uid == uid && user.supervisor)
    {
        Some(supervisor) => as_supervisor(&supervisor.name, held, paths)?,
        None => daemon::call(async |riskd| riskd.release(held).await).await?,
    }
    say!("Released {held}. Their own password now opens the device.")
}

fn as_supervisor(name: &str, held: &str, paths: &Paths) -> anyhow::Result<()> {
    let password = rpassword::prompt_password(format!("Password for {name}: "));
    let request = Request::Release {
        attempt: Attempt {
            user: name.into(),
            service: "riskctl".into(),
            ..Attempt::default()
        },
        password: Secret::from(password.context("cannot ask for your password")?),
        held: held.into(),
    };
    let reply =
        protocol::ask(&paths.socket(), &request, PATIENCE).context("riskd does not answer")?;
    match reply.verdict {
        Verdict::Allow => Ok(()),
        _ if reply.messages.is_empty() => bail!("wrong password"),
        _ => bail!("{}", reply.messages.join(" ")),
    }
}
