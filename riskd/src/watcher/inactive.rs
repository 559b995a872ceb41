//! Which signals have nothing to feed them.

use protocol::Signal;
use protocol::status::{COMPANION, KEYBOARD, SensorState, SensorStatus, SignalState, WatchStatus};
use std::collections::BTreeMap;

/// Marks them, with the cause. `has_key` is whether the password's rhythm could be opened.
pub fn mark(watch: &mut WatchStatus, sensors: &BTreeMap<String, SensorStatus>, has_key: bool) {
    let lacks = |names: &[&str]| {
        let mut states = names
            .iter()
            .filter_map(|name| Some(sensors.get(*name)?.state));
        states.all(|state| matches!(state, SensorState::Absent | SensorState::Lost))
    };
    for signal in &mut watch.signals {
        let (is_inactive, cause) = match signal.name {
            Signal::Motion => (lacks(&["motion", "recording"]), "no motion sensor works"),
            Signal::Surroundings => (lacks(&["surroundings", "recording"]), "no air sensor works"),
            Signal::Password => (
                !has_key,
                "it waits for the password to be typed on the device",
            ),
            Signal::Typing => (lacks(&[KEYBOARD]), "there is no keyboard"),
            Signal::Companion if lacks(&[COMPANION]) => (true, "the companion does not answer"),
            Signal::Companion => (lacks(&["motion", "recording"]), "no motion sensor works"),
            Signal::Rows => (
                lacks(&["motion", "surroundings", "recording"]),
                "no sensor works",
            ),
        };
        if is_inactive {
            (signal.state, signal.why_inactive) = (SignalState::Inactive, Some(cause.into()));
        }
    }
}
