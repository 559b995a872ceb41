//! Learning that knows nothing of logins.

#![forbid(unsafe_code)]

pub mod neighbours;
pub mod series;
