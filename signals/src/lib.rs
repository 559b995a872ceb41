//! Readings to evidence, and the recording format.
//!
//! Evidence is a log-likelihood ratio that the owner is present: positive for the owner, negative
//! for someone else, and 0 when a signal knows nothing.

pub mod companion;
pub mod heart;
pub mod keys;
pub mod motion;
pub mod password;
mod profile;
mod reading;
pub mod recording;
pub mod rows;
pub mod simulated;
pub mod surroundings;
pub mod typing;

pub use profile::{Profile, ProfileError};
pub use reading::{MOTION_RATE_HZ, Motion, Reading, Surroundings};
