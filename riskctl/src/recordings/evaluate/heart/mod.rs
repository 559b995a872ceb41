//! The `heart` signal: error rates by day, beside the bio-key paper's, and replays.

mod paper;
mod peaks;
mod replays;
mod trials;

use super::report::{Grid, Line, Report};
use crate::progress;
use crate::recordings::dataset::Person;
use crate::recordings::heart;
use anyhow::ensure;
use detectors::metrics::quantile;
use signals::heart::{Beats, PROBE_S, Population, THRESHOLD, Template, Trace};
use trials::{Day, Scores, Subject};

const FOLDS: usize = 4;
const SENSOR_RATE_HZ: f64 = 360.0;
/// About what an AD8232 gives a 10-bit converter.
const COUNTS_PER_MV: f64 = 200.0;

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let annotated = peaks::annotated(&options.folder)?;
    if !annotated.is_empty() {
        return peaks::evaluate(&options.folder, &annotated);
    }
    ensure!(
        options.enroll.is_empty() && options.population.population.is_none(),
        "--enroll and --population are not for --signal heart"
    );
    let people = options.people(heart::read)?;
    let subjects =
        |change| progress::map("Finding beats", &people, |each| Subject::new(each, change));
    let (recorded, sensed) = (subjects(Trace::clone), subjects(through_sensor));
    ensure!(
        recorded.iter().any(|subject| !subject.probes.is_empty()),
        "nobody has a second recording to test"
    );
    let fitted = (!options.shipped).then(|| fit_folds(&people)).flatten();
    let model = match fitted {
        Some(_) => {
            "The population model and its threshold are fitted in four folds by person, and \
                    the people of a fold are each other's impostors."
        }
        None => "The population model that ships is tested, with everyone else as impostors.",
    };
    let models = fitted.unwrap_or_else(|| vec![Population::shipped().clone()]);
    let mut report = Report {
        title: format!("Heart: {}", options.folder.display()),
        method: vec![
            format!(
                "{} people each enrol on their first recording, and the first {PROBE_S} s of each \
                 other one is a probe.",
                people.len()
            ),
            model.into(),
            "People weigh equally, under one threshold. An owner whose probe or enrolment shows \
             no heartbeat is falsely rejected."
                .into(),
        ],
        ..Report::default()
    };
    let mut methods = vec![
        (
            "shape",
            "Beat's shape",
            by_shape(&recorded, &models, |_| THRESHOLD),
        ),
        (
            "fold_threshold",
            "At each fold's own threshold",
            by_shape(&recorded, &models, Population::threshold),
        ),
        (
            "sensor",
            "At 360 Hz and 10 bits",
            by_shape(&sensed, &models, |_| THRESHOLD),
        ),
    ];
    methods.extend(paper::methods(&recorded));
    for day in Day::among(&recorded) {
        let lines = methods.iter().map(|(name, note, scores)| Line {
            name: (*name).into(),
            figures: scores.figures(day).into(),
            note: (*note).into(),
        });
        report.grids.push(Grid {
            key: day.key(),
            title: day.name().into(),
            lines: lines.collect(),
        });
        if let Some((_, _, shape)) = methods.first() {
            report
                .figures
                .extend(shape.figures(day).map(|figure| day.mark(figure)));
            report
                .curves
                .extend(shape.det(day).map(|curve| (day.name(), curve)));
        }
    }
    report.figures.push(trials::refusals(&recorded));
    report.figures.extend(replays::figures(&people));
    report.figures.extend(paper::key_figures(&recorded));
    Ok(report)
}

/// A model for each fold, which has not seen its people. `None` with too few of them.
fn fit_folds(people: &[Person<Trace>]) -> Option<Vec<Population>> {
    let models = progress::map("Fitting", &Vec::from_iter(0..FOLDS), |fold| {
        let others = people
            .iter()
            .enumerate()
            .filter(|(at, _)| at % FOLDS != *fold);
        Population::fit(others.map(|(_, person)| person.recordings.as_slice())).ok()
    });
    models.into_iter().collect()
}

fn by_shape(
    subjects: &[Subject],
    models: &[Population],
    threshold: fn(&Population) -> f64,
) -> Scores {
    Scores::new(subjects, models.len(), |fold, enrolled: &Beats, probe| {
        let (model, mut template) = (models.get(fold)?, Template::default());
        template.enroll(enrolled);
        Some(template.evidence_among(model, probe) - threshold(model))
    })
}

/// A trace in mV, as the device would have sampled it.
fn through_sensor(trace: &Trace) -> Trace {
    let mut values: Vec<_> = trace.samples.iter().copied().map(f64::from).collect();
    let middle = quantile(&mut values, 0.5).unwrap_or_default();
    let samples = (0..(trace.seconds() * SENSOR_RATE_HZ) as usize).filter_map(|at| {
        let place = at as f64 * trace.rate_hz / SENSOR_RATE_HZ;
        let pair = trace.samples.get(place as usize..)?.first_chunk::<2>()?;
        let [from, to] = pair.map(f64::from);
        let mv = from + place.fract() * (to - from) - middle;
        Some((512.0 + mv * COUNTS_PER_MV).round().clamp(0.0, 1023.0) as f32)
    });
    Trace {
        rate_hz: SENSOR_RATE_HZ,
        samples: samples.collect(),
    }
}
