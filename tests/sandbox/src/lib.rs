//! A throwaway riskauth installation for the demo and the end-to-end tests.
//!
//! The real libpam loads the real module, which talks to the real riskd, which asks a real slapd
//! and sits on a private dbus-daemon. Only logind is stood in for. Everything lives in a temporary
//! folder, needs no root, and ends with the [`Sandbox`].
//!
//! It runs what `cargo build --workspace` and `tests/sandbox/fetch-tools` left in `target`.

mod administrator;
mod bus;
mod clock;
mod installation;
mod logind;
pub mod motion;
mod pam;
mod process;
mod sensor;
pub mod slapd;
mod syslog;
mod userdb;

pub use clock::Clocks;
pub use installation::{LOCAL_ACCOUNT, Login, Sandbox, password_of};
pub use logind::Logind;
pub use pam::{Code, Outcome, Transaction};
pub use process::{Daemon, eventually};
