//! PLACEHOLDER. The `typing` signal on files.

use super::keys;
use signals::typing::Template;
use std::path::{Path, PathBuf};

/// Returns what to tell the user once the profile is written, such as "1500 keys".
pub fn enroll(_template: &mut Template, _files: &[PathBuf]) -> anyhow::Result<String> {
    Ok(String::new())
}

pub fn score(_template: &Template, path: &Path) -> anyhow::Result<f64> {
    Ok(keys::typed(path)?.len() as f64)
}
