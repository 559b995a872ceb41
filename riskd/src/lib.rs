//! The riskauth service and all of its I/O.
