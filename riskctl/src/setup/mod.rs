//! `riskctl setup`: tries everything first, then writes, then waits until logins work.

mod changes;
mod device;
mod directory;
mod draft;

pub use changes::Changes;
pub use device::enable_i2c;

use crate::daemon::{self, NotRunning};
use crate::terminal::{ask, say};
use crate::{doctor, progress};
use anyhow::{Context, bail, ensure};
use draft::Draft;

use policy::config::ServerUri;
use protocol::Mode;
use riskd::{Paths, disk, settings};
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
    /// Write files only: ask no server, riskd or systemd, as in a chroot. --uri then needs --base
    #[arg(long)]
    no_verify: bool,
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
    } else if options.base.is_some()
        || options.ca_file.is_some()
        || options.bind_dn.is_some()
        || options.bind_password_file.is_some()
    {
        bail!("those options describe a directory: give its --uri too");
    }
    let config = draft.config().context("nothing was changed")?;
    settings::check_models(&config).context("nothing was changed")?;
    if !options.yes
        && ask("Turn protection on? [Y/n]")?
            .to_lowercase()
            .starts_with('n')
    {
        bail!("nothing was changed");
    }

    let changes = &mut Changes::default();
    draft.save(changes)?;
    let enabled = paths.enabled();
    if !enabled.exists() {
        disk::write(&enabled, b"riskauth is on while this file exists.\n", 0o644)?;
        changes.tell(&format!("Turned protection on in {}.", enabled.display()))?;
    }
    if !options.no_verify {
        activate(is_this_machine, changes).await?;
    }
    if is_this_machine {
        doctor::check_after_setup(paths)?;
    }
    device::enable_i2c(paths, changes)?;
    device::close_exposures(&options, paths, changes)?;
    if changes.is_empty() {
        say!("Nothing changed.")?;
    } else if is_this_machine && !options.no_verify {
        // For a getty's changed command.
        Command::new("systemctl").arg("daemon-reload").status()?;
    }
    let whom = if config.directory.is_some() {
        "directory users and local accounts"
    } else {
        "local accounts"
    };
    let when = match options.no_verify {
        true => " This takes effect when riskd next starts or reloads.",
        false => "",
    };
    match config.mode {
        Mode::Enforce => say!("Protection is on for {whom}.{when}"),
        Mode::Report => {
            say!("riskauth scores and logs {whom}, and locks nobody: mode is \"report\".{when}")
        }
    }
}

/// Has riskd take the configuration, and waits until it has reached the directory itself.
async fn activate(may_start: bool, changes: &mut Changes) -> anyhow::Result<()> {
    let reload = daemon::call(async |riskd| riskd.reload().await);
    match progress::waiting_for("riskd", reload).await {
        Err(error) if may_start && error.is::<NotRunning>() => {
            let started = Command::new("systemctl")
                .args(["start", "riskd"])
                .status()?;
            ensure!(
                started.success(),
                "riskd does not start: see `journalctl -u riskd`"
            );
            changes.tell("Started riskd.")?;
        }
        result => result.context(
            "the files are saved, but riskd has not taken them (in a chroot, use --no-verify)",
        )?,
    }
    progress::waiting_for("riskd to reach the directory", online()).await
}

async fn online() -> anyhow::Result<()> {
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
