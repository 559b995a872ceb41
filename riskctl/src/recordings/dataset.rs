//! A folder of `PERSON/RECORDING.csv`.

use super::recording::Recording;
use crate::progress;
use anyhow::{Context, ensure};
use signals::motion::Population;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Person<T = Recording> {
    pub name: String,
    /// In the order of their names.
    pub recordings: Vec<T>,
    pub files: Vec<String>,
}

/// The recordings to enrol on, and those to test, each with its place among them all.
pub type Split<T> = (Vec<T>, Vec<(usize, T)>);

impl<T> Person<T> {
    /// Enrols on the recordings whose names start so, or without prefixes on the first half.
    pub fn split(self, prefixes: &[String]) -> anyhow::Result<Split<T>> {
        let (mut enrolled, mut tests, half) = (Vec::new(), Vec::new(), self.files.len() / 2);
        for (index, (recording, file)) in self.recordings.into_iter().zip(self.files).enumerate() {
            if starts_with_any(&file, prefixes) || (prefixes.is_empty() && index < half) {
                enrolled.push(recording);
            } else {
                tests.push((index, recording));
            }
        }
        ensure!(
            !enrolled.is_empty() && !tests.is_empty(),
            "{} has {} recordings to enrol on and {} to test, and needs one of each; \
             --enroll chooses them by the start of their names",
            self.name,
            enrolled.len(),
            tests.len()
        );
        Ok((enrolled, tests))
    }
}

/// Everyone who has a recording, in the order of their names. With prefixes in `only`, the other
/// recordings are left out.
pub fn read<T: Send>(
    folder: &Path,
    only: &[String],
    read_file: impl Fn(&Path) -> anyhow::Result<T> + Sync,
) -> anyhow::Result<Vec<Person<T>>> {
    let mut folders = entries(folder)?;
    folders.retain(|path| path.is_dir());
    let people = progress::map("Reading", &folders, |folder| {
        let mut files = entries(folder)?;
        files
            .retain(|path| is_csv(path) && (only.is_empty() || starts_with_any(&name(path), only)));
        Ok(Person {
            name: name(folder),
            recordings: files
                .iter()
                .map(|path| read_file(path))
                .collect::<anyhow::Result<_>>()?,
            files: files.iter().map(|path| name(path)).collect(),
        })
    });
    let mut people = people.into_iter().collect::<anyhow::Result<Vec<_>>>()?;
    people.retain(|person| !person.recordings.is_empty());
    ensure!(
        !people.is_empty(),
        "{} has no recordings; they go in a folder for each person, as PERSON/RECORDING.csv",
        folder.display()
    );
    Ok(people)
}

/// A population model of all these people's recordings.
pub fn fit<'a>(people: impl IntoIterator<Item = &'a Person>) -> anyhow::Result<Population> {
    let windows = |person: &Person| {
        let recordings = person.recordings.iter();
        recordings.map(|each| each.windows.clone()).collect()
    };
    let people: Vec<_> = people.into_iter().map(windows).collect();
    Ok(Population::fit(&people)?)
}

fn is_csv(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
}

pub fn name(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

fn starts_with_any(name: &str, prefixes: &[String]) -> bool {
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}

/// Sorted, and without the hidden files that file managers leave.
pub fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut paths: Vec<_> = entries
        .with_context(|| format!("cannot read {}", folder.display()))?
        .iter()
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(fs::DirEntry::path)
        .collect();
    paths.sort();
    Ok(paths)
}
