//! Motion and the password together: a thief who knows the password, and owners on later days.
//!
//! No data set has both of the same people, so each person of the one gets a person of the other.

use super::report::{Figure, Report, Unit};
use crate::progress;
use crate::recordings::dataset::{self, Person};
use crate::recordings::keys;
use anyhow::ensure;
use detectors::metrics::{self, Draw, Trial, Trials};
use policy::{Config, Replay};
use protocol::Level;
use signals::motion::{Judge, Population};
use signals::password::Entry;
use signals::{Profile, Reading};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

const THEFT_S: f64 = 300.0;
/// Entries that the password is learnt from, as after two days of logins.
const ENROLLED: usize = 10;
/// Entries on each later day.
const A_DAY: usize = 5;

struct Subject<'a> {
    profile: Profile,
    tests: Vec<&'a [Reading]>,
    /// The entries of each day.
    days: &'a [Vec<Entry>],
}

/// What one device saw: for each theft its time to a hold, and each of the owner's days' alarms.
#[derive(Default)]
struct Outcome {
    thefts: Vec<Trial>,
    days: Vec<Vec<Level>>,
    entries: usize,
    hours: f64,
}

pub fn evaluate(options: &super::Options, passwords: &Path) -> anyhow::Result<Report> {
    let people = options.people(crate::recordings::recording::Recording::read)?;
    let typists: Vec<Person<Vec<Entry>>> = dataset::read(passwords, &[], keys::entries)?;
    ensure!(
        typists.len() >= people.len() && typists.iter().all(|typist| typist.recordings.len() > 1),
        "{} needs {} people, each with a file for each of two days or more",
        passwords.display(),
        people.len()
    );
    let (folds, fitting) = super::motion::folds::arrange(&people, options)?;
    let splits = people
        .into_iter()
        .map(|person| person.split(&options.enroll));
    let splits = splits.collect::<anyhow::Result<Vec<_>>>()?;
    // Every typist takes part, so a walker may stand for several people.
    let pairs = (0..splits.len()).zip(&splits).cycle().zip(&typists);
    let subjects: Vec<_> = pairs
        .map(|((walker, (enrolled, tests)), typist)| {
            let mut judge = Judge::new(Default::default(), folds.population(walker));
            enrolled
                .iter()
                .flat_map(|each| &each.windows)
                .for_each(|window| judge.enroll(window));
            let profile = Profile {
                motion: judge.template(),
                ..Profile::default()
            };
            let tests = tests
                .iter()
                .map(|(_, test)| test.readings.as_slice())
                .collect();
            (
                walker,
                Subject {
                    profile,
                    tests,
                    days: &typist.recordings,
                },
            )
        })
        .collect();
    let numbered: Vec<_> = subjects.iter().enumerate().collect();
    let outcomes = progress::map("Testing", &numbered, |(number, (walker, owner))| {
        let thieves = numbered
            .iter()
            .filter(|(_, (other, _))| folds.are_opponents(*walker, *other));
        let thieves: Vec<_> = thieves
            .map(|(number, (_, thief))| (*number, thief))
            .collect();
        run((*number, owner), &thieves, folds.population(*walker))
    });
    let method =
        vec![
        format!("{} typists are paired in turn with {} walkers.", typists.len(), splits.len()),
        fitting,
        format!(
            "The password is learnt from {ENROLLED} entries. On each later day the owner gives it \
             {A_DAY} times, plays their test recordings, and gives it at every challenge."
        ),
        "Each morning, a copy of the device goes to each thief, who logs in, carries it for five \
         minutes, and answers every challenge with their own entries of that day."
            .into(),
    ];
    let title = format!("Motion and password: {}", options.folder.display());
    Ok(Report {
        title,
        method,
        figures: figures(&outcomes),
        ..Report::default()
    })
}

