//! Each caller's share of riskd: so much at once, and so much a second.

use crate::caller::is_root;
use parking_lot::Mutex;
use protocol::Uid;
use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

/// No client waits for longer.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

/// A limit on what each caller has under way, and on what all have together.
pub struct Slots<K> {
    each: usize,
    in_all: usize,
    taken: Mutex<BTreeMap<K, usize>>,
}

/// Given back when dropped.
pub struct Slot<'a, K: Ord>(&'a Slots<K>, K);

impl<K: Ord + Clone> Slots<K> {
    pub const fn new(each: usize, in_all: usize) -> Self {
        let taken = Mutex::new(BTreeMap::new());
        Self {
            each,
            in_all,
            taken,
        }
    }

    pub fn take(&self, caller: K) -> Option<Slot<'_, K>> {
        let mut taken = self.taken.lock();
        let has_room = taken.get(&caller).is_none_or(|&own| own < self.each)
            && taken.values().sum::<usize>() < self.in_all;
        has_room.then(|| {
            *taken.entry(caller.clone()).or_default() += 1;
            Slot(self, caller)
        })
    }
}

impl<K: Ord> Drop for Slot<'_, K> {
    fn drop(&mut self) {
        self.0.taken.lock().retain(|caller, count| {
            *count -= usize::from(*caller == self.1);
            *count > 0
        });
    }
}

/// A limit on how often each user but root is served.
pub struct Pace {
    interval: Duration,
    burst: u32,
    /// When each user will have paid for all that they have had.
    paid_at: Mutex<BTreeMap<Uid, Instant>>,
}

impl Pace {
    /// `burst` requests at once, and then one each `interval`.
    pub const fn new(interval: Duration, burst: u32) -> Self {
        let paid_at = Mutex::new(BTreeMap::new());
        Self {
            interval,
            burst,
            paid_at,
        }
    }

    /// Waits for a user's turn. Call it before taking anything that others wait for.
    pub async fn wait(&self, uid: Uid) -> io::Result<()> {
        if is_root(uid) {
            return Ok(());
        }
        match self.book(uid, Instant::now()) {
            // Requests that are already buffered would otherwise be served in one go.
            Some(Duration::ZERO) => tokio::task::yield_now().await,
            Some(wait) => tokio::time::sleep(wait).await,
            None => return Err(io::Error::other("too many requests")),
        }
        Ok(())
    }

    fn book(&self, uid: Uid, now: Instant) -> Option<Duration> {
        let mut paid_at = self.paid_at.lock();
        paid_at.retain(|_, then| *then > now);
        let next = *paid_at.get(&uid).unwrap_or(&now) + self.interval;
        let wait = (next - now).saturating_sub(self.interval * self.burst);
        (wait <= LONGEST_WAIT).then(|| {
            paid_at.insert(uid, next);
            wait
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_limit_each_caller_and_all_and_come_back() {
        let slots = Slots::new(2, 3);
        let taken = [1, 1, 1, 2, 3].map(|caller| slots.take(caller));
        let granted = taken.each_ref().map(Option::is_some);
        assert_eq!(granted, [true, true, false, true, false]);
        drop(taken);
        assert!(slots.taken.lock().is_empty());
    }

    #[test]
    fn a_flood_waits_and_is_then_refused_and_costs_nobody_else() {
        let (pace, now) = (Pace::new(Duration::from_secs(2), 2), Instant::now());
        let waits = [1, 1, 1, 1, 1, 1, 2].map(|uid| Some(pace.book(uid, now)?.as_secs()));
        let expected = [Some(0), Some(0), Some(2), Some(4), None, None, Some(0)];
        assert_eq!(waits, expected);
        let later = now + Duration::from_secs(8);
        assert_eq!(pace.book(1, later), Some(Duration::ZERO));
    }
}
