//! The engine: events in and actions out, with no I/O and no clock.

#![forbid(unsafe_code)]

mod access;
pub mod config;
mod engine;
pub mod fuzzy;
mod guesses;
mod replay;
pub mod request;
mod risk;
mod watch;

pub use access::{Purpose, Refusal, Route};
pub use config::Config;
pub use engine::{Decision, Engine, Event, Restriction};
pub use guesses::Guesses;
pub use replay::Replay;
pub use watch::{Finding, Heard, Watch, WatchSettings, day_of};

/// Time on the device's own clock, which never goes back and survives reboots.
pub type Moment = std::time::Duration;

/// `first`, doubled `times` times, but no more than `longest`.
fn doubled(first: Moment, times: u32, longest: Moment) -> Moment {
    first
        .saturating_mul(2u32.saturating_pow(times))
        .min(longest)
}
