//! The system's keyboard layout, and the on-screen keyboard made from it.

mod names;
mod onscreen;
mod pages;
#[allow(unsafe_code)]
mod xkb;

pub use names::Names;
pub use onscreen::{Cap, Key, OnScreen};
pub use xkb::{Keysym, Xkb};
