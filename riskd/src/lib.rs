//! The riskauth service and all of its I/O.

pub mod audit;
mod bus;
mod caller;
mod clock;
mod daemon;
pub mod directory;
pub mod disk;
pub mod exposure;
#[expect(unsafe_code, reason = "the edge to libcrypt and libc")]
mod ffi;
mod hashing;
mod ledger;
mod listener;
pub mod local;
mod logging;
mod login;
mod logind;
mod paths;
pub mod realm;
pub mod sensors;
mod service;
mod sessions;
pub mod settings;
mod userdb;
mod watcher;

pub use paths::Paths;
pub use service::run;
