//! Kills, damaged files, clocks that jump, and long use.

mod clock;
mod kills;
mod soak;
mod storage;

use crate::*;
use std::path::PathBuf;

const STATE: &str = "var/lib/riskauth";

fn ledger(sandbox: &Sandbox) -> Result<Value> {
    let bytes = std::fs::read(sandbox.path(STATE).join("ledger.json"))?;
    Ok(serde_json::from_slice::<Value>(&bytes)?["data"].take())
}

/// The files that riskd has found damaged.
fn set_aside(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let mut paths = files(&sandbox.path(STATE))?;
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "unusable"));
    Ok(paths)
}

/// Moves the faked clocks, and waits until riskd's records bear that date.
fn jump_to(sandbox: &Sandbox, days: i64) -> Result<()> {
    sandbox.offset_clocks(days)?;
    eventually("riskd to see another date", || {
        let date = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(days * DAY);
        let date = date.strftime("%FT").to_string();
        let syslog = sandbox.syslog();
        sandbox.pam("login", "root")?.open_session()?;
        let is_seen = syslog.lines().rev().take(5).any(|l| l.contains(&date));
        Ok(is_seen.then_some(()))
    })
}
