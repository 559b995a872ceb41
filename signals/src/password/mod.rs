//! The `password` signal: the rhythm in which a password is typed.

mod rhythm;
mod template;

pub use rhythm::Rhythm;
pub use template::{Entry, Keyboard, Template};
