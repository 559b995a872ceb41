//! The lock screen. It only draws and reads input: the warden checks passwords and opens the lock.
//!
//! ```text
//! warden -> dialog -> view -> layout -> canvas -> displays
//! input devices -> panel -> dialog -> warden
//! ```
//!
//! `risklock --text` shows the same view on the terminal. Two examples need no display:
//!
//! - `cargo run -p risklock --example screens -- DIR` writes every state as a PNG.
//! - `cargo run -p risklock --example touches -- WIDTH HEIGHT STATE` prints, as JSON, the centre of
//!   each key and button by its label, in pixels. [`gallery::STATES`] names the states.

mod canvas;
mod device;
mod dialog;
mod entry;
pub mod gallery;
mod geometry;
mod graphical;
mod input;
mod keyboard;
mod layout;
mod panel;
#[cfg(test)]
mod tests;
mod text;
mod view;
mod warden;

use std::process::ExitCode;

/// Shows the lock until the warden goes away.
pub fn run(text_only: bool) -> ExitCode {
    // No core dump, and no debugger of the same uid, may see a password.
    let outcome = nix::sys::prctl::set_dumpable(false)
        .map_err(anyhow::Error::from)
        .and_then(|()| warden::Warden::on_stdin())
        .and_then(if text_only { text::run } else { graphical::run });
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    if error.is::<warden::Gone>() {
        return ExitCode::SUCCESS;
    }
    eprintln!("risklock: {error:#}");
    if error.is::<graphical::NoGraphics>() {
        return protocol::lock::NO_GRAPHICS.into();
    }
    ExitCode::FAILURE
}
