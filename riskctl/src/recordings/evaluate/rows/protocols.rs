//! What is fitted and what is tested, for one owner.

use super::outcome::Outcome;
use anyhow::{Context, ensure};
use detectors::novelty::Settings;
use fastrand::Rng;
use signals::rows::{Columns, Detectors, Estimator, Row, Template};

const FOLDS: usize = 10;
/// Each fold needs a row, after a fifth is set aside.
const FEWEST_ROWS: usize = 13;
/// More would make a search over the quadratic detectors take hours.
const MOST_ROWS: usize = 20_000;

pub struct Subject {
    pub enrolment: Vec<Row>,
    pub tests: Vec<Row>,
}

/// The rows of the normal person, and those of the abnormal one.
type Classes = [Vec<Row>; 2];

/// The paper's Figure 2.
pub fn paper(detectors: &Detectors, owner: usize, subjects: &[Subject]) -> anyhow::Result<Outcome> {
    let mut rng = Rng::with_seed(owner as u64);
    let classes = [owner, owner + 1].map(|person| {
        let subject = subjects.iter().cycle().skip(person).take(1);
        let mut rows: Vec<_> = subject
            .flat_map(|each| each.enrolment.iter().chain(&each.tests))
            .copied()
            .collect();
        rng.shuffle(&mut rows);
        rows.truncate(MOST_ROWS);
        rows
    });
    ensure!(
        classes.iter().all(|rows| rows.len() >= FEWEST_ROWS),
        "each person needs {FEWEST_ROWS} rows; record for longer, or shorten --sample-every"
    );
    // The paper scales the whole data set before it splits it.
    let range = classes.concat();
    let [normal, abnormal] = &classes;
    let columns = Columns::of(normal).and(Columns::of(abnormal));
    ensure!(
        columns.count() > 0,
        "two people's recordings have no column in common"
    );
    let expects_outliers = detectors.kinds().iter().all(|kind| kind.expects_outliers());
    let test = |settings: &[Settings], [normal, abnormal]: &Classes, tested: &Classes| {
        // A tenth of what an outlier detector is fitted on is abnormal, as Table 1 tells it.
        let outliers = abnormal
            .iter()
            .take(usize::from(expects_outliers) * normal.len() / 9);
        let rows: Vec<_> = normal.iter().chain(outliers).copied().collect();
        let estimator = Estimator::fit(settings, columns, &rows, &range)?;
        let [normal, abnormal] = tested.each_ref().map(|rows| estimator.margins(rows));
        anyhow::Ok(Outcome::new(&normal?, &abnormal?, 1.0))
    };

    let (training, testing) = fold(&classes, 0, 5);
    let mut best = (f64::MIN, detectors.defaults());
    if let [kind] = detectors.kinds() {
        let folds: Vec<_> = (0..FOLDS)
            .map(|number| fold(&training, number, FOLDS))
            .collect();
        for settings in kind.grid() {
            let accuracies = folds
                .iter()
                .map(|(fitted, tested)| Ok(test(&[settings], fitted, tested)?.accuracy()));
            let accuracy = accuracies.sum::<anyhow::Result<f64>>()?;
            if accuracy > best.0 {
                best = (accuracy, vec![settings]);
            }
        }
    }
    let chosen = best
        .1
        .first()
        .filter(|_| best.1.len() == 1)
        .map(Settings::to_string);
    Ok(Outcome {
        chosen,
        ..test(&best.1, &training, &testing)?
    })
}

/// As a device does it: only the owner's own, earlier rows are known.
pub fn across(
    detectors: &Detectors,
    owner: usize,
    subjects: &[Subject],
) -> anyhow::Result<Outcome> {
    let (mut template, mut margins) = (Template::default(), [Vec::new(), Vec::new()]);
    template.learn(
        subjects.get(owner).map_or(&[], |owner| &owner.enrolment),
        detectors,
    )?;
    let [normal, abnormal] = &mut margins;
    for (person, subject) in subjects.iter().enumerate() {
        let found = template
            .margins(&subject.tests)
            .context("the recordings have no column in common")?;
        if person == owner {
            &mut *normal
        } else {
            &mut *abnormal
        }
        .extend(found);
    }
    Ok(Outcome::new(
        normal,
        abnormal,
        1.0 / (subjects.len() - 1) as f64,
    ))
}

/// All but every `of`th row of each class, and those rows.
fn fold(classes: &Classes, number: usize, of: usize) -> (Classes, Classes) {
    let part = |is_tested: bool| {
        classes.each_ref().map(|rows| {
            let rows = rows.iter().zip((0..of).cycle());
            rows.filter_map(|(row, fold)| ((fold == number) == is_tested).then_some(*row))
                .collect()
        })
    };
    (part(false), part(true))
}
