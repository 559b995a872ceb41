//! The `password` signal: the rhythm in which a password is typed.

mod chain;
mod features;
mod model;
mod rhythm;
mod template;
mod track;

pub use rhythm::Rhythm;
pub use template::{Entry, Keyboard, Template};
