//! Learning that knows nothing of logins.

#![forbid(unsafe_code)]

pub mod classify;
mod lanes;
pub mod linear;
pub mod logistic;
pub mod metrics;
pub mod neighbours;
pub mod network;
pub mod novelty;
pub mod scaling;
pub mod whitening;
