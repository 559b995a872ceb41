//! Stops whatever would write the state back, and leaves nobody behind a lock that cannot open.

use crate::terminal::say;
use crate::{daemon, progress};
use anyhow::{Context, bail, ensure};
use protocol::Level;
use riskd::Paths;
use riskd::console::Orders;
use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;

/// The system that is being wiped.
pub struct System<'a> {
    paths: &'a Paths,
    /// Whether it is the one that runs. A chroot may have the host's `/run`, and is not.
    is_booted: bool,
}

impl<'a> System<'a> {
    pub fn of(paths: &'a Paths) -> Self {
        let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
        let is_booted = paths.at("/run/systemd/system").is_dir()
            && identity(&paths.root) == identity(Path::new("/proc/1/root"));
        Self { paths, is_booted }
    }

    /// Whether `/run` is its own, and not mounted from a host that may run riskd too.
    pub fn owns_run(&self) -> bool {
        let device = |path| self.paths.at(path).metadata().ok().map(|file| file.dev());
        self.is_booted || device("/run") == device("/")
    }

    /// Stops the services. riskd cannot start while the file that this gives is open.
    pub async fn quieten(&self) -> anyhow::Result<Option<File>> {
        let is_running = self.claim().is_err();
        if is_running {
            ensure_nobody_is_locked().await?;
        }
        if self.is_booted {
            self.stop(is_running)?;
        }
        match self.claim() {
            Err(TryLockError::WouldBlock) => {
                bail!("riskd is running on these files: stop it first")
            }
            claim => claim.context("cannot open riskd's state"),
        }
    }

    fn stop(&self, is_running: bool) -> anyhow::Result<()> {
        systemctl(&["stop", "riskd.service"])?;
        // Only now is it sure that no lock is about to go up.
        if Orders::read(self.paths).is_ok_and(|orders| orders.screen.is_some()) {
            if is_running {
                systemctl(&["start", "riskd.service"])?;
            }
            bail!("the lock screen is up: unlock the device first");
        }
        systemctl(&["stop", "riskauth-companion.service"])?;
        // Nothing else would be left to thaw a session. It fails where there is none.
        let _ = Command::new("systemctl")
            .args(["thaw", "session-*.scope"])
            .output();
        say!("riskd is stopped until the next boot: power off, and copy the disk.")
    }

    /// The lock that riskd holds on its state folder while it runs.
    fn claim(&self) -> Result<Option<File>, TryLockError> {
        match File::open(self.paths.state("")) {
            Ok(folder) => folder.try_lock().map(|()| Some(folder)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(TryLockError::Error(error)),
        }
    }
}

async fn ensure_nobody_is_locked() -> anyhow::Result<()> {
    let status = progress::waiting_for("riskd", daemon::status()).await;
    let status =
        status.context("riskd is running, but does not say who is locked: stop it first")?;
    match status.users.iter().find(|user| user.level != Level::Low) {
        None => Ok(()),
        Some(user) => bail!(
            "{} is locked: let them give their password first, after `riskctl release` if they are held",
            user.name
        ),
    }
}

fn systemctl(arguments: &[&str]) -> anyhow::Result<()> {
    let command = format!("`systemctl {}`", arguments.join(" "));
    let status = Command::new("systemctl").args(arguments).status();
    let status = status.with_context(|| format!("cannot run {command}"))?;
    ensure!(status.success(), "{command} failed");
    Ok(())
}
