//! Each user's challenges, holds and refusals, fading with time.

use crate::{Decision, Moment};
use protocol::{Level, Reason, Uid};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// The paper's value for a trusted employee.
pub const SPOTLESS: f64 = 0.2;
const HALF_LIFE: Duration = Duration::from_secs(24 * 3600);
/// A program that asks again and again makes one refusal in this time.
const REFUSALS_MERGE: Duration = Duration::from_secs(600);
/// Refusals add nothing above this, or else they would bring more of their own for ever.
const REFUSALS_CEILING: f64 = 0.3;
const FORGOTTEN: f64 = 0.001;

/// Something that counts against a user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Incident {
    /// A challenge that a doubt brought.
    Challenge,
    /// A hold.
    Hold,
    /// A refused request.
    Refusal,
    /// An emergency override.
    Override,
}

impl Incident {
    /// What a change of level counts as. Idleness, a request and the like count for nothing.
    pub fn of(decision: Decision) -> Option<Self> {
        use Reason::{Motion, Parted, Rows, SensorLost, Snatch, Typing};
        match (decision.level, decision.reason) {
            (Level::High, _) => Some(Self::Hold),
            (Level::Medium, Motion | Typing | Rows | Parted | Snatch | SensorLost) => {
                Some(Self::Challenge)
            }
            _ => None,
        }
    }
}

/// Everyone's history. It is serialised whole, so that it outlives a reboot.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Histories(BTreeMap<Uid, History>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct History {
    weight: f64,
    at: Moment,
    last_refusal: Option<Moment>,
}

impl Histories {
    /// Returns whether it counted.
    pub fn note(&mut self, uid: Uid, incident: Incident, now: Moment) -> bool {
        self.0
            .retain(|_, history| history.weight_at(now) > FORGOTTEN);
        let history = self.0.entry(uid).or_default();
        let added = match incident {
            // Owners meet about one an hour.
            Incident::Challenge => 0.02,
            Incident::Hold => 0.5,
            Incident::Override => 0.1,
            Incident::Refusal
                if history.weight_at(now) > REFUSALS_CEILING
                    || history
                        .last_refusal
                        .is_some_and(|last| now.saturating_sub(last) < REFUSALS_MERGE) =>
            {
                return false;
            }
            Incident::Refusal => {
                history.last_refusal = Some(now);
                0.05
            }
        };
        (history.weight, history.at) = (history.weight_at(now) + added, now);
        true
    }

    /// The user's factor, from 0.2 towards 1.
    pub fn factor(&self, uid: Uid, now: Moment) -> f64 {
        let weight = self
            .0
            .get(&uid)
            .map_or(0.0, |history| history.weight_at(now));
        SPOTLESS + (1.0 - SPOTLESS) * (1.0 - (-weight).exp())
    }

    /// Erases a user's history.
    pub fn forget(&mut self, uid: Uid) {
        self.0.remove(&uid);
    }
}

impl History {
    fn weight_at(&self, now: Moment) -> f64 {
        self.weight * (-now.saturating_sub(self.at).div_duration_f64(HALF_LIFE)).exp2()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_retries_for_a_week_does_not_lock_its_user_out() {
        let mut histories = Histories::default();
        for minute in 0..7 * 24 * 60 {
            let now = Moment::from_secs(minute * 60);
            histories.note(1, Incident::Refusal, now);
            assert!(histories.factor(1, now) < 0.45);
        }
    }

    #[test]
    fn a_hold_weighs_most_and_fades_and_a_burst_of_refusals_is_one() {
        let (mut histories, start) = (Histories::default(), Moment::ZERO);
        histories.note(1, Incident::Hold, start);
        histories.note(2, Incident::Challenge, start);
        let counted = (0..1000)
            .filter(|second| histories.note(3, Incident::Refusal, Moment::from_secs(*second)));
        assert_eq!(counted.count(), 2);
        let factors = [4, 2, 3, 1].map(|uid| histories.factor(uid, start));
        assert!(
            factors[0] == SPOTLESS && factors.is_sorted_by(|a, b| a < b),
            "{factors:?}"
        );
        assert!(factors[3] > 0.5 && histories.factor(1, 7 * HALF_LIFE) < 0.21);
    }
}
