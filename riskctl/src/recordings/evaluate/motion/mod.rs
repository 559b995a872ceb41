//! The protocol for motion: who enrols on what, and who is tested against whom.

mod figures;
pub mod folds;
mod trials;

use super::report::Report;
use crate::progress;
use crate::recordings::dataset::Person;
use crate::recordings::recording::Recording;

use signals::motion::Window;
use signals::simulated::{self, Disturbance};
use std::num::NonZeroU16;

/// Windows are 1 s apart.
const WINDOWS_A_MINUTE: usize = 60;

#[derive(clap::Args)]
#[group(id = "motion")]
#[command(next_help_heading = "Motion")]
pub struct Options {
    /// Turn each test recording by its own random rotation
    #[arg(long)]
    turn: bool,
    /// Enrol on only the first N minutes of movement, as on a blank device
    #[arg(long, value_name = "N")]
    minutes: Option<NonZeroU16>,
    /// Play each owner's test recordings again, with this simulated
    #[arg(long, value_name = "SETTING", value_delimiter = ',')]
    add: Vec<Setting>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Setting {
    Swell,
    Engine,
    Limp,
}

impl Setting {
    fn simulated(self) -> (&'static str, Disturbance) {
        match self {
            Self::Swell => ("swell", Disturbance::Swell),
            Self::Engine => ("engine", Disturbance::Engine),
            Self::Limp => ("limp", Disturbance::Limp),
        }
    }
}

/// A person as they are tested.
struct Subject {
    number: usize,
    name: String,
    enrolment: Vec<Window>,
    tests: Vec<Recording>,
}

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let people = options.people(Recording::read)?;
    let (folds, fitting) = folds::arrange(&people, options)?;
    let subjects = people.into_iter().enumerate();
    let subjects = subjects.map(|(number, person)| Subject::new(number, person, options));
    let subjects = subjects.collect::<anyhow::Result<Vec<_>>>()?;
    let outcomes = progress::map("Testing", &subjects, |owner| {
        let opposes = |other: &&Subject| folds.are_opponents(owner.number, other.number);
        let impostors: Vec<_> = subjects.iter().filter(opposes).collect();
        let population = folds.population(owner.number);
        trials::run(owner, &impostors, population, &options.motion.add)
    });

    let mut method = vec![describe(&subjects, options), fitting];
    let unready = outcomes.iter().filter(|outcome| !outcome.is_ready).count();
    if unready > 0 {
        method.push(format!(
            "{unready} of the profiles have too little movement to act on, and count all the same."
        ));
    }
    if options.motion.turn {
        method.push("Each test recording is turned by its own random rotation.".into());
    }
    method
        .push("Windows are 3 s long and 1 s apart. Intervals come from resampling people.".into());
    Ok(Report {
        title: format!("Motion: {}", options.folder.display()),
        method,
        figures: figures::all(&outcomes, &options.motion.add),
        grids: Vec::new(),
        curves: figures::curves(&outcomes),
        timelines: outcomes
            .into_iter()
            .flat_map(|each| each.timelines)
            .collect(),
    })
}

impl Subject {
    fn new(number: usize, person: Person, options: &super::Options) -> anyhow::Result<Self> {
        let name = person.name.clone();
        let (enrolled, tests) = person.split(&options.enroll)?;
        let as_tested = |(index, recording): (usize, Recording)| {
            if !options.motion.turn {
                return recording;
            }
            let seed = (number as u64) << 32 | index as u64;
            let turned = simulated::turned(recording.readings, seed);
            Recording::new(recording.name, turned.collect())
        };
        let tests = tests.into_iter().map(as_tested).collect();
        let mut enrolment: Vec<_> = enrolled.into_iter().flat_map(|each| each.windows).collect();
        if let Some(minutes) = options.motion.minutes {
            enrolment.retain(Window::is_moving);
            enrolment.truncate(usize::from(minutes.get()) * WINDOWS_A_MINUTE);
        }
        Ok(Self {
            number,
            name,
            enrolment,
            tests,
        })
    }
}

fn describe(subjects: &[Subject], options: &super::Options) -> String {
    let mut source = options.enrolment();
    if let Some(minutes) = options.motion.minutes {
        source = format!("the first {minutes} min of movement in {source}");
    }
    let people = subjects.len();
    let windows: usize = subjects.iter().map(|each| each.enrolment.len()).sum();
    let tests: usize = subjects.iter().map(|each| each.tests.len()).sum();
    format!("{people} people enrol on {source} ({windows} windows); {tests} recordings are tested.")
}
