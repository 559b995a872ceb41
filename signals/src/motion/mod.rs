//! The motion signal: readings to windows, windows to features, features to evidence.

mod features;
mod template;
mod window;

pub use features::Features;
pub use template::Template;
pub use window::{Observation, Observer};
