//! The installation itself: its files, its servers, and what people do to it.

use crate::Logind;
use crate::bus::Bus;
use crate::pam::{self, Code, Outcome, Transaction};
use crate::process::{self, Daemon, built, eventually};
use crate::sensor::{FIFO, make_pipe};
use crate::slapd::{self, BASE, OFFICERS, Slapd};
use crate::syslog::Syslog;
use anyhow::{Context, Result, ensure};
use protocol::bus::RiskdProxy;
use protocol::status::{Status, UserStatus};
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use zbus::block_on;

/// The account in the sandbox's own `/etc/passwd`, and its uid.
pub const LOCAL_ACCOUNT: (&str, u32) = ("local1", 10001);

/// `openssl passwd -6 -salt sandbox password-of-local1`
const LOCAL_HASH: &str = "$6$sandbox$WOx2Kq7k5K88w1iNrllT.dGwfW.jcQ7Pa8MIHqXy4G6VXk6zMniOCpLVO/hUUO6zy3mt/XuRybFEwb3hd0h9s0";

const CONFIGURATION: &str = "etc/riskauth/riskauth.toml";
const SOCKET: &str = "run/riskauth/socket";

/// Each account's password.
pub fn password_of(user: &str) -> String {
    format!("password-of-{user}")
}

/// A device with riskauth on it, and its directory. It must stay on the thread that made it.
pub struct Sandbox {
    // Dropped in this order: each server before what it depends on, and the folder last.
    riskd: Option<Daemon>,
    /// The stand-in for logind.
    pub logind: Logind,
    /// The directory.
    pub slapd: Slapd,
    client: zbus::Connection,
    bus: Bus,
    syslog: Syslog,
    root: TempDir,
}

impl Sandbox {
    /// A device that is set up for its directory, with `settings` in its configuration.
    pub fn new(settings: &str) -> Result<Self> {
        Self::with_directory(settings, &slapd::Options::default())
    }

    /// As [`Sandbox::new`], with more in the directory.
    pub fn with_directory(settings: &str, directory: &slapd::Options) -> Result<Self> {
        let sandbox = Self::installed(settings, directory)?;
        sandbox.set_up(&sandbox.slapd.ldaps_uri(), &sandbox.slapd.ca_file())?;
        Ok(sandbox)
    }

    /// A device as the package leaves it: riskd runs, but `riskctl setup` has not.
    pub fn installed(settings: &str, directory: &slapd::Options) -> Result<Self> {
        let root = tempfile::Builder::new().prefix("riskauth-").tempdir()?;
        let path = |name| root.path().join(name);
        lay_out(root.path(), settings)?;
        let bus = Bus::start(&path("bus"))?;
        let mut sandbox = Self {
            riskd: None,
            logind: Logind::start(&bus)?,
            slapd: Slapd::start(&path("slapd"), &path("home"), directory)?,
            client: block_on(bus.connect().build())?,
            bus,
            syslog: Syslog::listen(&path("dev/log"))?,
            root,
        };
        sandbox.start_riskd()?;
        Ok(sandbox)
    }

    /// Runs `riskctl setup` for a directory.
    pub fn set_up(&self, uri: &str, ca_file: &Path) -> Result<String> {
        let ca_file = ca_file.to_string_lossy();
        self.riskctl(&[
            "setup",
            "--yes",
            "--uri",
            uri,
            "--base",
            BASE,
            "--ca-file",
            &ca_file,
        ])
    }

    /// Where the sandbox keeps a system path, given without its first slash.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// Rewrites the configuration file. riskd is not told.
    pub fn edit_configuration(&self, edit: impl FnOnce(String) -> String) -> Result<()> {
        let path = self.path(CONFIGURATION);
        Ok(fs::write(&path, edit(fs::read_to_string(&path)?))?)
    }

    /// Starts riskd, and waits until it answers on its socket and on the bus.
    pub fn start_riskd(&mut self) -> Result<()> {
        self.start_riskd_by(&mut self.program("riskd")?)
    }

    /// Starts riskd, and does not wait for it.
    pub fn launch_riskd(&mut self) -> Result<()> {
        let log = self.path("riskd.log");
        self.riskd = Some(Daemon::start(&mut self.program("riskd")?, &log, || true)?);
        Ok(())
    }

    pub(crate) fn start_riskd_by(&mut self, command: &mut Command) -> Result<()> {
        ensure!(self.riskd.is_none(), "riskd is already running");
        self.riskd = Some(Daemon::start(command, &self.path("riskd.log"), || {
            UnixStream::connect(self.path(SOCKET)).is_ok() && self.status().is_ok()
        })?);
        Ok(())
    }

    /// Stops riskd with SIGTERM.
    pub fn stop_riskd(&mut self) -> Result<()> {
        self.riskd.take().context("riskd is stopped")?.terminate()
    }

    /// Stops riskd with SIGKILL.
    pub fn kill_riskd(&mut self) {
        self.riskd = None;
    }

    /// The running riskd, to freeze and thaw.
    pub fn riskd(&self) -> Result<&Daemon> {
        self.riskd.as_ref().context("riskd is stopped")
    }

    /// Runs riskctl. If it fails, the error is what it said.
    pub fn riskctl(&self, arguments: &[&str]) -> Result<String> {
        process::output(self.program("riskctl")?.args(arguments))
    }

