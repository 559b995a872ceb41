//! A folder of `PERSON/RECORDING.csv`.

use super::progress;
use super::recording::Recording;
use anyhow::{Context, ensure};
use signals::motion::Population;
use std::fs;
use std::path::{Path, PathBuf};

pub struct Person {
    pub name: String,
    /// In the order of their names.
    pub recordings: Vec<Recording>,
}

/// Everyone who has a recording, in the order of their names.
pub fn read(folder: &Path) -> anyhow::Result<Vec<Person>> {
    let mut folders = entries(folder)?;
    folders.retain(|path| path.is_dir());
    let people = progress::map("Reading", &folders, |folder| read_person(folder));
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

fn read_person(folder: &Path) -> anyhow::Result<Person> {
    let is_csv = |path: &&PathBuf| {
        path.extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"))
    };
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let files = entries(folder)?;
    let recordings = files.iter().filter(is_csv).map(|csv| Recording::read(csv));
    Ok(Person {
        name: name.into(),
        recordings: recordings.collect::<anyhow::Result<_>>()?,
    })
}

/// Sorted, and without the hidden files that file managers leave.
fn entries(folder: &Path) -> anyhow::Result<Vec<PathBuf>> {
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
