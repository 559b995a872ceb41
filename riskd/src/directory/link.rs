//! Pools of connections, failover, and whether the directory is there at all.

use super::Fault;
use super::bind::LastGrace;
use super::connection::Connection;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use parking_lot::Mutex;
use policy::config::{self, ServerUri};
use std::panic::AssertUnwindSafe;
use std::time::Duration;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};

const CONNECTIONS_PER_POOL: usize = 8;
/// How long a server has to itself before the next one is tried too.
const HEAD_START: Duration = Duration::from_millis(300);

/// Whether the directory answers.
#[derive(Clone, Debug, PartialEq)]
pub enum Health {
    /// Nothing has been asked yet.
    Untried,
    /// This server gave the last answer.
    Online(ServerUri),
    /// An answer is overdue.
    Slow,
    /// No server answers. Requests fail at once until [`Directory::probe`] succeeds.
    Offline(Fault),
}

/// The configured servers, as one.
pub struct Directory {
    /// Its table of the configuration.
    pub settings: config::Directory,
    health: watch::Sender<Health>,
    /// Servers that failed a request, and so are tried last.
    suspects: Mutex<Vec<ServerUri>>,
    searchers: Pool,
    binders: Pool,
    pub(super) last_grace: Mutex<Vec<LastGrace>>,
}

/// Binds change who a connection speaks as, so they never share one with searches.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Job {
    Search,
    Bind,
}

struct Pool {
    idle: Mutex<Vec<Connection>>,
    slots: Semaphore,
}

impl Directory {
    /// Connects only when first asked something.
    pub fn new(settings: config::Directory) -> Self {
        let pool = || Pool {
            idle: Mutex::default(),
            slots: Semaphore::new(CONNECTIONS_PER_POOL),
        };
        Self {
            settings,
            health: watch::Sender::new(Health::Untried),
            suspects: Mutex::default(),
            searchers: pool(),
            binders: pool(),
            last_grace: Mutex::default(),
        }
    }

    /// Whether it answers, now and as that changes.
    pub fn health(&self) -> watch::Receiver<Health> {
        self.health.subscribe()
    }

    /// Why no server answers, if none does.
    pub fn fault(&self) -> Option<Fault> {
        match &*self.health.borrow() {
            Health::Offline(fault) => Some(fault.clone()),
            _ => None,
        }
    }

    /// Notes that an answer is overdue, so that others need not wait as well.
    pub fn mark_slow(&self) {
        if self.fault().is_none() {
            self.set_health(Health::Slow);
        }
    }

    /// Asks for the base entry, even while offline.
    pub async fn probe(&self) -> Result<(), Fault> {
        let base = &self.settings.base;
        self.fail_over(Job::Search, |mut connection| async move {
            let found =
                connection
                    .ldap
                    .search(base, ldap3::Scope::Base, "(objectClass=*)", ["1.1"]);
            found.await?.success()?;
            Ok(())
        })
        .await
    }

    /// Closes the connections that only a burst needed.
    pub fn trim(&self) {
        self.searchers.idle.lock().truncate(2);
        self.binders.idle.lock().truncate(1);
        self.last_grace.lock().retain(LastGrace::is_recent);
    }

