//! Every run of one device against every run of the other.

use super::Run;
use super::baseline::Magnitudes;
use crate::progress;
use crate::recordings::evaluate::report::{Figure, Grid, Line, Report, Unit};
use anyhow::Context;
use detectors::metrics::{Draw, Trial, Trials, estimate};
use signals::Reading;
use signals::companion::{Comparison, Trace, Weights};

/// A run's whole length would give its partner away.
const OPENING_S: f64 = 8.0;
const FOLDS: usize = 4;

struct Case {
    people: [usize; 2],
    is_together: bool,
    comparison: Comparison,
    correlation: f64,
}

pub fn report(runs: &[Run], people: usize, is_shipped: bool) -> anyhow::Result<Report> {
    let cases = cases(runs)?;
    let fit = |left_out: Option<usize>| {
        let is_kept = |case: &&Case| case.people.iter().all(|at| Some(at % FOLDS) != left_out);
        let kept = cases.iter().filter(is_kept);
        Weights::fit(kept.map(|case| (&case.comparison, case.is_together)))
    };
    let folds: Option<Vec<_>> = (0..FOLDS).map(|fold| fit(Some(fold))).collect();
    let folds = folds.filter(|_| !is_shipped && people >= 2 * FOLDS);
    let weights = match folds {
        Some(_) => "Four folds by person: the weights are refitted without the people tested.",
        None => {
            "The shipped weights are tested. If they came from these people, that flatters them."
        }
    };
    let folds = folds.unwrap_or(vec![Weights::SHIPPED]);
    // Only within a fold are both people new to the weights.
    let evidence = |case: &Case| {
        let [a, b] = case.people.map(|person| person % folds.len());
        let weights = folds.get(a).filter(|_| a == b)?;
        Some(weights.evidence(&case.comparison))
    };
    let mut report = Report {
        title: "Companion".into(),
        method: vec![
            format!("The first {OPENING_S} s of each run meet those of the other device's runs."),
            weights.into(),
        ],
        ..Report::default()
    };
    let mut lines = Vec::new();
    let mut add = |name: &'static str, score: &dyn Fn(&Case) -> Option<f64>| {
        let others = trials(&cases, score, false);
        let curve = others.det(&Draw::everyone(people));
        report.curves.extend(curve.map(|curve| (name, curve)));
        let own = trials(&cases, score, true);
        lines.push(Line {
            name: name.into(),
            figures: vec![
                eer("eer_other_people", "EER, other people", &others, people),
                eer("eer_same_person", "EER, own other runs", &own, people),
            ],
            note: String::new(),
        });
    };
    add("companion", &evidence);
    add("correlation", &|case| {
        evidence(case).map(|_| case.correlation)
    });
    if let Some(Weights(all)) = fit(None) {
        let sentence = format!("Fitted on everyone, the weights would be {all:.1?}.");
        report.method.push(sentence);
    }
    report.grids.push(Grid {
        key: "scorers",
        title: "Telling a run's partner from other runs".into(),
        lines,
    });
    Ok(report)
}

fn cases(runs: &[Run]) -> anyhow::Result<Vec<Case>> {
    let prepare = |run: &Run| {
        let open = |readings: &[Reading]| {
            let opening = Vec::from_iter(readings.iter().copied().filter(|r| r.t_s < OPENING_S));
            let trace = Trace::new(&opening).with_context(|| run.name.clone())?;
            anyhow::Ok((trace, Magnitudes::of(&opening)))
        };
        let [a, b] = &run.devices;
        Ok((run.person, open(a)?, open(b)?))
    };
    let openings: Vec<_> = runs.iter().map(prepare).collect::<anyhow::Result<_>>()?;
    let cases = progress::map("Comparing", &openings, |first| {
        let cases = openings.iter().map(|second| {
            let ((owner, a, _), (actor, _, b)) = (first, second);
            Case {
                people: [*owner, *actor],
                is_together: std::ptr::eq(first, second),
                comparison: Comparison::new(&a.0, &b.0),
                correlation: a.1.correlation(&b.1),
            }
        });
        Vec::from_iter(cases)
    });
    Ok(cases.into_iter().flatten().collect())
}

/// The true pairs, with the false ones of the same person or else with those of two people.
fn trials(cases: &[Case], score: &dyn Fn(&Case) -> Option<f64>, is_same_person: bool) -> Trials {
    let trials = cases.iter().filter_map(|case| {
        let [owner, actor] = case.people;
        let actor = match (case.is_together, owner == actor) {
            (true, _) => owner,
            (_, is_same) if is_same != is_same_person => return None,
            // A trial is false only if it names two people. The choice shows only in the interval.
            (_, true) => owner.checked_sub(1).unwrap_or(1),
            (_, false) => actor,
        };
        let value = score(case)?;
        Some(Trial {
            owner,
            actor,
            value,
        })
    });
    Trials::new(trials.collect())
}

fn eer(key: &str, label: &str, trials: &Trials, people: usize) -> Figure {
    let together = trials.all().iter().filter(|t| t.is_genuine()).count() as f64;
    let apart = trials.all().len() as f64 - together;
    Figure {
        key: key.into(),
        label: label.into(),
        unit: Unit::Share,
        estimate: estimate(people, &|draw| trials.eer(draw)),
        counts: vec![("together", together), ("apart", apart)],
    }
}
