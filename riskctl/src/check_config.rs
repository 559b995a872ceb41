//! `riskctl check-config`: what riskd would make of a configuration, without root or riskd.

use crate::terminal::{say, warn};
use anyhow::ensure;
use riskd::Paths;
use riskd::settings::{self, Source, Sources};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Options {
    /// A whole configuration, or a drop-in for the installed one [default: what is installed]
    file: Option<PathBuf>,
    /// Check it as if it were installed as riskauth.toml, or as conf.d/NAME.toml
    #[arg(long = "as", value_name = "NAME", requires = "file")]
    place: Option<PathBuf>,
}

pub fn run(options: &Options, paths: &Paths) -> anyhow::Result<()> {
    let Some(file) = &options.file else {
        return check_and_list(&Sources::installed(paths)?);
    };
    let source = Source::read(file)?;
    let place = match &options.place {
        Some(name) => Some(place_named(name, paths)?),
        None => installed_as(file, paths),
    };
    match place {
        Some(place) => check_and_list(&Sources::replacing(paths, Some((place, source)))?),
        None => check_either_way(source, paths),
    }
}

fn check(sources: &Sources) -> anyhow::Result<()> {
    let config = sources.config()?;
    settings::check_models(&config)?;
    if let Some(path) = &config.sensors.recording {
        ensure!(path.exists(), "{} does not exist", path.display());
    }
    config
        .directory
        .iter()
        .try_for_each(settings::check_credentials)
}

fn check_and_list(sources: &Sources) -> anyhow::Result<()> {
    check(sources)?;
    let files = sources.all().filter(|source| source.path.exists());
    let names: Vec<_> = files.map(|source| source.path.to_string_lossy()).collect();
    match names.is_empty() {
        true => say!("No configuration is installed, so the defaults apply."),
        false => say!("No mistake in {}.", names.join(", ")),
    }
}

/// A temporary file does not say what it is meant as, so it passes if it is sound as either.
fn check_either_way(source: Source, paths: &Paths) -> anyhow::Result<()> {
    let name = source.path.display().to_string();
    let alone = check(&Sources::alone(paths, source.clone()));
    let last = paths.drop_ins().join(char::MAX.to_string());
    let merged = Sources::replacing(paths, Some((last, source))).and_then(|all| check(&all));
    match (alone, merged) {
        (Ok(()), Ok(())) => say!("No mistake in {name}."),
        (Ok(()), Err(error)) => {
            warn(&format!("as a drop-in it would be refused: {error:#}"));
            say!("No mistake in {name} as a whole configuration.")
        }
        (Err(error), Ok(())) => {
            warn(&format!("by itself it would be refused: {error:#}"));
            say!("No mistake in {name} as the last drop-in.")
        }
        // The merged complaint is the nearer one, unless the installed files cause it by themselves.
        (Err(alone), Err(merged)) => match Sources::installed(paths).and_then(|all| check(&all)) {
            Ok(()) => Err(merged),
            Err(_) => Err(alone),
        },
    }
}

/// Takes `riskauth.toml` or `conf.d/NAME.toml`, with or without the folders before it.
fn place_named(name: &Path, paths: &Paths) -> anyhow::Result<PathBuf> {
    let (file, main) = (name.file_name().unwrap_or_default(), paths.config());
    let is_in_folder = name
        .parent()
        .is_some_and(|folder| folder.ends_with("conf.d"));
    if !is_in_folder && main.ends_with(file) && !file.is_empty() {
        return Ok(main);
    }
    ensure!(
        Sources::is_drop_in(file),
        "riskd would not read {}: a drop-in's name ends in .toml, and does not start with a dot",
        name.display()
    );
    Ok(paths.drop_ins().join(file))
}

/// The place of a file that is already part of the configuration.
fn installed_as(file: &Path, paths: &Paths) -> Option<PathBuf> {
    let (name, real) = (file.file_name()?, file.canonicalize().ok()?);
    let drop_in = Sources::is_drop_in(name).then(|| paths.drop_ins().join(name));
    let mut places = drop_in.into_iter().chain([paths.config()]);
    places.find(|place| place.canonicalize().is_ok_and(|place| place == real))
}
