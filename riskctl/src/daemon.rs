//! Calls to riskd over the system bus.

use crate::progress::waiting_for;
use anyhow::{Context, anyhow};
use protocol::bus::RiskdProxy;
use protocol::status::Status;
use std::io::{self, IsTerminal};
use std::process::{Child, Command, Stdio};
use std::time::Duration;
use zbus::fdo;

/// Long enough for a person to answer polkit.
const PATIENCE: Duration = Duration::from_secs(120);

/// riskd is not on the bus.
#[derive(Debug, thiserror::Error)]
#[error("riskd is not running: start it with `systemctl start riskd`")]
pub struct NotRunning;

/// On a terminal without a desktop's agent, lets polkit ask for an administrator's password.
pub fn offer_polkit_prompt() -> Option<Child> {
    let mut agent = Command::new("pkttyagent");
    // It closes this descriptor once it is listening.
    agent
        .args(["--fallback", "--notify-fd=1"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null());

    let mut agent = polkit_may_prompt().then(|| agent.spawn().ok())??;
    let _ = io::copy(&mut agent.stdout.take()?, &mut io::sink());
    Some(agent)
}

fn polkit_may_prompt() -> bool {
    !nix::unistd::geteuid().is_root() && io::stdin().is_terminal()
}

/// Makes a call, and shows a long wait unless that could overwrite polkit's question.
pub async fn call<T>(
    call: impl AsyncFnOnce(RiskdProxy<'_>) -> zbus::Result<T>,
) -> anyhow::Result<T> {
    match polkit_may_prompt() {
        true => call_quietly(call).await,
        false => waiting_for("riskd", call_quietly(call)).await,
    }
}

/// Makes a call, and words its failure for a person.
pub async fn call_quietly<T>(
    call: impl AsyncFnOnce(RiskdProxy<'_>) -> zbus::Result<T>,
) -> anyhow::Result<T> {
    let bus = zbus::connection::Builder::system()
        .method_timeout(PATIENCE)
        .build()
        .await;
    let bus = bus.context("cannot reach the system bus")?;
    call(RiskdProxy::new(&bus).await?)
        .await
        .map_err(|error| match fdo::Error::from(error) {
            fdo::Error::ServiceUnknown(_) => NotRunning.into(),
            fdo::Error::AccessDenied(message) | fdo::Error::Failed(message) => anyhow!(message),
            other => other.into(),
        })
}

pub async fn status() -> anyhow::Result<Status> {
    let call = call_quietly(async |riskd| riskd.status().await);
    Ok(serde_json::from_str(&waiting_for("riskd", call).await?)?)
}

pub async fn situation(user: &str) -> anyhow::Result<policy::request::Situation> {
    Ok(serde_json::from_str(
        &call(async |riskd| riskd.situation(user).await).await?,
    )?)
}
