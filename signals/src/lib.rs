//! Readings to evidence, and the recording format.
