//! Messages on riskd's socket and on the bus.

#![forbid(unsafe_code)]

pub mod access;
#[cfg(feature = "bus")]
pub mod bus;
mod client;
pub mod frame;
mod level;
pub mod live;
pub mod lock;
mod secret;
pub mod socket;
pub mod status;

pub use client::{ask, ask_with_progress};
pub use level::{Level, Mode, Reason, Signal};
pub use secret::Secret;

/// A numeric user id. All state is keyed by it, so that no spelling of a name escapes a hold.
pub type Uid = u32;

/// A clause, with a capital and a full stop.
pub fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    let capital = letters.next().into_iter().flat_map(char::to_uppercase);
    capital.chain(letters).chain(['.']).collect()
}
