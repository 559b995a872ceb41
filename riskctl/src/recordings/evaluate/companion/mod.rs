//! Two devices that were worn together.

mod baseline;
mod live;
mod trials;

use super::report::Report;
use crate::recordings::dataset::{self, Person};
use crate::recordings::recording;
use anyhow::{Context, ensure};
use signals::Reading;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
#[group(id = "companion")]
pub struct Options {
    /// With companion: the second device's recordings, under the same names as the first one's
    #[arg(long, value_name = "DIR")]
    partner: Option<PathBuf>,
}

/// What two devices recorded together, each timed from 0.
struct Run {
    person: usize,
    name: String,
    devices: [Vec<Reading>; 2],
}

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let partner = (options.companion.partner.as_deref())
        .context("--signal companion needs --partner DIR, with the second device's recordings")?;
    let read = |path: &Path| recording::readings(path, true);
    let people = options.people(read)?;
    let count = people.len();
    let runs = runs(people, dataset::read(partner, &options.only, read)?)?;
    let mut report = trials::report(&runs, count, options.shipped)?;
    report.method.push(live::METHOD.into());
    report.figures = live::figures(&runs, count);
    Ok(report)
}

fn runs(
    people: Vec<Person<Vec<Reading>>>,
    partners: Vec<Person<Vec<Reading>>>,
) -> anyhow::Result<Vec<Run>> {
    let [first, second] = [people, partners].map(|people| {
        let files = people.into_iter().enumerate().flat_map(|(at, person)| {
            let name = move |file| (at, format!("{}/{file}", person.name));
            person.files.into_iter().map(name).zip(person.recordings)
        });
        Vec::from_iter(files)
    });
    for (these, those) in [(&first, &second), (&second, &first)] {
        for ((_, name), _) in these {
            ensure!(
                those.iter().any(|((_, other), _)| other == name),
                "{name} is in only one of the two folders"
            );
        }
    }
    let run = |(((person, name), a), (_, b))| Run {
        person,
        name,
        devices: [a, b],
    };
    Ok(first.into_iter().zip(second).map(run).collect())
}
