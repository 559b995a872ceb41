//! Long work on every core, with a counter where someone is watching.

use rayon::prelude::*;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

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

/// Replaces the line that shows what is going on.
pub fn show(line: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr().lock(), "\r\x1b[K{line}");
    }
}
