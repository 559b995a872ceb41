//! Reading the configuration, and remembering the last one that was good.

pub(crate) mod named;
mod sources;

pub use named::{check_credentials, check_models};
pub use sources::{Source, Sources};

use crate::{Paths, disk};
use anyhow::{Context, anyhow, ensure};
use policy::Config;
use policy::config::Access;
use policy::fuzzy::{Estimator, Model, System};
use signals::motion::Population;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The configuration in force.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    pub config: Arc<Config>,
    /// Whether `riskctl setup` has run. Until it has, riskd measures and decides nothing.
    pub enabled: bool,
    /// The motion model that it names. None is loaded while protection is off.
    pub population: Option<Arc<Population>>,
    /// What the access rules estimate with.
    pub estimator: Arc<Estimator>,
    /// Why the file is not the one in force.
    pub error: Option<String>,
}

/// A configuration file's text. A missing file is an empty one.
fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = disk::read(path, Config::MAX_LEN)?.unwrap_or_default();
    String::from_utf8(bytes).with_context(|| format!("{} must be saved as UTF-8", path.display()))
}

/// A configuration in one file, which must be there.
pub fn read(path: &Path) -> anyhow::Result<Config> {
    Sources::alone(&Paths { root: "/".into() }, Source::read(path)?).config()
}

/// The device's own configuration.
pub fn installed(paths: &Paths) -> anyhow::Result<Config> {
    Sources::installed(paths)?.config()
}

/// The access rules or the network that a configuration names.
pub fn estimator(access: Option<&Access>) -> anyhow::Result<Estimator> {
    let Access {
        inference,
        rules,
        model,
        ..
    } = access.cloned().unwrap_or_default();
    for path in rules.iter().chain(&model) {
        named::ensure_whole(path)?;
    }
    let system = rules.map(|path| {
        System::parse(&Source::read(&path)?.text, inference)
            .map_err(|error| anyhow!("{}, {error}", path.display()))
    });
    let model = model.map(|path| {
        Model::from_bytes(&read_model(&path, Model::MAX_BYTES)?)
            .with_context(|| path.display().to_string())
    });
    Ok(Estimator {
        system: system.transpose()?.unwrap_or_default(),
        inference,
        model: model.transpose()?,
    })
}

fn read_model(path: &Path, limit: u64) -> anyhow::Result<Vec<u8>> {
    disk::read(path, limit)?.with_context(|| format!("{} does not exist", path.display()))
}

impl Settings {
    /// What riskd ran on last time, so that a mistake followed by a reboot locks nobody out.
    pub fn last_good(paths: &Paths) -> Self {
        let path = last_good(paths);
        let saved = disk::load(&path).map(|text| Source { path, text });
        let config = saved.and_then(|saved| Sources::alone(paths, saved).config().ok());
        let enabled = config.is_some() && paths.enabled().exists();
        let config = config.unwrap_or_default();
        Self {
            enabled,
            population: enabled
                .then(|| population(&config).unwrap_or_else(|_| Population::shipped())),
            estimator: estimator(config.access.as_ref()).unwrap_or_default().into(),
            config: Arc::new(config),
            error: None,
        }
    }

    /// The settings in the files or, if they have a mistake, these with the complaint.
    pub fn reloaded(&self, paths: &Paths, disk: &disk::Disk) -> Self {
        let (path, enabled) = (paths.config(), paths.enabled().exists());
        let load = || {
            let sources = Sources::installed(paths)?;
            let config = sources.config()?;
            // Taken as empty, a file that an editor has moved aside would drop the directory.
            let directory = &self.config.directory;
            ensure!(
                path.exists() || directory.is_none() || *directory == config.directory,
                "{} is missing",
                path.display()
            );
            Ok((
                enabled.then(|| population(&config)).transpose()?,
                estimator(config.access.as_ref())?.into(),
                config,
                sources.text()?,
            ))
        };
        match load() {
            Ok((population, estimator, config, text)) => {
                if enabled && !(self.enabled && config == *self.config) {
                    disk.save(last_good(paths), &text);
                }
                Self {
                    config: Arc::new(config),
                    enabled,
                    population,
                    estimator,
                    error: None,
                }
            }
            Err(error) => Self {
                config: Arc::clone(&self.config),
                population: self.population.clone(),
                estimator: Arc::clone(&self.estimator),
                enabled: enabled && self.enabled,
                error: Some(format!("{error:#}")),
            },
        }
    }
}

fn population(config: &Config) -> anyhow::Result<Arc<Population>> {
    config
        .learning
        .population
        .as_deref()
        .map_or_else(|| Ok(Population::shipped()), read_population)
}

/// Reads a motion model that `riskctl fit` wrote.
pub fn read_population(path: &Path) -> anyhow::Result<Arc<Population>> {
    let bytes = read_model(path, Population::MAX_BYTES as u64)?;
    Ok(Population::from_bytes(&bytes)
        .with_context(|| path.display().to_string())?
        .into())
}

fn last_good(paths: &Paths) -> PathBuf {
    paths.state("last-good-config.json")
}
