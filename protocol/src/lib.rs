//! Messages on riskd's socket and on the bus.
