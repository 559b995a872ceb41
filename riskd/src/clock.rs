//! The device's own time, on a machine whose wall clock lies.
//!
//! It runs on `CLOCK_BOOTTIME`, and resumes from its last checkpoint after a reboot. Time spent
//! switched off is added once the wall clock has been synchronised both before and after.

use nix::time::ClockId;
use policy::Moment;
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Clock {
    boot_id: String,
    /// The device's time at the last checkpoint, and the boot clock's.
    checkpoint: (Moment, Duration),
    anchor: Option<Anchor>,
}

/// The last moment at which the wall clock could be believed.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Anchor {
    boot_id: String,
    moment: Moment,
    wall: SystemTime,
}

/// `CLOCK_BOOTTIME`, which counts suspend too.
pub fn uptime() -> Duration {
    ClockId::CLOCK_BOOTTIME
        .now()
        .map(Duration::from)
        .unwrap_or_default()
}

impl Clock {
    /// Carries on from a stored clock.
    pub fn resume(&mut self, boot_id: String, uptime: Duration) {
        if boot_id != self.boot_id || uptime < self.checkpoint.1 {
            (self.boot_id, self.checkpoint.1) = (boot_id, uptime);
        }
    }

    pub fn now(&self, uptime: Duration) -> Moment {
        let (moment, then) = self.checkpoint;
        moment.saturating_add(uptime.saturating_sub(then))
    }

    pub fn catch_up(&mut self, uptime: Duration, passed: Moment) {
        self.checkpoint = (self.now(uptime).max(passed), uptime);
    }

    pub fn was_synchronised(&self) -> bool {
        self.anchor
            .as_ref()
            .is_some_and(|anchor| anchor.boot_id == self.boot_id)
    }

    /// Brings the checkpoint up to date. `wall` is given only while it is synchronised.
    pub fn advance(&mut self, uptime: Duration, wall: Option<SystemTime>) {
        let mut moment = self.now(uptime);
        if let Some(wall) = wall {
            if let Some(anchor) = self.anchor.take().filter(|a| a.boot_id != self.boot_id) {
                let elapsed = wall.duration_since(anchor.wall).unwrap_or_default();
                moment = moment.max(anchor.moment.saturating_add(elapsed));
            }
            let boot_id = self.boot_id.clone();
            self.anchor = Some(Anchor {
                boot_id,
                moment,
                wall,
            });
        }
        self.checkpoint = (moment, uptime);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const YEAR: u64 = 365 * 86_400;

    fn s(seconds: u64) -> Duration {
        Duration::from_secs(seconds)
    }

    fn wall(seconds: u64) -> Option<SystemTime> {
        Some(SystemTime::UNIX_EPOCH + s(50 * YEAR + seconds))
    }

    fn after_100_seconds() -> Clock {
        let mut clock = Clock::default();
        clock.resume("first".into(), s(20));
        clock.advance(s(120), wall(0));
        clock
    }

    #[test]
    fn a_crash_loses_no_time() {
        let mut clock = after_100_seconds();
        clock.resume("first".into(), s(150));
        assert_eq!(clock.now(s(150)), s(130));
    }

    #[test]
    fn time_switched_off_counts_only_once_the_clock_is_synchronised() {
        let mut clock = after_100_seconds();
        clock.resume("second".into(), s(5000));
        clock.advance(s(5010), None);
        assert_eq!(clock.now(s(5010)), s(110));
        clock.advance(s(5020), wall(3600));
        assert_eq!(clock.now(s(5020)), s(3700));
    }

    #[test]
    fn a_wall_clock_that_jumps_a_year_moves_nothing() {
        let mut clock = after_100_seconds();
        clock.advance(s(121), wall(YEAR));
        clock.advance(s(122), wall(2));
        assert_eq!(clock.now(s(122)), s(102));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn time_never_goes_back(
            steps in prop::collection::vec((0..3u8, 0..1000u64, prop::option::of(0..YEAR)), 0..40),
        ) {
            let (mut clock, mut last) = (Clock::default(), Moment::ZERO);
            for (boot, uptime, synchronised) in steps {
                clock.resume(boot.to_string(), s(uptime));
                clock.advance(s(uptime), synchronised.and_then(wall));
                prop_assert!(clock.now(s(uptime)) >= last);
                last = clock.now(s(uptime));
            }
        }
    }
}
