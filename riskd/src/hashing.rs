//! Password hashes run off the event loop, and few at a time: each takes tens of megabytes.

use tokio::sync::Semaphore;

static AWAITED: Semaphore = Semaphore::const_new(2);
static BACKGROUND: Semaphore = Semaphore::const_new(1);

/// Runs a hash that someone is waiting for.
pub async fn now<T: Send + 'static>(hash: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    run(&AWAITED, hash).await
}

/// Runs a hash that nobody is waiting for, in a queue of its own.
pub async fn later<T: Send + 'static>(hash: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    run(&BACKGROUND, hash).await
}

async fn run<T: Send + 'static>(
    queue: &'static Semaphore,
    hash: impl FnOnce() -> T + Send + 'static,
) -> Option<T> {
    let turn = queue.acquire().await;
    let work = move || {
        let _turn = turn;
        hash()
    };
    tokio::task::spawn_blocking(work).await.ok()
}
