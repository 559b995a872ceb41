//! The engine: events in and actions out, with no I/O and no clock.
