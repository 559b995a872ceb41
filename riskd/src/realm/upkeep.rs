//! The background work: getting back online, noticing revocations, and keeping the cache small.

use super::Realm;
use super::cache::Known;
use crate::LOGIN_TAKES;
use crate::directory::Health;
use protocol::Uid;
use std::cmp::Reverse;
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::time::{sleep, timeout};

const RETRY: Duration = Duration::from_secs(2);
/// After this long, tries begin as far apart as being online within 5 s allows.
const BRIEF_OUTAGE: Duration = Duration::from_secs(60);
const RETRY_SPARINGLY: Duration = Duration::from_secs(4);
/// For faults that need an administrator, where each try costs a TLS handshake.
const RETRY_LASTING: Duration = Duration::from_secs(15);
/// Leaves time for one dead connection within the minute that a revocation may take.
const REVALIDATE: Duration = Duration::from_secs(40);
const GROUPS_EVERY_NTH_ROUND: u32 = 15;
/// Users who were only looked up. Every login on the device lists all the drop-ins.
const MAX_ACQUAINTANCES: usize = 256;

impl Realm {
    /// Runs until it is dropped.
    pub async fn keep_up(self: Arc<Self>) {
        let mut health = self.directory.health();
        self.publish();
        let _ = self.directory.probe().await;
        for round in (0..GROUPS_EVERY_NTH_ROUND).cycle() {
            if *health.borrow() == Health::Slow {
                let _ = self.directory.probe().await;
            }
            self.get_back_online().await;
            let _ = self.revalidate(round == 0).await;
            self.tidy();
            let trouble =
                health.wait_for(|health| matches!(health, Health::Slow | Health::Offline(_)));
            let _ = timeout(REVALIDATE, trouble).await;
        }
    }

    async fn get_back_online(&self) {
        let (began, mut last_try_took) = (Instant::now(), Duration::ZERO);
        while let Some(fault) = self.directory.fault() {
            sleep(pause(fault.passing, began.elapsed(), last_try_took)).await;
            self.limit_passwords();
            let asked = Instant::now();
            let _ = self.directory.probe().await;
            last_try_took = asked.elapsed();
        }
    }

    /// Erases the verifiers that are too old or too many, except those that a session needs.
    pub(super) fn limit_passwords(&self) {
        let (rules, now) = (&self.settings().offline, self.device.ledger.now());
        let (room, max_age) = if rules.login {
            (rules.users as usize, rules.max_age)
        } else {
            (usize::MAX, LOGIN_TAKES)
        };
        let ages = |known: &Known| {
            Some((
                now.saturating_sub(known.verifier.as_ref()?.confirmed),
                known.user.uid,
            ))
        };
        let mut youngest_first = self.device.cache.select(ages);
        youngest_first.sort_unstable();
        for (rank, (age, uid)) in youngest_first.into_iter().enumerate() {
            let is_surplus = rank >= room || age > max_age.max(LOGIN_TAKES);
            if is_surplus && !self.device.sessions.may_be_in_use(uid) {
                self.device.cache.update(uid, |known| known.verifier = None);
            }
        }
    }

    /// Drops the oldest of the users who were only looked up.
    pub(super) fn make_room_for(&self, newcomer: Uid) {
        let is_spare = |known: &Known| {
            let uid = known.user.uid;
            uid != newcomer && !known.has_password() && !self.device.sessions.may_be_in_use(uid)
        };
        let mut spare = self
            .device
            .cache
            .select(|known| is_spare(known).then_some((Reverse(known.seen), known.user.uid)));
        spare.sort_unstable();
        for (_, uid) in spare.into_iter().skip(MAX_ACQUAINTANCES) {
            self.device.cache.edit(uid, Option::take);
        }
    }

    fn tidy(self: &Arc<Self>) {
        let has_left =
            |known: &Known| known.deleted && !self.device.sessions.may_be_in_use(known.user.uid);
        for uid in self
            .device
            .cache
            .select(|known| has_left(known).then_some(known.user.uid))
        {
            self.device.cache.edit(uid, Option::take);
        }
        self.limit_passwords();
        self.directory.trim();
        // Local accounts may have changed.
        self.publish();
    }
}

/// How long to wait before the next try at the directory.
fn pause(may_pass: bool, outage: Duration, last_try_took: Duration) -> Duration {
    match may_pass {
        false => RETRY_LASTING,
        true if outage < BRIEF_OUTAGE => RETRY,
        true => RETRY_SPARINGLY.saturating_sub(last_try_took).max(RETRY),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_outage_is_tried_less_often_unless_the_tries_are_slow() {
        let s = Duration::from_secs;
        assert_eq!(pause(true, s(10), s(0)), s(2));
        assert_eq!(pause(true, s(100), s(0)), s(4));
        assert_eq!(pause(true, s(100), s(5)), s(2));
        assert_eq!(pause(false, s(10), s(0)), s(15));
    }
}
