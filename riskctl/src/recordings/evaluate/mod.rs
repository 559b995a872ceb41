//! `riskctl evaluate`. A signal's protocol gives a [`report::Report`], which is all that is shown.

mod ambient;
mod closed_set;
mod companion;
mod heart;
mod motion;
mod pairing;
mod password;
mod report;
mod rows;
mod typing;

use super::dataset::{self, Person};
use super::during;
use super::stored::{self, PopulationOption};
use crate::terminal::{print_json, say};
use anyhow::ensure;
use std::path::{Path, PathBuf};

/// What can be evaluated.
#[derive(Clone, Copy, clap::ValueEnum)]
enum Signal {
    /// How the device moves
    Motion,
    /// The rhythm of a password
    Password,
    /// The rhythm of free typing
    Typing,
    /// Single rows of orientation and weather, as the main paper judges them
    Rows,
    /// The shape of a heartbeat
    Heart,
    /// Whether two devices move together
    Companion,
    /// Half a second of two devices' surroundings, as the proximity paper compares them
    Ambient,
}

#[derive(clap::Args)]
pub struct Options {
    /// What the recordings hold
    #[arg(long)]
    signal: Signal,
    /// Holds PERSON/RECORDING.csv or, for ambient, tables of traces
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Enrol on the recordings whose names start so [default: each person's first half]
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    enroll: Vec<String>,
    /// Read only the recordings whose names start so
    #[arg(long, value_name = "PREFIX", value_delimiter = ',')]
    only: Vec<String>,
    /// Test the population model that ships, instead of refitting it in four folds
    #[arg(long, conflicts_with = "population")]
    shipped: bool,
    #[command(flatten)]
    population: PopulationOption,
    /// With motion: pair its people with these people's passwords, and test thieves who know them
    #[arg(long, value_name = "DIR")]
    passwords: Option<PathBuf>,
    /// With password: run the keystroke paper's classifiers instead, among known people
    #[arg(long)]
    closed_set: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Where to write the report with its plots
    #[arg(long, value_name = "OUT.html", default_value = "riskauth-report.html")]
    report: PathBuf,
    #[command(flatten)]
    motion: motion::Options,
    #[command(flatten)]
    rows: rows::Options,
    #[command(flatten)]
    companion: companion::Options,
}

impl Options {
    fn people<T: Send>(
        &self,
        read: impl Fn(&Path) -> anyhow::Result<T> + Sync,
    ) -> anyhow::Result<Vec<Person<T>>> {
        let people = dataset::read(&self.folder, &self.only, read)?;
        ensure!(
            people.len() >= 2,
            "{} holds one person, and an impostor is needed too",
            self.folder.display()
        );
        Ok(people)
    }

    /// What people enrol on, in words.
    fn enrolment(&self) -> String {
        match self.enroll.as_slice() {
            [] => "the first half of their recordings".into(),
            prefixes => format!("recordings {}", prefixes.join(", ")),
        }
    }
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let report = during("Evaluating", || match options.signal {
        Signal::Motion => match &options.passwords {
            Some(passwords) => pairing::evaluate(options, passwords),
            None => motion::evaluate(options),
        },
        Signal::Password if options.closed_set => closed_set::evaluate(options),
        Signal::Password => password::evaluate(options),
        Signal::Typing => typing::evaluate(options),
        Signal::Heart => heart::evaluate(options),
        Signal::Rows => rows::evaluate(options),
        Signal::Companion => companion::evaluate(options),
        Signal::Ambient => ambient::evaluate(options),
    })?;
    if options.json {
        print_json(&report.json())?;
    } else {
        report.lines().iter().try_for_each(|line| say!("{line}"))?;
    }
    stored::write(&options.report, report.html().as_bytes(), stored::PUBLIC)?;
    if !options.json {
        say!("")?;
        say!("The report is in {}.", options.report.display())?;
    }
    Ok(())
}
