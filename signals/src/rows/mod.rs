//! The `rows` signal: the estimator of "Prototyping a Secure and Usable User Authentication
//! Mechanism for Mobile Passenger ID Devices for Land/Sea Border Control". `docs/rows.md` has it.

mod estimator;
mod sampler;
mod template;

pub use estimator::{Detectors, Estimator, UnknownDetector, risk};
pub use sampler::{Columns, Row, Sampler, sample};
pub use template::Template;

use std::time::Duration;

/// The paper's Ts.
pub const SAMPLE_EVERY: Duration = Duration::from_secs(2);