fn run(
    (number, owner): (usize, &Subject),
    thieves: &[(usize, &Subject)],
    population: Arc<Population>,
) -> Outcome {
    let mut profile = owner.profile.clone();
    owner
        .days
        .iter()
        .flatten()
        .take(ENROLLED)
        .for_each(|entry| profile.password.learn(entry));
    let mut outcome = Outcome::default();
    for (day, entries) in owner.days.iter().enumerate().skip(1) {
        let mut device = Replay::new(profile.clone(), Arc::clone(&population), &Config::default());
        device.awaits_entries = true;
        device.set_time(Duration::from_secs(86_400 * day as u64));
        for (actor, thief) in thieves {
            let readings = thief.tests.iter().cycle().skip(day).take(thief.tests.len());
            let entries = thief
                .days
                .get(day)
                .or(thief.days.last())
                .map_or(&[][..], Vec::as_slice);
            let value = steal(device.clone(), readings.copied(), entries);
            outcome.thefts.push(Trial {
                owner: number,
                actor: *actor,
                value,
            });
        }
        let (mut entries, mut alarms) = (entries.iter().cycle(), Vec::new());
        let mut give = |device: &mut Replay| {
            entries
                .next()
                .into_iter()
                .for_each(|entry| device.password(entry));
            outcome.entries += 1;
        };
        // All at once, or the stretches that they teach would cover the whole day.
        (0..A_DAY).for_each(|_| give(&mut device));
        for test in &owner.tests {
            for reading in *test {
                if let Some(decision) = device.reading(reading) {
                    alarms.push(decision.level);
                    give(&mut device);
                }
            }
            outcome.hours += test.last().map_or(0.0, |last| last.t_s / 3600.0);
        }
        outcome.days.push(alarms);
        // The recordings come again tomorrow, so the motion that was learnt from them must not stay.
        profile.password = device
            .finish()
            .map_or(profile.password, |learnt| learnt.password);
    }
    outcome
}

/// The time to a hold, or infinity.
fn steal<'a>(
    mut device: Replay,
    recordings: impl Iterator<Item = &'a [Reading]>,
    entries: &[Entry],
) -> f64 {
    let (mut entries, mut start_s) = (entries.iter().cycle(), 0.0);
    entries
        .next()
        .into_iter()
        .for_each(|entry| device.password(entry));
    for readings in recordings {
        for reading in readings
            .iter()
            .take_while(|reading| start_s + reading.t_s <= THEFT_S)
        {
            match device.reading(reading).map(|decision| decision.level) {
                Some(Level::High) => return start_s + reading.t_s,
                Some(_) => entries
                    .next()
                    .into_iter()
                    .for_each(|entry| device.password(entry)),
                None => {}
            }
        }
        start_s += readings.last().map_or(0.0, |last| last.t_s);
    }
    f64::INFINITY
}

fn figures(outcomes: &[Outcome]) -> Vec<Figure> {
    let thefts = Trials::new(
        outcomes
            .iter()
            .flat_map(|each| each.thefts.clone())
            .collect(),
    );
    let by_owner = |of: &dyn Fn(&Outcome) -> f64| Trials::by_person(outcomes.iter().map(of));
    let alarms = |least: Level| {
        by_owner(&|each| {
            each.days
                .iter()
                .flatten()
                .filter(|level| **level >= least)
                .count() as f64
        })
    };
    let (holds, challenges, hours) = (
        alarms(Level::High),
        alarms(Level::Medium),
        by_owner(&|each| each.hours),
    );
    let sum = |trials: &Trials| trials.all().iter().map(|trial| trial.value).sum::<f64>();
    let figure =
        |key: &str, label: &str, unit, counts, statistic: &dyn Fn(&Draw) -> Option<f64>| Figure {
            key: key.into(),
            label: label.into(),
            unit,
            estimate: metrics::estimate(outcomes.len(), statistic),
            counts,
        };
    let stolen = vec![("thefts", thefts.all().len() as f64)];
    let owned = |alarms| {
        let entries = sum(&by_owner(&|each| each.entries as f64));
        vec![
            ("alarms", sum(alarms)),
            ("hours", sum(&hours)),
            ("entries", entries),
        ]
    };
    vec![
        figure(
            "thieves_held",
            "Thieves held in five minutes",
            Unit::Share,
            stolen.clone(),
            &|draw| thefts.share_within(THEFT_S, draw),
        ),
        figure(
            "hold_delay",
            "Median time to a hold",
            Unit::Seconds,
            stolen,
            &|draw| thefts.median(draw),
        ),
        figure(
            "owner_holds",
            "Holds for each owner",
            Unit::Number,
            owned(&holds),
            &|draw| holds.mean(draw),
        ),
        figure(
            "false_challenges_per_hour",
            "False challenges an hour",
            Unit::Number,
            owned(&challenges),
            &|draw| Some(challenges.mean(draw)? / hours.mean(draw)?),
        ),
    ]
}
