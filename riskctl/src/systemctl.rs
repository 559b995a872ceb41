//! Asking systemd for something.

use crate::progress;
use anyhow::{Context, ensure};
use std::process::Command;

pub fn systemctl(arguments: &[&str]) -> anyhow::Result<()> {
    let command = format!("`systemctl {}`", arguments.join(" "));
    let run = || Command::new("systemctl").args(arguments).output();
    let output = progress::during(&format!("Running {command}"), run);
    let output = output.with_context(|| format!("cannot run {command}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{command} failed: {}",
        complaint.trim()
    );
    Ok(())
}
