//! The levels: low, challenge and hold, for each uid.

#[cfg(test)]
mod tests;

use crate::{Config, Finding, Moment, doubled};
use protocol::{Level, Mode, Reason, Uid};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::time::Duration;

/// A hold this long after the last one ended starts again from the shortest wait.
const HOLDS_FORGOTTEN_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// Something that happened to one user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// The signals reached a conclusion.
    Finding(Finding),
    /// Something else calls for the password, unless the mode is report.
    Doubt(Reason),
    /// The user had the device for this much longer.
    Used(Duration),
    /// A cause other than behaviour, which locks in report mode too.
    Lock(Reason),
    /// riskd verified the password, given on the device.
    RightPassword,
    /// A wrong, non-empty password was given on the device.
    WrongPassword,
    /// Root or a supervisor lifted the hold.
    Release,
    /// Time passed.
    Tick,
}

/// A change of level, for the caller to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The new level.
    pub level: Level,
    /// Why.
    pub reason: Reason,
    /// In [`Mode::Report`] nothing changed: this is what would have happened.
    pub mode: Mode,
}

/// What keeps a user's device locked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Restriction {
    /// The password is needed.
    Challenged {
        /// Why.
        reason: Reason,
        /// Wrong passwords so far.
        failures: u32,
    },
    /// Not even the password helps.
    Held {
        /// Why.
        reason: Reason,
        /// When it becomes a challenge.
        until: Moment,
    },
}

impl Restriction {
    /// Its level.
    pub fn level(self) -> Level {
        match self {
            Self::Challenged { .. } => Level::Medium,
            Self::Held { .. } => Level::High,
        }
    }

    /// Its cause.
    pub fn reason(self) -> Reason {
        match self {
            Self::Challenged { reason, .. } | Self::Held { reason, .. } => reason,
        }
    }

    /// Wrong passwords until a challenge becomes a hold.
    pub fn tries_left(self, config: &Config) -> Option<u32> {
        match self {
            Self::Challenged { failures, .. } => {
                Some(config.challenge.tries.saturating_sub(failures).max(1))
            }
            Self::Held { .. } => None,
        }
    }

    /// What is left of a hold's wait.
    pub fn wait(self, now: Moment) -> Option<Duration> {
        match self {
            Self::Challenged { .. } => None,
            Self::Held { until, .. } => Some(until.saturating_sub(now)),
        }
    }

    fn challenge(reason: Reason) -> Self {
        Self::Challenged {
            reason,
            failures: 0,
        }
    }
}

/// Everyone's standing. It is serialised whole, so that it outlives a crash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Engine(BTreeMap<Uid, Standing>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Standing {
    restriction: Option<Restriction>,
    /// Use since the last password or evidence for the owner.
    unconfirmed: Duration,
    /// Use since the last password.
    since_password: Duration,
    /// Recent holds, each of which doubles the next wait.
    holds: u32,
    holds_forgotten_at: Moment,
}

impl Engine {
    /// Applies an event to a user, and returns the change of level that it causes.
    pub fn handle(
        &mut self,
        uid: Uid,
        event: Event,
        mode: Mode,
        config: &Config,
        now: Moment,
    ) -> Option<Decision> {
        let before = self.0.remove(&uid).unwrap_or_default();
        let mut after = before;
        after.apply(event, config, now);

        let is_behaviour = matches!(event, Event::Finding(_) | Event::Doubt(_) | Event::Used(_));
        let mode = if is_behaviour { mode } else { Mode::Enforce };
        let level =
            |standing: Standing| standing.restriction.map_or(Level::Low, Restriction::level);
        let cause = |standing: Standing| {
            (
                level(standing),
                standing.restriction.map(Restriction::reason),
            )
        };
        let decision = (cause(after) != cause(before)).then(|| Decision {
            level: level(after),
            reason: after
                .restriction
                .map_or(Reason::Password, Restriction::reason),
            mode,
        });
        if decision.is_some() && mode == Mode::Report {
            after = Standing {
                unconfirmed: Duration::ZERO,
                since_password: if decision.is_some_and(|d| d.reason == Reason::TimeLimit) {
                    Duration::ZERO
                } else {
                    before.since_password
                },
                ..before
            };
        }
        if after != Standing::default() {
            self.0.insert(uid, after);
        }
        decision
    }

    /// What keeps a user's device locked, if anything does.
    pub fn restriction(&self, uid: Uid) -> Option<Restriction> {
        self.0.get(&uid)?.restriction
    }

    /// Everyone who is challenged or held.
    pub fn restricted(&self) -> impl Iterator<Item = (Uid, Restriction)> {
        let standings = self.0.iter();
        standings.filter_map(|(&uid, standing)| Some((uid, standing.restriction?)))
    }
}

impl Standing {
    fn apply(&mut self, event: Event, config: &Config, now: Moment) {
        use Restriction::{Challenged, Held};

        if now >= self.holds_forgotten_at {
            (self.holds, self.holds_forgotten_at) = Default::default();
        }
        match (self.restriction, event) {
            (Some(Held { until, .. }), Event::Tick) if now >= until => {
                self.restriction = Some(Restriction::challenge(Reason::WaitOver));
            }
            // The owner's password is still needed: a supervisor must not get their session.
            (Some(Held { .. }), Event::Release) => {
                *self = Self {
                    restriction: Some(Restriction::challenge(Reason::Released)),
                    ..Self::default()
                };
            }
            (Some(Held { .. }), _) => {}
            (_, Event::Finding(Finding::High(reason))) => self.hold(reason, config, now),
            (_, Event::RightPassword) => {
                (self.restriction, self.unconfirmed, self.since_password) = Default::default()
            }
            (Some(Challenged { reason, failures }), Event::WrongPassword) => {
                let failures = failures.saturating_add(1);
                self.restriction = Some(Challenged { reason, failures });
                if failures >= config.challenge.tries {
                    self.hold(Reason::WrongPasswords, config, now);
                }
            }
            (
                Some(Challenged {
                    reason: old,
                    failures,
                }),
                Event::Lock(reason),
            ) if old.is_routine() && !reason.is_routine() => {
                self.restriction = Some(Challenged { reason, failures })
            }
            (Some(Challenged { .. }), _) => {}
            (None, Event::Finding(Finding::Owner)) => self.unconfirmed = Duration::ZERO,
            (
                None,
                Event::Finding(Finding::Medium(reason))
                | Event::Doubt(reason)
                | Event::Lock(reason),
            ) => {
                self.restriction = Some(Restriction::challenge(reason));
            }

            (None, Event::Used(time)) => {
                self.unconfirmed = self.unconfirmed.saturating_add(time);
                self.since_password = self.since_password.saturating_add(time);
                if self.unconfirmed >= config.challenge.unconfirmed_after {
                    self.restriction = Some(Restriction::challenge(Reason::Unconfirmed));
                } else if config
                    .lock
                    .overall
                    .is_some_and(|limit| self.since_password >= limit)
                {
                    self.restriction = Some(Restriction::challenge(Reason::TimeLimit));
                }
            }
            (None, Event::WrongPassword | Event::Release | Event::Tick) => {}
        }
    }

    fn hold(&mut self, reason: Reason, config: &Config, now: Moment) {
        let wait = doubled(config.hold.wait, self.holds, config.hold.longest_wait);
        let until = now.saturating_add(wait);
        self.restriction = Some(Restriction::Held { reason, until });
        self.holds = self.holds.saturating_add(1);
        self.holds_forgotten_at = until.saturating_add(HOLDS_FORGOTTEN_AFTER);
    }
}
