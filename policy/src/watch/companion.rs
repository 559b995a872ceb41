//! The companion signal within a watch, and what its silence means.

use super::{Finding, Watch};
use protocol::{Reason, Signal};
use signals::companion::Pair;
use signals::{MOTION_RATE_HZ, Reading};

/// A link that comes and goes challenges again only after working for this long.
const STEADY_S: f64 = 600.0;
/// A second of readings makes up for this much silence, so most must arrive: a stream full of
/// holes cannot be judged.
const MAKES_UP_S: f64 = 1.25;

/// The outcome of one try to reach the companion.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Heard {
    /// None, if it failed.
    pub readings: Vec<Reading>,
    /// When they came, on the clock of [`Watch::felt`].
    pub arrived_s: f64,
    /// The time since the try before.
    pub waited_s: f64,
}

#[derive(Clone, Debug, Default)]
pub struct CompanionWatch {
    pub pair: Pair,
    silent_s: f64,
    is_there: bool,
    /// How much longer it must work before its loss counts again.
    probation_s: f64,
}

impl Watch {
    /// Takes the device's own readings, to compare with the companion's. `arrived_s` is on any steady clock.
    pub fn felt(&mut self, readings: &[Reading], arrived_s: f64) {
        if self.is_on(Signal::Companion) {
            readings
                .iter()
                .for_each(|reading| self.companion.pair.own(reading, arrived_s));
        }
    }

    /// Takes the companion's. They never show the owner to be present.
    pub fn heard(&mut self, heard: &Heard) -> Option<Finding> {
        if !self.is_on(Signal::Companion) {
            return None;
        }
        let is_lost = self
            .companion
            .hear(heard, self.settings.companion_grace.as_secs_f64());
        self.finding(false)
            .or(is_lost.then_some(Finding::Medium(Reason::CompanionLost)))
    }
}

impl CompanionWatch {
    /// An officer who walks away from their vehicle is challenged once, and not every few steps.
    pub fn acquit(&mut self, medium: f64) {
        if self.pair.doubt() >= medium {
            self.pair.excuse();
        }
        self.pair.acquit();
    }

    /// Returns whether the link has just been lost, and that calls for a challenge.
    fn hear(&mut self, heard: &Heard, grace_s: f64) -> bool {
        heard
            .readings
            .iter()
            .for_each(|reading| self.pair.other(reading, heard.arrived_s));
        let motion = heard
            .readings
            .iter()
            .filter(|reading| reading.motion.is_some());
        let heard_s = motion.count() as f64 / MOTION_RATE_HZ;
        self.silent_s = (self.silent_s + heard.waited_s - MAKES_UP_S * heard_s).max(0.0);
        if self.silent_s < grace_s {
            self.is_there |= heard_s > 0.0;
            self.probation_s -= heard_s;
            return false;
        }
        self.silent_s = 0.0;
        let was_there = std::mem::take(&mut self.is_there);
        was_there && std::mem::replace(&mut self.probation_s, STEADY_S) <= 0.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds at which it challenges, when `rate` readings come in each.
    fn losses(spells: &[(usize, usize)]) -> Vec<usize> {
        let mut watch = CompanionWatch::default();
        let reading = Reading {
            motion: Some(Default::default()),
            ..Reading::default()
        };
        let rates = spells
            .iter()
            .flat_map(|&(seconds, rate)| vec![rate; seconds]);
        let is_lost = |(_, rate): &(usize, usize)| {
            watch.hear(
                &Heard {
                    readings: vec![reading; *rate],
                    arrived_s: 0.0,
                    waited_s: 1.0,
                },
                30.0,
            )
        };
        (1..)
            .zip(rates)
            .filter(is_lost)
            .map(|(second, _)| second)
            .collect()
    }

    #[test]
    fn a_loss_challenges_once_after_the_grace_and_a_short_one_never() {
        assert_eq!(losses(&[(10, 50), (29, 0), (200, 50), (3600, 0)]), [269]);
    }

    #[test]
    fn a_companion_that_was_left_at_home_does_not_challenge() {
        assert!(losses(&[(3600, 0)]).is_empty());
    }

    #[test]
    fn a_dying_battery_challenges_again_only_after_ten_good_minutes() {
        let flicker = [(60, 50), (60, 0)].repeat(30);
        assert_eq!(
            losses(&[&flicker[..], &[(601, 50), (60, 0)]].concat()),
            [90, 4231]
        );
    }

    #[test]
    fn a_stream_full_of_holes_is_a_loss() {
        assert_eq!(losses(&[(10, 50), (200, 33)]).len(), 1);
    }
}
