//! Finding programs, and running them so that none is left behind.

use anyhow::{Context, Result, bail, ensure};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{Id, WaitPidFlag, waitid};
use nix::unistd::Pid;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Generous, for a busy machine: only a failing test waits this long.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Repeats `check` until it gives a value. An error ends the wait at once.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    let start = Instant::now();
    loop {
        if let Some(value) = check().with_context(|| format!("waiting for {what}"))? {
            return Ok(value);
        }
        ensure!(start.elapsed() < PATIENCE, "gave up waiting for {what}");
        thread::sleep((start.elapsed() / 4).min(Duration::from_millis(50)));
    }
}

/// Something that cargo built, in `RISKAUTH_BUILT` or else in a folder above the running program.
pub fn built(name: &str) -> Result<PathBuf> {
    let program = env::current_exe()?;
    let mut above = program.ancestors().skip(1);
    // Not merely `exists`: on the way up, cargo has a folder for each package.
    let folder = above.find(|folder| folder.join(name).is_file());
    (env::var_os("RISKAUTH_BUILT").map(PathBuf::from))
        .or(folder.map(Path::to_owned))
        .map(|folder| folder.join(name))
        .filter(|path| path.exists())
        .with_context(|| format!("{name} is not built: run `cargo build --workspace`"))
}

/// A path in what `fetch-tools` unpacked.
pub fn fetched(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../target/tools")
        .join(path)
}

/// A command that inherits no environment, and that the kernel kills when this thread ends.
pub fn command(program: &Path) -> Command {
    let mut command = Command::new("/usr/bin/setpriv");
    command.args(["--pdeathsig", "KILL"]).arg(program);
    command.env_clear().stdin(Stdio::null());
    command
}

/// A [`command`] for a fetched program, with its libraries.
pub fn tool(path: &str) -> Result<Command> {
    let program = fetched(path);
    ensure!(
        program.exists(),
        "{path} is missing: run tests/sandbox/fetch-tools"
    );
    let libraries = ["usr/lib", "lib"]
        .into_iter()
        .flat_map(|folder| {
            fs::read_dir(fetched(folder))
                .into_iter()
                .flatten()
                .flatten()
        })
        .filter(|entry| entry.file_name().to_string_lossy().contains("-linux-"))
        .map(|entry| entry.path());
    let mut command = command(&program);
    command.env("LD_LIBRARY_PATH", env::join_paths(libraries)?);
    Ok(command)
}

/// Runs a command, and gives its output, or all that it said as the error.
pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|s| String::from_utf8_lossy(s));
    ensure!(
        output.status.success(),
        "{stdout}{stderr}({})",
        output.status
    );
    Ok(stdout.into())
}

/// A server, killed with SIGKILL when dropped.
pub struct Daemon(Child);

impl Daemon {
    /// Starts a server, with its output added to `log`, and waits until it is ready.
    pub(crate) fn start(
        command: &mut Command,
        log: &Path,
        mut is_ready: impl FnMut() -> bool,
    ) -> Result<Self> {
        let file = File::options().create(true).append(true).open(log)?;
        let mut daemon = Self(command.stdout(file.try_clone()?).stderr(file).spawn()?);
        eventually("a server to start", || match daemon.0.try_wait()? {
            Some(status) => bail!("it ended with {status}"),
            None => Ok(is_ready().then_some(())),
        })
        .with_context(|| {
            format!(
                "{}:\n{}",
                log.display(),
                fs::read_to_string(log).unwrap_or_default()
            )
        })?;
        Ok(daemon)
    }

    /// Stops it in its tracks, with its sockets open.
    pub fn freeze(&self) -> Result<()> {
        self.signal(Signal::SIGSTOP)?;
        // Until one of its threads gets a core and takes the signal, the others go on serving.
        let stopped = WaitPidFlag::WSTOPPED | WaitPidFlag::WEXITED | WaitPidFlag::WNOWAIT;
        Ok(waitid(Id::Pid(self.pid()?), stopped).map(drop)?)
    }

    /// Lets a frozen server go on.
    pub fn thaw(&self) -> Result<()> {
        self.signal(Signal::SIGCONT)
    }

    /// Asks it to end, as systemd would, and waits until it has.
    pub fn terminate(mut self) -> Result<()> {
        self.signal(Signal::SIGTERM)?;
        self.thaw()?;
        eventually("a server to end", || Ok(self.0.try_wait()?.map(drop)))
    }

    /// Its process id.
    pub fn pid(&self) -> Result<Pid> {
        Ok(Pid::from_raw(self.0.id().try_into()?))
    }

    fn signal(&self, signal: Signal) -> Result<()> {
        Ok(kill(self.pid()?, signal)?)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // These fail only if it has already ended.
        let _ = self.0.kill();
        crate::clock::tidy_after(self.0.id());
        let _ = self.0.wait();
    }
}
