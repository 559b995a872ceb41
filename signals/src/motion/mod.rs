//! The motion signal: readings to windows, and windows to evidence.

mod fit;
mod judge;
mod observer;
mod population;
pub(crate) mod resample;
mod shelf;
mod snatch;
mod template;
mod window;

pub use fit::FitError;
pub use judge::Judge;
pub use observer::{Observation, Observer, windows};
pub use population::{Population, PopulationError};
pub use template::{Day, Template};
pub use window::Window;

/// Acceleration, then rate of turn.
type Sample = [f32; 6];
