//! The keystroke paper's experiment: which of the known people typed an entry, in ten folds.

use super::report::{Figure, Grid, Line, Report, Unit};
use crate::progress;
use crate::recordings::keys;
use anyhow::{Context, ensure};
use detectors::classify::{Classifier, Method};
use detectors::metrics::{self, Trials};
use ndarray::{Array2, Axis};
use signals::keys::Keystroke;

const FOLDS: usize = 10;
const METHODS: [(&str, Method); 3] = [
    ("mlp", Method::Perceptron(None)),
    ("random-tree", Method::RandomTree),
    ("random-forest", Method::RandomForest),
];

type Features = fn(&[Keystroke]) -> Vec<f64>;

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let people = options.people(keys::entries)?;
    let labelled = people.iter().enumerate().flat_map(|(label, person)| {
        person
            .recordings
            .iter()
            .flatten()
            .map(move |entry| (label, entry.strokes.as_slice()))
    });
    let mut entries: Vec<_> = labelled.collect();
    let mut lengths: Vec<_> = entries
        .iter()
        .map(|(_, strokes)| strokes.len() as f64)
        .collect();
    let (all, length) = (
        entries.len(),
        metrics::quantile(&mut lengths, 0.5).unwrap_or_default() as usize,
    );
    entries.retain(|(_, strokes)| strokes.len() == length);
    for (label, person) in people.iter().enumerate() {
        let own = entries.iter().filter(|(whose, _)| *whose == label).count();
        ensure!(
            own >= FOLDS,
            "{} has {own} entries of the usual {length} keys, and needs {FOLDS}",
            person.name
        );
    }
    // Dealt in turn, each person's entries spread evenly over the folds.
    fastrand::Rng::with_seed(1).shuffle(&mut entries);
    entries.sort_by_key(|(label, _)| *label);

    let mut sets: Vec<(_, _, Features)> = vec![("timing", "Timing alone", timing)];
    if entries
        .iter()
        .flat_map(|(_, strokes)| *strokes)
        .all(|stroke| stroke.touch.is_some())
    {
        sets.push(("touch", "Timing and touch", |strokes| {
            [timing(strokes), touch(strokes)].concat()
        }));
    }
    let labels: Vec<_> = entries.iter().map(|(label, _)| *label).collect();
    let grid = |(key, title, features): (_, &str, Features)| {
        let values: Vec<_> = entries
            .iter()
            .flat_map(|(_, strokes)| features(strokes))
            .collect();
        let rows = Array2::from_shape_vec((entries.len(), values.len() / entries.len()), values)?;
        let line = |(name, method): (&str, _)| {
            let chances = cross_validate(&format!("{title}, {name}"), method, &rows, &labels);
            Ok(line(
                name,
                &chances.context("the entries cannot be fitted")?,
                &labels,
            ))
        };
        let lines = METHODS
            .into_iter()
            .map(line)
            .collect::<anyhow::Result<_>>()?;
        anyhow::Ok(Grid {
            key,
            title: title.into(),
            lines,
        })
    };
    let method = vec![
        format!("{} people, and the {} of their {all} entries that have {length} keys.", people.len(), entries.len()),
        "Ten random folds of entries. Every impostor is a known class, so no outsider is ever rejected.".into(),
        "FAR and FRR are those of the likeliest class, and EER is by the probabilities. Each is a mean over people.".into(),
    ];
    Ok(Report {
        title: format!("Closed set: {}", options.folder.display()),
        method,
        grids: sets.into_iter().map(grid).collect::<anyhow::Result<_>>()?,
        ..Report::default()
    })
}

/// Holds, and the times from each press and each release to the next press.
fn timing(strokes: &[Keystroke]) -> Vec<f64> {
    let pairs = strokes.iter().zip(strokes.iter().skip(1));
    let steps = pairs.flat_map(|(a, b)| [b.down_ms - a.down_ms, b.down_ms - a.up_ms]);
    strokes
        .iter()
        .map(|stroke| stroke.up_ms - stroke.down_ms)
        .chain(steps)
        .collect()
}

fn touch(strokes: &[Keystroke]) -> Vec<f64> {
    let touches = strokes.iter().filter_map(|stroke| stroke.touch);
    let values =
        touches.flat_map(|touch| [Some(touch.x), Some(touch.y), touch.area, touch.pressure]);
    values
        .map(|value| value.unwrap_or_default().into())
        .collect()
}

/// Each row's probabilities, by a classifier that has not seen its fold.
fn cross_validate(
    stage: &str,
    method: Method,
    rows: &Array2<f64>,
    labels: &[usize],
) -> Option<Vec<Vec<f64>>> {
    let folds: Vec<_> = (0..FOLDS).collect();
    let folds = progress::map(stage, &folds, |&fold| {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            (0..labels.len()).partition(|row| row % FOLDS == fold);
        let known: Vec<_> = fitted
            .iter()
            .filter_map(|row| labels.get(*row).copied())
            .collect();
        let classifier = Classifier::fit(
            method,
            rows.select(Axis(0), &fitted).view(),
            &known,
            fold as u64,
        )?;
        classifier.probabilities(rows.select(Axis(0), &tested).view())
    });
    let of_row = |row: usize| {
        Some(
            folds
                .get(row % FOLDS)?
                .as_ref()?
                .outer_iter()
                .nth(row / FOLDS)?
                .to_vec(),
        )
    };
    (0..labels.len()).map(of_row).collect()
}

fn line(name: &str, chances: &[Vec<f64>], labels: &[usize]) -> Line {
    let people = labels.last().map_or(0, |last| last + 1);
    let likeliest = |row: &[f64]| {
        (0..people)
            .zip(row)
            .rev()
            .max_by(|a, b| a.1.total_cmp(b.1))
            .map(|(class, _)| class)
    };
    // A person's own entries, or everyone else's.
    let rows = |person: usize, own: bool| {
        chances
            .iter()
            .zip(labels)
            .filter(move |(_, label)| (**label == person) == own)
            .map(|(row, _)| row)
    };
    let accepted = |person, own| {
        rows(person, own)
            .filter(|row| likeliest(row) == Some(person))
            .count() as f64
            / rows(person, own).count() as f64
    };
    let eer = |person: usize| {
        let [own, others] = [true, false].map(|own| {
            rows(person, own)
                .filter_map(|row| row.get(person).copied())
                .collect::<Vec<_>>()
        });
        metrics::eer(&own, &others).unwrap_or(f64::NAN)
    };
    let figure = |label: &str, of: &dyn Fn(usize) -> f64| {
        let values = Trials::by_person((0..people).map(of));
        Figure {
            key: label.to_lowercase(),
            label: label.into(),
            unit: Unit::FineShare,
            estimate: metrics::estimate(people, &|draw| values.mean(draw)),
            counts: vec![("entries", labels.len() as f64)],
        }
    };
    let figures = vec![
        figure("EER", &eer),
        figure("FAR", &|person| accepted(person, false)),
        figure("FRR", &|person| 1.0 - accepted(person, true)),
        figure("Accuracy", &|person| accepted(person, true)),
    ];
    Line {
        name: name.into(),
        figures,
        note: String::new(),
    }
}
