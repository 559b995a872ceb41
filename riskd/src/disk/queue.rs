//! The thread that does riskd's writing: in order, and again until the card takes it.

use super::{encode, remove, write};
use parking_lot::Mutex;
use serde::Serialize;
use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};
use tokio::sync::oneshot;

/// A stalled card must not stall logins.
const FLUSH_PATIENCE: Duration = Duration::from_secs(1);
const RETRY: Duration = Duration::from_secs(2);

type Job = Box<dyn FnOnce() + Send>;
type Change = Box<dyn Fn(&Path) -> anyhow::Result<()> + Send>;

#[derive(Clone)]
pub(crate) struct Disk {
    jobs: mpsc::Sender<Job>,
    backlog: Arc<Backlog>,
}

#[derive(Default)]
struct Backlog {
    /// The newest change to each file, so that a burst of changes is one write.
    pending: Mutex<BTreeMap<PathBuf, Change>>,
    /// The changes that failed, and why.
    refused: Mutex<BTreeMap<PathBuf, (Option<Change>, String)>>,
}

impl Disk {
    pub fn start() -> io::Result<Self> {
        let (jobs, queue) = mpsc::channel();
        let backlog = Arc::<Backlog>::default();
        let shared = Arc::clone(&backlog);
        std::thread::Builder::new()
            .name("disk".into())
            .spawn(move || shared.work(&queue))?;
        Ok(Self { jobs, backlog })
    }

    /// Why some state is not on the card, for as long as that is so.
    pub fn fault(&self) -> Option<String> {
        let refused = self.backlog.refused.lock();
        refused.values().next().map(|(_, why)| why.clone())
    }

    /// Runs a job after those before it, and logs its failure.
    pub fn run(&self, job: impl FnOnce() -> anyhow::Result<()> + Send + 'static) {
        let logged = || job().unwrap_or_else(|error| log::error!("{error:#}"));
        let _ = self.jobs.send(Box::new(logged));
    }

    /// Runs a job after those before it, and waits for its result.
    pub async fn attempt<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<T> {
        let (done, waiting) = oneshot::channel();
        let backlog = Arc::clone(&self.backlog);
        let _ = self.jobs.send(Box::new(move || {
            // Later on, an older change that was refused would undo this one.
            backlog.retry();
            drop(done.send(job()));
        }));
        waiting.await?
    }

    /// Makes a change to a file, again and again until it succeeds or a newer one replaces it.
    pub fn change(
        &self,
        path: PathBuf,
        change: impl Fn(&Path) -> anyhow::Result<()> + Send + 'static,
    ) {
        let mut pending = self.backlog.pending.lock();
        if pending.insert(path.clone(), Box::new(change)).is_some() {
            return;
        }
        let backlog = Arc::clone(&self.backlog);
        let _ = self.jobs.send(Box::new(move || {
            let change = backlog.pending.lock().remove(&path);
            if let Some(change) = change {
                backlog.make(path, change);
            }
        }));
    }

    /// Replaces a state file, or with `None` removes it.
    pub fn put(&self, path: PathBuf, content: Option<Vec<u8>>) {
        self.change(path, move |path| match &content {
            Some(bytes) => write(path, bytes, 0o600),
            None => remove(path),
        });
    }

    /// Replaces a state file that [`super::load`] reads.
    pub fn save(&self, path: PathBuf, data: &impl Serialize) {
        match encode(data) {
            Ok(bytes) => self.put(path, Some(bytes)),
            Err(error) => log::error!("cannot encode {}: {error}", path.display()),
        }
    }

    /// Waits, briefly, until everything queued so far is on the card.
    pub async fn flush(&self) {
        let (done, waiting) = oneshot::channel::<()>();
        let _ = self.jobs.send(Box::new(|| drop(done)));
        let _ = tokio::time::timeout(FLUSH_PATIENCE, waiting).await;
    }

    /// Waits for as long as it takes. Not for the event loop.
    pub fn flush_blocking(&self) {
        let (done, waiting) = mpsc::channel::<()>();
        let _ = self.jobs.send(Box::new(|| drop(done)));
        let _ = waiting.recv();
    }
}

impl Backlog {
    /// Sleeps for good between jobs, unless there is something to try again.
    fn work(&self, queue: &Receiver<Job>) {
        let mut last_retry = Instant::now();
        loop {
            let is_refused = !self.refused.lock().is_empty();
            let job = match is_refused {
                true => queue.recv_timeout(RETRY),
                false => queue.recv().map_err(RecvTimeoutError::from),
            };
            if last_retry.elapsed() >= RETRY {
                self.retry();
                last_retry = Instant::now();
            }
            match job {
                Ok(job) => job(),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn retry(&self) {
        // The reasons stay, so that the fault shows while the card is being tried.
        let changes: Vec<_> = (self.refused.lock().iter_mut())
            .filter_map(|(path, (change, _))| Some((path.clone(), change.take()?)))
            .collect();
        for (path, change) in changes {
            self.make(path, change);
        }
    }

    fn make(&self, path: PathBuf, change: Change) {
        let result = change(&path);
        let mut refused = self.refused.lock();
        let was_refused = refused.remove(&path).is_some();
        match result {
            Ok(()) if was_refused => log::info!("{} is up to date again", path.display()),
            Ok(()) => {}
            Err(error) => {
                if !was_refused {
                    log::error!("{error:#}");
                }
                refused.insert(path, (Some(change), format!("{error:#}")));
            }
        }
    }
}
