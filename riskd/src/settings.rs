//! Reading the configuration, and remembering the last one that was good.

use crate::{Paths, disk};
use anyhow::{Context, anyhow, ensure};
use policy::Config;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The configuration in force.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub config: Arc<Config>,
    /// Whether `riskctl setup` has run. Until it has, riskd measures and decides nothing.
    pub enabled: bool,
    /// Why the file is not the one in force.
    pub error: Option<String>,
}

/// A configuration file's text. A missing file is an empty one.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = disk::read(path, Config::MAX_LEN)?.unwrap_or_default();
    String::from_utf8(bytes).with_context(|| format!("{} must be saved as UTF-8", path.display()))
}

/// Checks the text of the configuration file at `path`.
pub fn parse(text: &str, path: &Path) -> anyhow::Result<Config> {
    Config::parse(text).map_err(|error| anyhow!("{}, {error}", path.display()))
}

impl Settings {
    /// What riskd ran on last time, so that a mistake followed by a reboot locks nobody out.
    pub fn last_good(paths: &Paths) -> Self {
        let text: Option<String> = disk::load(&last_good(paths));
        let config = text.and_then(|text| Config::parse(&text).ok());
        Self {
            enabled: config.is_some() && paths.enabled().exists(),
            config: Arc::new(config.unwrap_or_default()),
            error: None,
        }
    }

    /// The settings in the file or, if it has a mistake, these with the complaint.
    pub fn reloaded(&self, paths: &Paths, disk: &disk::Disk) -> Self {
        let (path, enabled) = (paths.config(), paths.enabled().exists());
        let load = || {
            // Taken as empty, a file that an editor has moved aside would drop the directory.
            ensure!(
                path.exists() || self.config.directory.is_none(),
                "{} is missing",
                path.display()
            );
            let text = read_text(&path)?;
            Ok((parse(&text, &path)?, text))
        };
        match load() {
            Ok((config, text)) => {
                if enabled && !(self.enabled && config == *self.config) {
                    disk.save(last_good(paths), &text);
                }
                Self {
                    config: Arc::new(config),
                    enabled,
                    error: None,
                }
            }
            Err(error) => Self {
                config: Arc::clone(&self.config),
                enabled: enabled && self.enabled,
                error: Some(format!("{error:#}")),
            },
        }
    }
}

fn last_good(paths: &Paths) -> PathBuf {
    paths.state("last-good-config.json")
}
