//! Long work and long waits, with a counter where someone is watching.

use rayon::prelude::*;
use std::cell::RefCell;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// A shorter wait shows nothing. With the start of the process, it is under 100 ms.
const NOTICEABLE: Duration = Duration::from_millis(60);

thread_local!(static STAGE: RefCell<String> = RefCell::default());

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
    STAGE.with_borrow(|stage| show(stage));
    results
}

/// Counts the seconds until an answer comes.
pub async fn waiting_for<T>(what: &str, answer: impl Future<Output = T>) -> T {
    let (start, mut answer) = (Instant::now(), std::pin::pin!(answer));
    loop {
        if let Ok(answer) = tokio::time::timeout(NOTICEABLE, &mut answer).await {
            if start.elapsed() >= NOTICEABLE {
                show("");
            }
            return answer;
        }
        let seconds = start.elapsed().as_secs();
        show(&format!("Waiting for {what}: {seconds} s"));
    }
}

/// Says what is going on, for work that prints nothing. It shows again after each step within.
pub fn during<T>(stage: &str, work: impl FnOnce() -> T) -> T {
    let outer = STAGE.replace(stage.into());
    show(stage);
    let result = work();
    show(&outer);
    STAGE.set(outer);
    result
}

/// Replaces the line that shows what is going on.
pub fn show(line: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr().lock(), "\r\x1b[K{line}");
    }
}
