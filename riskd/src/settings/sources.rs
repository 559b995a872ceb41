//! The files that make up the device's configuration: `riskauth.toml`, then those in `conf.d`.

use super::{named, read_text};
use crate::Paths;
use anyhow::{Context, anyhow, ensure};
use policy::Config;
use policy::config::{Layers, Mistake};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

const MAX_DROP_INS: usize = 256;

/// A configuration's texts, not yet checked.
#[derive(Clone)]
pub struct Sources {
    paths: Paths,
    main: Source,
    /// By name, which is their order.
    drop_ins: BTreeMap<PathBuf, Source>,
}

/// One file.
#[derive(Clone)]
pub struct Source {
    /// What a mistake in it is reported under.
    pub path: PathBuf,
    /// What it holds.
    pub text: String,
}

impl Source {
    /// Reads a file that must be there.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let is_there = path.try_exists();
        ensure!(
            is_there.with_context(|| format!("cannot read {}", path.display()))?,
            "{} does not exist",
            path.display()
        );
        let (path, text) = (path.into(), read_text(path)?);
        Ok(Self { path, text })
    }
}

impl Sources {
    /// What is installed. A missing main file is an empty one.
    pub fn installed(paths: &Paths) -> anyhow::Result<Self> {
        Self::replacing(paths, None)
    }

    /// One file as a whole configuration.
    pub fn alone(paths: &Paths, main: Source) -> Self {
        Self {
            paths: paths.clone(),
            main,
            drop_ins: BTreeMap::new(),
        }
    }

    /// What would be installed with one more file at a place. What is there now is not read.
    pub fn replacing(paths: &Paths, new: Option<(PathBuf, Source)>) -> anyhow::Result<Self> {
        let mut files = BTreeMap::from_iter(new);
        let path = paths.config();
        let main = match files.remove(&path) {
            Some(main) => main,
            None => read_text(&path).map(|text| Source { path, text })?,
        };
        let mut sources = Self {
            drop_ins: files,
            ..Self::alone(paths, main)
        };
        let folder = paths.drop_ins();
        let found = drop_ins_of(&folder);
        for path in found.with_context(|| format!("cannot read {}", folder.display()))? {
            if !sources.drop_ins.contains_key(&path) {
                // Opening a FIFO would hang riskd.
                let is_odd = path.metadata().is_ok_and(|file| !file.is_file());
                ensure!(!is_odd, "{} is not a file", path.display());
                sources.drop_ins.insert(path.clone(), Source::read(&path)?);
            }
            ensure!(
                sources.drop_ins.len() <= MAX_DROP_INS,
                "{} holds more than {MAX_DROP_INS} files",
                folder.display()
            );
            ensure!(
                sources
                    .all()
                    .map(|file| file.text.len() as u64)
                    .sum::<u64>()
                    <= Config::MAX_LEN,
                "with {}, the configuration is longer than {} bytes",
                path.display(),
                Config::MAX_LEN
            );
        }
        Ok(sources)
    }

    /// Whether a file of this name in `conf.d` is read. Those of editors and of dpkg are not.
    pub fn is_drop_in(name: &OsStr) -> bool {
        let name = name.as_encoded_bytes();
        name.ends_with(b".toml") && !name.starts_with(b".")
    }

    /// The same, with another text for the main file.
    pub fn with_main(&self, text: String) -> Self {
        let mut sources = self.clone();
        sources.main.text = text;
        sources
    }

    /// The main file.
    pub fn main(&self) -> &Source {
        &self.main
    }

    /// Every file, each before those that override it.
    pub fn all(&self) -> impl Iterator<Item = &Source> {
        std::iter::once(&self.main).chain(self.drop_ins.values())
    }

    /// The configuration, checked, with the files that it names looked for under the root.
    pub fn config(&self) -> anyhow::Result<Config> {
        let config = self.merged(|layers| layers.config())?;
        Ok(named::under_root(config, &self.paths))
    }

    /// All of it as one file's text. This checks the syntax alone.
    pub fn text(&self) -> anyhow::Result<String> {
        self.merged(|layers| layers.text())
    }

    fn merged<T>(&self, read: impl FnOnce(Layers) -> Result<T, Mistake>) -> anyhow::Result<T> {
        let texts: Vec<_> = self.all().map(|source| source.text.as_str()).collect();
        let result = Layers::merge(&texts).and_then(read);
        result.map_err(|Mistake { layer, error }| {
            let source = self.all().nth(layer).unwrap_or(&self.main);
            anyhow!("{}, {error}", source.path.display())
        })
    }
}

fn drop_ins_of(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?.collect::<io::Result<Vec<_>>>()?,
    };
    let read = entries
        .iter()
        .filter(|entry| Sources::is_drop_in(&entry.file_name()));
    Ok(read.map(fs::DirEntry::path).collect())
}
