//! How the signals' risks make one risk, and a level.

use super::{Finding, Watch};
use crate::risk;
use protocol::status::{SignalState, SignalStatus, WatchStatus};
use protocol::{Level, Reason, Signal};

/// Alone, a strange rhythm raises the risk to this share of a challenge, and no further.
const PASSWORD_SHARE: f64 = 0.5;

impl Watch {
    /// The risk in [0, 1].
    pub fn risk(&self) -> f64 {
        risk::combined(Signal::ALL.into_iter().map(|signal| self.part_of(signal)))
    }

    /// What the signals say now.
    pub fn status(&self) -> WatchStatus {
        let signals = self.settings.signals.iter().map(|&name| {
            let learnt = match name {
                Signal::Motion => self.motion.judge.learnt(),
                Signal::Surroundings | Signal::Companion => 1.0,
                Signal::Password => self.password.template.learnt(),
                Signal::Typing => self.typing.learnt(),
                Signal::Rows => self.rows.learnt(),
            };
            let is_excused = name == Signal::Companion && self.companion.pair.is_excused();
            SignalStatus {
                name,
                state: if is_excused {
                    SignalState::Inactive
                } else if learnt < 1.0 {
                    SignalState::Learning
                } else {
                    SignalState::Active
                },
                learnt,
                risk: Some(self.risk_by(name)),
                evidence: self.evidence_by(name),
                why_inactive: is_excused
                    .then(|| "it waits for the two to move together again".into()),
            }
        });
        WatchStatus {
            risk: Some(self.risk()),
            moved_by: self.leader(),
            readings: self.readings,
            signals: signals.collect(),
        }
    }

    /// A rise in the level or else, if `is_confirmed`, the owner's presence.
    pub(super) fn finding(&mut self, is_confirmed: bool) -> Option<Finding> {
        let (level, reason) = self.called_for();
        let before = std::mem::replace(&mut self.level, level);
        match level {
            Level::High if before < level => Some(Finding::High(reason)),
            Level::Medium if before < level => Some(Finding::Medium(reason)),
            Level::Low if is_confirmed => Some(Finding::Owner),
            _ => None,
        }
    }

    pub(super) fn called_for(&self) -> (Level, Reason) {
        let is_high = |signal: &&Signal| self.risk_by(**signal) >= self.settings.high;
        let votes = Signal::ALL.iter().filter(is_high).count();
        let reason = self.leader().map_or(Reason::Motion, Signal::reason);
        // However few votes a hold takes, the password's rhythm never refuses anyone by itself.
        let is_password_alone = votes == 1 && is_high(&&Signal::Password);
        match votes {
            _ if votes < self.settings.signals_to_hold.max(1) || is_password_alone => {
                let is_medium = self.risk() >= self.settings.medium;
                (if is_medium { Level::Medium } else { Level::Low }, reason)
            }
            1 => (Level::High, reason),
            _ => (Level::High, Reason::SignalsAgree),
        }
    }

    /// The signal that adds most to the risk, if any adds to it.
    fn leader(&self) -> Option<Signal> {
        let adding = Signal::ALL
            .into_iter()
            .rev()
            .filter(|signal| self.part_of(*signal) > 0.0);
        adding.max_by(|a, b| self.part_of(*a).total_cmp(&self.part_of(*b)))
    }

    fn risk_by(&self, signal: Signal) -> f64 {
        match signal {
            Signal::Motion => self.motion.tally.risk(),
            // Owners take lifts too: it only ever adds to a doubt that is there already.
            Signal::Surroundings => self.air.tally.risk().min(self.motion.tally.risk()),
            Signal::Password => self.password.tally.risk(),
            Signal::Typing => self.typing.tally.risk(),
            Signal::Rows => self.rows.risk,
            Signal::Companion => self.companion.pair.doubt(),
        }
    }

    fn evidence_by(&self, signal: Signal) -> Option<f64> {
        match signal {
            Signal::Motion => self.motion.tally.latest,
            Signal::Surroundings => self.air.tally.latest,
            Signal::Password => self.password.latest,
            Signal::Typing => self.typing.tally.latest,
            // It gives a risk for each period, and no ratio.
            Signal::Rows => None,
            Signal::Companion => self.companion.pair.latest_evidence(),
        }
    }

    /// What a signal adds to the risk.
    fn part_of(&self, signal: Signal) -> f64 {
        match signal {
            Signal::Password => self.risk_by(signal) * PASSWORD_SHARE * self.settings.medium,
            _ => self.risk_by(signal),
        }
    }
}