    /// Runs riskctl with a line typed for each of its questions.
    pub fn riskctl_answering(&self, arguments: &[&str], answers: &[&str]) -> Result<String> {
        let typed = self.path("typed");
        fs::write(&typed, answers.join("\n") + "\n")?;
        process::output(
            self.program("riskctl")?
                .args(arguments)
                .stdin(File::open(typed)?),
        )
    }

    pub(crate) fn program(&self, name: &str) -> Result<Command> {
        let mut command = process::command(&built(name)?);
        command.arg("--root").arg(self.root.path());
        command.env("DBUS_SYSTEM_BUS_ADDRESS", &self.bus.address);
        Ok(command)
    }

    /// What riskd has sent to syslog.
    pub fn syslog(&self) -> String {
        self.syslog.text()
    }

    /// The device's status, from the bus.
    pub fn status(&self) -> Result<Status> {
        let json = self.call(async |riskd| riskd.status().await)?;
        Ok(serde_json::from_str(&json)?)
    }

    /// Calls riskd on the bus, at less cost than running riskctl.
    pub fn call<T>(&self, call: impl AsyncFnOnce(RiskdProxy) -> zbus::Result<T>) -> Result<T> {
        Ok(block_on(async {
            call(RiskdProxy::new(&self.client).await?).await
        })?)
    }

    /// The standing of someone who is logged in, challenged or held.
    pub fn user(&self, name: &str) -> Result<UserStatus> {
        let found = self
            .status()?
            .users
            .into_iter()
            .find(|user| user.name == name);
        found.with_context(|| format!("the status does not list {name}"))
    }

    /// Waits until a user's standing is as `wanted`.
    pub fn await_user(
        &self,
        name: &str,
        wanted: impl Fn(&UserStatus) -> bool,
    ) -> Result<UserStatus> {
        eventually(&format!("a change in {name}'s status"), || {
            let mut users = self.status()?.users.into_iter();
            Ok(users.find(|user| user.name == name && wanted(user)))
        })
        .with_context(|| format!("{:#?}", self.status()))
    }

    /// Waits until logind has locked or unlocked a session.
    pub fn await_lock(&self, session: &str, locked: bool) -> Result<()> {
        eventually(if locked { "Lock" } else { "Unlock" }, || {
            Ok((self.logind.is_locked(session)? == locked).then_some(()))
        })
    }

    /// Begins a PAM transaction.
    pub fn pam(&self, service: &str, user: &str) -> Result<Transaction> {
        Transaction::start(&self.path("etc/pam.d"), service, user)
    }

    /// Types a password at the screen locker, which runs the auth stack alone.
    pub fn unlock(&self, user: &str, password: &str) -> Result<Outcome> {
        self.pam("swaylock", user)?.authenticate(&[password])
    }

    /// Logs an officer or the local account in on the device, as `login` does.
    pub fn log_in(&self, user: &str) -> Result<Login> {
        let mut accounts = OFFICERS.into_iter().chain([LOCAL_ACCOUNT]);
        let (_, uid) = accounts
            .find(|(name, _)| *name == user)
            .context("no such account")?;
        let expected = if uid == LOCAL_ACCOUNT.1 {
            Code::Ignore
        } else {
            Code::Success
        };

        let mut pam = self.pam("login", user)?;
        let authenticated = pam.authenticate(&[&password_of(user)])?;
        ensure!(authenticated.code == expected, "auth: {authenticated:?}");
        let account = pam.account()?;
        ensure!(account.code == expected, "account: {account:?}");
        let opened = pam.open_session()?;
        ensure!(opened.code == expected, "session: {opened:?}");
        let session = self.logind.open(user, uid, false)?;
        self.await_user(user, |status| status.watch.is_some())?;
        let messages = [authenticated, account, opened]
            .into_iter()
            .flat_map(|stage| stage.messages);
        Ok(Login {
            session,
            messages: messages.collect(),
        })
    }
}

/// A finished login.
pub struct Login {
    /// The id of its session in logind.
    pub session: String,
    /// What the person was told.
    pub messages: Vec<String>,
}

fn lay_out(root: &Path, settings: &str) -> Result<()> {
    for folder in [
        "dev",
        "etc/pam.d",
        "etc/riskauth",
        "home",
        "run/systemd/userdb",
    ] {
        fs::create_dir_all(root.join(folder))?;
    }
    let (name, uid) = LOCAL_ACCOUNT;
    let (here, pipe) = (root.display(), root.join(FIFO));
    for (file, text) in [
        (
            "etc/passwd",
            format!(
                "root:x:0:0::{here}:/bin/sh\n{name}:x:{uid}:{uid}::{here}/home/{name}:/bin/sh\n"
            ),
        ),
        ("etc/group", format!("root:x:0:\n{name}:x:{uid}:\n")),
        (
            "etc/shadow",
            format!("root:*:::::::\n{name}:{LOCAL_HASH}:::::::\n"),
        ),
        (
            CONFIGURATION,
            format!("{settings}\n[sensors]\nrecording = {pipe:?}\nspeed = 1000.0\n"),
        ),
    ] {
        // Whatever the umask, riskd must find them closed to others.
        let mut file = File::options()
            .write(true)
            .create_new(true)
            .mode(0o600)
            .open(root.join(file))?;
        file.write_all(text.as_bytes())?;
    }
    make_pipe(root)?;
    pam::write_stack(&root.join("etc/pam.d"), &root.join(SOCKET))
}
