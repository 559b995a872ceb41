//! The riskauth service and all of its I/O.

mod addresses;
pub mod audit;
mod bus;
mod caller;
mod clock;
pub mod companion;
pub mod console;
mod daemon;
pub mod directory;
pub mod disk;
pub mod electrodes;
pub mod exposure;
#[expect(unsafe_code, reason = "the edge to libcrypt, libc and the kernel")]
mod ffi;
mod hashing;
mod keyboards;
mod ledger;
mod listener;
pub mod local;
mod logging;
mod login;
mod logind;
mod paths;
mod peripherals;
mod polkit;
pub mod realm;
mod sealed;
pub mod sensors;
mod service;
mod sessions;
pub mod settings;
mod systemd;
pub mod transfer;
mod userdb;
mod verifier;
mod watcher;

pub use addresses::own_addresses;
pub use paths::Paths;
pub use service::run;
pub use userdb::Call as VarlinkCall;

/// Between a password and the session that it starts.
const LOGIN_TAKES: std::time::Duration = std::time::Duration::from_secs(60);
