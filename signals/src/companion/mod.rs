//! The companion signal: whether two devices move together.
//!
//! [`Pair`] judges readings as they arrive, and [`Comparison`] judges two recordings.

mod alignment;
mod clock;
mod comparison;
mod device;
mod frame;
mod height;
mod likeness;
mod pair;
mod track;
mod walking;

pub use comparison::{Comparison, Trace, TraceError};
pub use likeness::Weights;
pub use pair::Pair;

/// Frames in a second.
const SECOND: i64 = crate::MOTION_RATE_HZ as i64;
