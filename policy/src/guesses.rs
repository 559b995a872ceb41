//! Throttles guessing, per user and route.

use crate::config::Directory;
use crate::{Moment, Refusal, Route, doubled};
use protocol::Uid;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

const FREE_TRIES: u32 = 5;
const FIRST_WAIT: Duration = Duration::from_secs(30);
const LONGEST_WAIT: Duration = Duration::from_secs(15 * 60);
/// More than a device can know offline, so that trying other names resets nobody's count there.
const MAX_USERS: usize = 4096;

/// Wrong passwords since each user's last right one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Guesses(BTreeMap<Uid, Record>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Record {
    device: Streak,
    network: Streak,
    /// Guesses from the network that the directory saw, and counts towards its lockout.
    forwarded: Streak,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Streak {
    count: u32,
    last: Moment,
}

impl Streak {
    fn extend(&mut self, now: Moment) {
        self.count = self.count.saturating_add(1);
        self.last = now;
    }

    fn count_within(self, window: Duration, now: Moment) -> u32 {
        if now.saturating_sub(self.last) < window {
            self.count
        } else {
            0
        }
    }
}

impl Record {
    fn streak(&mut self, route: Route) -> &mut Streak {
        match route {
            Route::Device => &mut self.device,
            Route::Network => &mut self.network,
        }
    }
}

impl Guesses {
    /// Wrong passwords in a row on a route.
    pub fn count(&self, uid: Uid, route: Route) -> u32 {
        self.record(uid).streak(route).count
    }

    /// The wait before this route's next try, if there is one.
    pub fn refusal(&self, uid: Uid, route: Route, now: Moment) -> Option<Refusal> {
        let Streak { count, last } = *self.record(uid).streak(route);
        let wait = doubled(FIRST_WAIT, count.checked_sub(FREE_TRIES)?, LONGEST_WAIT);
        let left = wait.saturating_sub(now.saturating_sub(last));
        (!left.is_zero()).then_some(Refusal::Throttled(left))
    }

    /// Whether one more wrong password from the network would stay below the directory's lockout.
    pub fn may_forward(&self, uid: Uid, directory: &Directory, now: Moment) -> bool {
        let forwarded = self.record(uid).forwarded;
        forwarded.count_within(directory.lockout_window, now) < directory.lockout_tries - 1
    }

    /// Counts a wrong password.
    pub fn wrong(&mut self, uid: Uid, route: Route, now: Moment) {
        self.update(uid, |record| record.streak(route).extend(now));
    }

    /// Counts a wrong password from the network that the directory saw.
    pub fn forwarded(&mut self, uid: Uid, directory: &Directory, now: Moment) {
        self.update(uid, |Record { forwarded, .. }| {
            forwarded.count = forwarded.count_within(directory.lockout_window, now);
            forwarded.extend(now);
        });
    }

    /// Ends a route's streak, and says whether there was one.
    pub fn right(&mut self, uid: Uid, route: Route) -> bool {
        self.update(uid, |record| *record.streak(route) = Streak::default())
    }

    /// Notes that the directory's own count is back at zero, and says whether that is news.
    pub fn directory_reset(&mut self, uid: Uid) -> bool {
        self.update(uid, |record| record.forwarded = Streak::default())
    }

    /// Clears all of a user's counts, and says whether there were any.
    pub fn pardon(&mut self, uid: Uid) -> bool {
        self.0.remove(&uid).is_some()
    }

    fn record(&self, uid: Uid) -> Record {
        self.0.get(&uid).copied().unwrap_or_default()
    }

    fn update(&mut self, uid: Uid, change: impl FnOnce(&mut Record)) -> bool {
        let before = self.0.remove(&uid).unwrap_or_default();
        let mut after = before;
        change(&mut after);
        if after != Record::default() {
            if self.0.len() >= MAX_USERS {
                self.forget_least_important();
            }
            self.0.insert(uid, after);
        }
        after != before
    }

    fn forget_least_important(&mut self) {
        let importance = |record: &Record| (record.device.count, record.network.last);
        let least = self.0.iter().min_by_key(|(_, record)| importance(record));
        if let Some((&uid, _)) = least {
            self.0.remove(&uid);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Config;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    #[test]
    fn waits_grow_on_the_guessers_route_alone() {
        let mut guesses = Guesses::default();
        let mut waits = Vec::new();
        for _ in 0..11 {
            guesses.wrong(1, Route::Network, Moment::ZERO);
            waits.push(match guesses.refusal(1, Route::Network, Moment::ZERO) {
                Some(Refusal::Throttled(wait)) => wait.as_secs(),
                _ => 0,
            });
        }
        assert_eq!(waits, [0, 0, 0, 0, 30, 60, 120, 240, 480, 900, 900]);
        assert_eq!(guesses.refusal(1, Route::Device, Moment::ZERO), None);
        assert_eq!(guesses.refusal(2, Route::Network, Moment::ZERO), None);
        assert_eq!(guesses.refusal(1, Route::Network, LONGEST_WAIT), None);
        assert!(guesses.right(1, Route::Network));
        assert_eq!(guesses, Guesses::default());
    }

    #[test]
    fn spraying_names_is_bounded_and_spares_counts_from_the_device() {
        let mut guesses = Guesses::default();
        guesses.wrong(0, Route::Device, Moment::ZERO);
        for uid in 1..MAX_USERS as Uid + 50 {
            guesses.wrong(uid, Route::Network, Duration::from_secs(uid.into()));
        }
        assert_eq!(guesses.0.len(), MAX_USERS);
        assert_eq!(guesses.count(0, Route::Device), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn the_directory_never_sees_enough_guesses_to_lock(
            pauses in prop::collection::vec(0..50_000u64, 0..100),
            tries in 2..6usize,
        ) {
            let text = format!("[directory]\nuris = ['ldaps://a']\nbase = ''\nlockout_tries = {tries}");
            let directory = Config::parse(&text).unwrap().directory.unwrap();
            let (mut guesses, mut now, mut seen) = (Guesses::default(), Moment::ZERO, Vec::new());
            for pause in pauses {
                now += Duration::from_secs(pause);
                if guesses.may_forward(1, &directory, now) {
                    guesses.forwarded(1, &directory, now);
                    seen.push(now);
                }
                seen.retain(|&then| now - then < directory.lockout_window);
                prop_assert!(seen.len() < tries);
            }
        }
    }
}
