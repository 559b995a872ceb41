//! `riskctl setup`: tries everything first, then writes, then waits until logins work.

mod device;
mod directory;
mod draft;

pub use device::enable_i2c;

use crate::daemon::{self, NotRunning};
use crate::doctor;
use crate::terminal::{ask, say};
use anyhow::{Context, bail, ensure};
use draft::Draft;

use policy::config::ServerUri;
use protocol::Mode;
use riskd::{Paths, disk};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

const ONLINE_WITHIN: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Options {
    /// A directory server: ldaps://HOST, or ldap://HOST for StartTLS. Repeat it for failover
    #[arg(long, value_name = "URI")]
    uri: Vec<ServerUri>,
    /// Where searches start [default: what the server says]
    #[arg(long, value_name = "DN")]
    base: Option<String>,
    /// The CA certificate to trust, in PEM [default: the system's]
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The account that searches [default: anonymous]
    #[arg(long, value_name = "DN")]
    bind_dn: Option<String>,
    /// A file that holds that account's password
    #[arg(long, value_name = "FILE")]
    bind_password_file: Option<PathBuf>,
    /// Leave autologin on. The device then counts as unprotected
    #[arg(long)]
    keep_autologin: bool,
    /// Leave passwordless sudo on. The device then counts as unprotected
    #[arg(long)]
    keep_passwordless_sudo: bool,
    /// Ask no questions
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(mut options: Options, paths: &Paths) -> anyhow::Result<()> {
    let is_this_machine = paths.root == Path::new("/");
    ensure!(
        !is_this_machine || nix::unistd::geteuid().is_root(),
        "setup needs root: run it with sudo"
    );
    let mut draft = Draft::open(paths)?;
    if options.uri.is_empty() && !draft.has_directory() && !options.yes {
        let answer = ask(
            "Directory server, such as ldaps://ldap.example.org (empty for local accounts only):",
        )?;
        options.uri = answer
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()
            .map_err(anyhow::Error::msg)?;
    }
    if !options.uri.is_empty() || draft.has_directory() {
        directory::settle(&options, &mut draft)
            .await
            .context("nothing was changed")?;
    } else if options.base.is_some() || options.ca_file.is_some() || options.bind_dn.is_some() {
        bail!("those options describe a directory: give its --uri too");
    }
    let config = draft.config()?;
    if !options.yes
        && ask("Turn protection on? [Y/n]")?
            .to_lowercase()
            .starts_with('n')
    {
        bail!("nothing was changed");
    }

    draft.save()?;
    disk::write(
        &paths.enabled(),
        b"riskauth is on while this file exists.\n",
        0o644,
    )?;
    activate(is_this_machine).await?;
    if is_this_machine {
        doctor::check_after_setup(paths)?;
    }
    device::enable_i2c(paths)?;
    device::close_exposures(&options, paths)?;
    if is_this_machine {
        // For a getty's changed command.
        Command::new("systemctl").arg("daemon-reload").status()?;
    }
    let whom = if config.directory.is_some() {
        "directory users and local accounts"
    } else {
        "local accounts"
    };
    match config.mode {
        Mode::Enforce => say!("Protection is on for {whom}."),
        Mode::Report => {
            say!("riskauth scores and logs {whom}, and locks nobody: mode is \"report\".")
        }
    }
}

/// Has riskd take the configuration, and waits until it has reached the directory itself.
async fn activate(may_start: bool) -> anyhow::Result<()> {
    match daemon::call(async |riskd| riskd.reload().await).await {
        Err(error) if may_start && error.is::<NotRunning>() => {
            let started = Command::new("systemctl")
                .args(["start", "riskd"])
                .status()?;
            ensure!(
                started.success(),
                "riskd does not start: see `journalctl -u riskd`"
            );
        }
        result => result?,
    }
    let start = Instant::now();
    while let Some(directory) = daemon::status()
        .await?
        .directory
        .filter(|directory| !directory.online)
    {
        ensure!(
            start.elapsed() < ONLINE_WITHIN,
            "riskd cannot reach the directory: {}",
            directory.detail
        );
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    Ok(())
}
