//! The `password` signal under every protocol that the recordings allow.

mod baseline;
mod outcome;
mod protocols;

use super::report::Report;
use crate::recordings::dataset::Person;
use crate::recordings::keys;
use anyhow::ensure;
use outcome::Outcome;
use protocols::{PRACTISED, SPARSE, SPLIT, STANDARD, Subject, TOUCH};
use signals::password::Entry;

type Recording = Vec<Entry>;

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let people = options.people(keys::entries)?;
    let subjects: Vec<_> = people.iter().map(|one| subject(&one.recordings)).collect();
    let mut outcomes: Vec<_> = [STANDARD, PRACTISED, SPARSE, TOUCH]
        .into_iter()
        .filter_map(|protocol| Outcome::of(protocol, &subjects))
        .collect();
    let entries: usize = subjects.iter().flat_map(|one| &one.0).map(Vec::len).sum();
    let mut method = vec![format!("{} people have {entries} entries.", people.len())];

    let is_small = outcomes.iter().all(|each| each.protocol.key == SPARSE.key);
    if is_small || !options.enroll.is_empty() {
        let halves = people.into_iter().map(|one| split(one, &options.enroll));
        let halves = halves.collect::<anyhow::Result<Vec<_>>>()?;
        let subjects: Vec<_> = halves.iter().map(|own| subject(own)).collect();
        outcomes.extend(Outcome::of(SPLIT, &subjects));
        method.push(format!("The split enrols each on {}.", options.enrolment()));
    }
    ensure!(
        !outcomes.is_empty(),
        "{} has too few entries: each person needs some to enrol on and some to test",
        options.folder.display()
    );

    let protocols = outcomes.iter().map(|each| &each.protocol);
    method.extend(protocols.map(|each| format!("{}: {}.", each.name, each.method)));
    method.push(
        "EER is the mean of each owner's. The pooled EER and the curves take one threshold for \
         everybody. FAR and FRR are at evidence 0."
            .into(),
    );
    let curve = |each: &Outcome| (each.protocol.name, each.ours.det());
    let mut curves: Vec<_> = outcomes.iter().map(curve).collect();
    if let [only] = outcomes.as_slice() {
        curves.push(("Scaled Manhattan", only.baseline.det()));
    }
    Ok(Report {
        title: format!("Password: {}", options.folder.display()),
        method,
        grids: outcomes.iter().map(Outcome::grid).collect(),
        curves,
        ..Report::default()
    })
}

fn subject(recordings: &[Recording]) -> Subject<'_> {
    let each = recordings.iter();
    Subject(
        each.map(|entries| entries.iter().map(|entry| &*entry.strokes).collect())
            .collect(),
    )
}

/// The entries to enrol on, and the rest. A lone recording is cut in two.
fn split(person: Person<Recording>, prefixes: &[String]) -> anyhow::Result<[Recording; 2]> {
    if let ([only], []) = (person.recordings.as_slice(), prefixes) {
        let (first, second) = only.split_at(only.len() / 2);
        return Ok([first.into(), second.into()]);
    }
    let (enrolled, tests) = person.split(prefixes)?;
    let tests = tests.into_iter().flat_map(|(_, entries)| entries);
    Ok([enrolled.concat(), tests.collect()])
}
