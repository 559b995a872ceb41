//! Progress that stays on the terminal between the steps that are counted.

use crate::progress::{self, show};
use std::cell::Cell;

thread_local!(static STAGE: Cell<&'static str> = const { Cell::new("") });

/// Says what is going on, for work that prints nothing.
pub fn during<T>(stage: &'static str, work: impl FnOnce() -> T) -> T {
    let outer = STAGE.replace(stage);
    show(stage);
    let result = work();
    STAGE.set(outer);
    show(outer);
    result
}

/// As [`progress::map`], and then shows the stage that it is part of.
pub fn map<'a, T: Sync, U: Send>(
    step: &str,
    items: &'a [T],
    work: impl Fn(&'a T) -> U + Sync + Send,
) -> Vec<U> {
    let results = progress::map(step, items, work);
    show(STAGE.get());
    results
}
