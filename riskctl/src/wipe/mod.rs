//! `riskctl wipe`: leaves a device as `setup --no-verify` leaves a new image.

mod running;
mod traces;

use crate::progress::during;
use crate::terminal::{agrees, say};
use anyhow::{Context, ensure};
use riskd::Paths;
use running::System;

pub async fn run(yes: bool, paths: &Paths) -> anyhow::Result<()> {
    ensure!(paths.are_ours(), "wipe needs root: run it with sudo");
    let system = System::of(paths);
    let find = || traces::find(paths, system.owns_run());
    // Whatever would stop it shows before the question, and before riskd is stopped.
    find().context("nothing was erased")?;
    let question = "Erase every profile, cached password, pairing and audit record?";
    ensure!(yes || agrees(question)?, "nothing was erased");
    let _claim = system.quieten().await.context("nothing was erased")?;

    let traces = find()?;
    for trace in &traces {
        trace.erase()?;
        say!("Erased {}.", trace.name)?;
    }
    during("Writing to the disk", nix::unistd::sync);
    if traces.is_empty() {
        say!("Nothing to erase.")?;
    }
    say!(
        "The configuration stays, with its CA and search password, and protection stays as it was set."
    )?;
    say!(
        "Before cloning, reset /etc/machine-id, the host name and the SSH host keys, and clear the system's logs, which hold copies of audit records. Those are the image's, not riskauth's."
    )
}
