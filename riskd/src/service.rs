//! Starts everything, and keeps systemd's watchdog fed.

mod metronome;

use crate::daemon::Daemon;
use crate::{Paths, bus, disk, ffi, listener, logging, login, userdb};
use anyhow::{Context, anyhow};
use metronome::Metronome;
use nix::fcntl::{Flock, FlockArg};
use sd_notify::NotifyState;
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::timeout;

/// Half of the unit's `WatchdogSec`.
const TICK: Duration = Duration::from_secs(2);

/// Runs riskd until it is told to stop.
pub fn run(paths: Paths) -> anyhow::Result<()> {
    logging::start(paths.at("/dev/log"))?;
    let _claim = claim(&paths)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let result = runtime.block_on(serve(paths));
    runtime.shutdown_background();
    result
}

/// A second riskd would take the first one's sockets and overwrite its state.
fn claim(paths: &Paths) -> anyhow::Result<Flock<File>> {
    let folder = paths.state("");
    let opened = disk::create_folder(&folder, 0o700).and_then(|()| File::open(&folder));
    let opened = opened.with_context(|| format!("cannot open {}", folder.display()))?;
    Flock::lock(opened, FlockArg::LockExclusiveNonblock)
        .map_err(|_| anyhow!("riskd is running already"))
}

async fn serve(paths: Paths) -> anyhow::Result<()> {
    let mut hangup = signal(SignalKind::hangup())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let (raise, mut events) = mpsc::unbounded_channel();
    let daemon = Daemon::new(paths, raise)?;
    // A mistake is audited, and the last good configuration used.
    let _ = daemon.reload();
    daemon.restore_screen();

    let (mut tasks, (tried_bus, trying_bus)) = (JoinSet::new(), oneshot::channel());
    let (logins, lookups) = (daemon.paths.socket(), daemon.paths.at(userdb::SOCKET));
    let shared = Arc::clone(&daemon);
    tasks.spawn(listener::serve(
        listener::bind(&logins)?,
        move |stream, caller| login::converse(Arc::clone(&shared), stream, caller),
    ));
    let shared = Arc::clone(&daemon);
    tasks.spawn(listener::serve(
        listener::bind(&lookups)?,
        move |stream, caller| userdb::converse(Arc::clone(&shared), stream, caller),
    ));
    tasks.spawn(bus::serve(Arc::clone(&daemon), tried_bus));
    // Logins need no bus, so a stuck one does not hold up the start.
    let _ = timeout(TICK, trying_bus).await;
    sd_notify::notify(&[NotifyState::Ready])?;

    let (mut ticks, mut last_tick) = (Metronome::start(TICK)?, Instant::now());
    let result = loop {
        tokio::select! {
            Ok(()) = ticks.tick() => {
                let _ = sd_notify::notify(&[NotifyState::Watchdog]);
                daemon.tick(std::mem::replace(&mut last_tick, Instant::now()).elapsed());
                ffi::release_free_memory();
            }
            Some((uid, event)) = events.recv() => drop(daemon.apply(uid, event, None)),
            _ = hangup.recv() => drop(daemon.reload()),
            _ = terminate.recv() => break Ok(()),
            _ = interrupt.recv() => break Ok(()),
            ended = tasks.join_next() => break Err(anyhow!("a part of riskd stopped: {ended:?}")),
        }
    };
    tasks.shutdown().await;
    daemon.finish().await;
    result
        .and(disk::remove(&logins))
        .and(disk::remove(&lookups))
}
