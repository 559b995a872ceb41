//! The kernel's displays and input devices.

mod displays;
mod hotplug;
mod inputs;
mod output;
mod touch;

pub use displays::Displays;
pub use hotplug::Hotplug;
pub use inputs::Inputs;

use std::path::PathBuf;

/// The device nodes in a directory whose names start with `prefix`.
fn nodes(directory: &str, prefix: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = matching.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
