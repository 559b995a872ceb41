//! The real libpam, module, riskd, riskctl and slapd, together.

#![cfg(test)]

mod configuration;
mod directory;
mod levels;
mod module;
mod profile;
mod records;
mod story;

use anyhow::Result;
use protocol::status::SignalState;
use protocol::{Level, Reason};
use sandbox::motion::{self, OWNER};
use sandbox::{Code, Sandbox, eventually, password_of};
use serde_json::Value;

const OFFICER: &str = "officer1";

/// What the module makes of a login with the right password.
fn right_password(sandbox: &Sandbox, user: &str) -> Result<Code> {
    Ok(sandbox
        .pam("login", user)?
        .authenticate(&[&password_of(user)])?
        .code)
}

fn standing(sandbox: &Sandbox, user: &str) -> Result<(Level, Option<Reason>)> {
    let user = sandbox.user(user)?;
    Ok((user.level, user.reason))
}

fn motion_state(sandbox: &Sandbox) -> Result<SignalState> {
    let user = sandbox.await_user(OFFICER, |user| user.watch.is_some())?;
    Ok(user.watch.unwrap().signals[0].state)
}

/// Logs the officer in, and walks until teaching is over. Gives the session.
fn enrol(sandbox: &Sandbox) -> Result<String> {
    let session = sandbox.log_in(OFFICER)?.session;
    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 0, 240))?, 240);
    assert_eq!(motion_state(sandbox)?, SignalState::Active);
    Ok(session)
}

/// Locks a user who is logged in, and guesses until they are held.
fn hold(sandbox: &Sandbox, user: &str) -> Result<()> {
    sandbox.riskctl(&["lock", user])?;
    for _ in 0..sandbox.user(user)?.tries_left.unwrap() {
        assert_ne!(sandbox.unlock(user, "wrong")?.code, Code::Success);
    }
    Ok(())
}

/// The audit log, once it has a record with this reason: riskd writes it in the background.
fn audit_until(sandbox: &Sandbox, reason: &str) -> Result<Vec<Value>> {
    eventually(&format!("{reason} in the audit log"), || {
        let log = sandbox.riskctl(&["log", "--json"])?;
        let log: Vec<Value> = log
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        Ok(log
            .iter()
            .any(|record| record["reason"] == reason)
            .then_some(log))
    })
}

/// Every regular file below a folder.
fn files(folder: &std::path::Path) -> Result<Vec<std::path::PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path())?);
        } else if entry.file_type()?.is_file() {
            found.push(entry.path());
        }
    }
    Ok(found)
}
