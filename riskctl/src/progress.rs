//! Long work and long waits, with a counter where someone is watching.

use rayon::prelude::*;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A shorter wait shows nothing.
const NOTICEABLE: Duration = Duration::from_millis(100);

/// The results are in the order of the items.
pub fn map<'a, T: Sync, U: Send>(
    stage: &str,
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync + Send,
) -> Vec<U> {
    let done = AtomicUsize::new(0);
    let count = |done: usize| show(&format!("{stage}: {done} of {}", items.len()));
    count(0);
    let results = items
        .par_iter()
        .with_max_len(1)
        .map(work)
        .inspect(|_| count(done.fetch_add(1, Ordering::Relaxed) + 1))
        .collect();
    show("");
    results
}

/// Counts the seconds until an answer comes.
pub async fn waiting_for<T>(what: &str, answer: impl Future<Output = T>) -> T {
    let (start, mut answer) = (Instant::now(), std::pin::pin!(answer));
    loop {
        if let Ok(answer) = tokio::time::timeout(NOTICEABLE, &mut answer).await {
            show("");
            return answer;
        }
        let seconds = start.elapsed().as_secs();
        show(&format!("Waiting for {what}: {seconds} s"));
    }
}

/// Replaces the line that shows what is going on.
pub fn show(line: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr().lock(), "\r\x1b[K{line}");
    }
}