    /// Runs a request on some server that works.
    pub(super) async fn run<T, F>(
        &self,
        job: Job,
        request: impl Fn(Connection) -> F,
    ) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let _slot = self.pool(job).slots.acquire().await;
        match self.fault() {
            Some(fault) => Err(fault),
            None => self.fail_over(job, request).await,
        }
    }

    async fn fail_over<T, F>(&self, job: Job, request: impl Fn(Connection) -> F) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let mut pooled = self.take_idle(job);
        let mut fresh_tries = self.settings.uris.len();
        let fault = loop {
            let connection = match pooled.take() {
                Some(connection) => connection,
                None => {
                    fresh_tries = fresh_tries.saturating_sub(1);
                    match self.connect(job).await {
                        Ok(connection) => connection,
                        Err(fault) => break fault,
                    }
                }
            };
            let server = connection.server.clone();
            match self.bounded(&server, request(connection.clone())).await {
                Ok(answer) => {
                    self.put_back(job, connection);
                    return Ok(answer);
                }
                Err(fault) if fault.is_limit => return Err(fault),
                Err(fault) => {
                    self.suspect(server);
                    if fresh_tries == 0 {
                        break fault;
                    }
                }
            }
        };
        self.set_health(Health::Offline(fault.clone()));
        Err(fault)
    }

    /// The first server to get ready, with a head start for those that are preferred.
    pub(super) async fn connect(&self, job: Job) -> Result<Connection, Fault> {
        let mut servers = self.settings.uris.clone();
        let suspects = self.suspects.lock().clone();
        servers.sort_by_key(|server| suspects.iter().position(|suspect| suspect == server));
        let (mut servers, mut racing) = (servers.iter(), FuturesUnordered::new());
        let mut faults: Vec<Fault> = Vec::new();
        loop {
            racing.extend(
                servers
                    .next()
                    .map(|server| self.bounded(server, self.open(server, job))),
            );
            tokio::select! {
                finished = racing.next() => match finished {
                    Some(Ok(connection)) => return Ok(connection),
                    Some(Err(fault)) => faults.push(fault),
                    None => break,
                },
                () = sleep(HEAD_START), if servers.len() > 0 => {}
            }
        }
        // The fix that is shown is for a fault that will not pass by itself.
        faults.sort_by_key(|fault| fault.passing);
        let all = faults.into_iter().reduce(|first, second| Fault {
            cause: format!("{first}; {second}"),
            passing: first.passing || second.passing,
            ..first
        });
        Err(all.unwrap_or_else(|| Fault::network("no server is configured")))
    }

    async fn open(&self, server: &ServerUri, job: Job) -> Result<Connection, Fault> {
        let mut connection = Connection::open(server, &self.settings).await?;
        if job == Job::Search {
            connection.prepare_to_search(&self.settings).await?;
        }
        Ok(connection)
    }

    /// Gives a step its deadline, and survives ldap3's panics at malformed replies.
    pub(super) async fn bounded<T>(
        &self,
        server: &ServerUri,
        step: impl Future<Output = Result<T, Fault>>,
    ) -> Result<T, Fault> {
        let limit = self.settings.timeout;
        let result = match timeout(limit, AssertUnwindSafe(step).catch_unwind()).await {
            Ok(Ok(result)) => result,
            Ok(Err(_)) => Err(Fault::network("the server sent a malformed reply")),
            Err(_) => Err(Fault::network(format!(
                "no answer in {}",
                humantime::format_duration(limit)
            ))),
        };
        result.map_err(|fault| fault.at(server))
    }

    fn pool(&self, job: Job) -> &Pool {
        match job {
            Job::Search => &self.searchers,
            Job::Bind => &self.binders,
        }
    }

    fn take_idle(&self, job: Job) -> Option<Connection> {
        let mut idle = self.pool(job).idle.lock();
        idle.retain_mut(|connection| !connection.ldap.is_closed());
        idle.pop()
    }

    fn put_back(&self, job: Job, connection: Connection) {
        self.set_health(Health::Online(connection.server.clone()));
        // A connection that someone kept stays bound as their user.
        if !connection.is_shared() {
            self.pool(job).idle.lock().push(connection);
        }
    }

    fn suspect(&self, server: ServerUri) {
        for pool in [&self.searchers, &self.binders] {
            pool.idle
                .lock()
                .retain(|connection| connection.server != server);
        }
        let mut suspects = self.suspects.lock();
        suspects.retain(|suspect| *suspect != server);
        suspects.push(server);
    }

    fn set_health(&self, health: Health) {
        self.health
            .send_if_modified(|old| std::mem::replace(old, health.clone()) != health);
    }
}
