//! The `typing` signal: who is at the keyboard, from sums of timings that have no order.
//!
//! A [`Collector`] turns keys into [`Sums`], a [`Template`] learns them, and a [`Judge`] weighs them
//! against the [`Population`]. `docs/typing.md` has the model.

mod fit;
mod judge;
mod population;
mod sums;
mod template;
mod timing;

pub use fit::{FitError, Log};
pub use judge::Judge;
pub use population::Population;
pub use sums::{BLOCK_KEYS, Collector, Sums, WINDOW_BLOCKS};
pub use template::Template;
pub use timing::Timing;
