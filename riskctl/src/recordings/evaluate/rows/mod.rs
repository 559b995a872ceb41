//! The `rows` signal under the paper's protocol, and across recordings.

mod outcome;
mod protocols;

use super::report::{Grid, Report};
use crate::progress;
use crate::recordings::dataset;
use crate::recordings::rows::Sampling;
use anyhow::Context;
use detectors::novelty::Kind;
use outcome::Outcome;
use protocols::Subject;
use signals::rows::Detectors;

#[derive(clap::Args)]
#[group(id = "rows")]
#[command(next_help_heading = "Rows")]
pub struct Options {
    /// A detector, or an ensemble such as bgmm+lof+ocsvm; may be repeated [default: all]
    #[arg(long, value_name = "NAME", value_parser = choice)]
    detector: Vec<Choice>,
    #[command(flatten)]
    sampling: Sampling,
}

type Choice = Vec<Detectors>;

fn choice(name: &str) -> anyhow::Result<Choice> {
    Ok(match name {
        "all" => Kind::ALL.iter().copied().map(Detectors::from).collect(),
        name => vec![name.parse()?],
    })
}

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let sampling = &options.rows.sampling;
    let people = options.people(|path| sampling.read(path))?;
    let is_split = people.iter().all(|person| person.recordings.len() > 1);
    let subject = |person: dataset::Person<_>| {
        if !is_split {
            return Ok(Subject {
                enrolment: person.recordings.concat(),
                tests: Vec::new(),
            });
        }
        let (enrolled, tests) = person.split(&options.enroll)?;
        let tests = tests.into_iter().flat_map(|(_, rows)| rows);
        Ok(Subject {
            enrolment: enrolled.concat(),
            tests: tests.collect(),
        })
    };
    let subjects = people
        .into_iter()
        .map(subject)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let detectors = match options.rows.detector.as_slice() {
        [] => choice("all")?,
        chosen => chosen.concat(),
    };

    let mut grids = vec![grid(
        "paper",
        "The paper's protocol",
        &detectors,
        &subjects,
        protocols::paper,
    )?];
    let rows: usize = subjects
        .iter()
        .map(|each| each.enrolment.len() + each.tests.len())
        .sum();
    let period = humantime::format_duration(sampling.period());
    let mut method = vec![
        format!("{} people have {rows} rows, {period} apart.", subjects.len()),
        "The paper's protocol: each person is normal in turn, and the next one abnormal. Their rows \
         are split 80/20 at random, and ten folds of the 80% choose the hyperparameters."
            .into(),
    ];
    if is_split {
        grids.push(grid(
            "across",
            "Across recordings",
            &detectors,
            &subjects,
            protocols::across,
        )?);
        method.push(format!(
            "Across recordings: each enrols on {} with the paper's hyperparameters, and is tested \
             on the rest against everyone else, who together weigh as one person.",
            options.enrolment()
        ));
    } else {
        method.push("Nothing is tested across recordings: that takes two of each person.".into());
    }
    method.push(
        "AUC is that of the verdicts, as in the paper. P, R and F1 are precision, recall and F1 on \
         the normal (n) and the abnormal (a) class. EER is the mean of each person's, by the scores."
            .into(),
    );
    Ok(Report {
        title: format!("Rows: {}", options.folder.display()),
        method,
        grids,
        ..Report::default()
    })
}

fn grid(
    key: &'static str,
    title: &str,
    detectors: &[Detectors],
    subjects: &[Subject],
    protocol: fn(&Detectors, usize, &[Subject]) -> anyhow::Result<Outcome>,
) -> anyhow::Result<Grid> {
    let owners: Vec<_> = (0..subjects.len()).collect();
    let line = |detectors: &Detectors| {
        let stage = format!("{title}, {detectors}");
        let outcomes = progress::map(&stage, &owners, |&owner| {
            protocol(detectors, owner, subjects)
        });
        let outcomes = outcomes.into_iter().collect::<anyhow::Result<Vec<_>>>();
        Ok(outcome::line(
            detectors.to_string(),
            &outcomes.context(stage)?,
        ))
    };
    let lines = detectors.iter().map(line).collect::<anyhow::Result<_>>()?;
    Ok(Grid {
        key,
        title: title.into(),
        lines,
    })
}
