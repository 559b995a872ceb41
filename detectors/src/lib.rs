//! Learning that knows nothing of logins.

#![forbid(unsafe_code)]

pub mod linear;
pub mod logistic;
pub mod metrics;
pub mod neighbours;
pub mod whitening;
