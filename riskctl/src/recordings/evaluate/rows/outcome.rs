//! The columns of the paper's Table 2.

use crate::recordings::evaluate::report::{Figure, Line, Unit};
use detectors::metrics::{self, Draw, Trials};
use std::collections::BTreeMap;

/// How one owner's detector did.
pub struct Outcome {
    pub verdicts: Verdicts,
    pub eer: f64,
    /// The rows tested: normal, then abnormal.
    pub rows: [usize; 2],
    /// The hyperparameters that a search chose.
    pub chosen: Option<String>,
}

/// For the normal class and the abnormal one, the weight of rows judged rightly and wrongly.
type Verdicts = [[f64; 2]; 2];

type Measure = fn(Verdicts) -> f64;

/// Each key, heading and formula.
const MEASURES: [(&str, &str, Measure); 8] = [
    ("accuracy", "Accuracy", |[[a, b], [c, d]]| {
        (a + c) / (a + b + c + d)
    }),
    ("auc", "AUC", |v| recall(v).midpoint(recall(swapped(v)))),
    ("precision_normal", "P n", precision),
    ("recall_normal", "R n", recall),
    ("f1_normal", "F1 n", f1),
    ("precision_abnormal", "P a", |v| precision(swapped(v))),
    ("recall_abnormal", "R a", |v| recall(swapped(v))),
    ("f1_abnormal", "F1 a", |v| f1(swapped(v))),
];

fn precision([[right, _], [_, intruders]]: Verdicts) -> f64 {
    right / (right + intruders)
}

fn recall([[right, wrong], _]: Verdicts) -> f64 {
    right / (right + wrong)
}

fn f1([[right, wrong], [_, intruders]]: Verdicts) -> f64 {
    2.0 * right / (2.0 * right + wrong + intruders)
}

fn swapped([normal, abnormal]: Verdicts) -> Verdicts {
    [abnormal, normal]
}

impl Outcome {
    /// From each class's margins. An abnormal row has this `weight`.
    pub fn new(normal: &[f64], abnormal: &[f64], weight: f64) -> Self {
        let judged = |margins: &[f64], is_suspicious| {
            margins
                .iter()
                .filter(|margin| (**margin < 0.0) == is_suspicious)
                .count() as f64
        };
        Self {
            verdicts: [
                [judged(normal, false), judged(normal, true)],
                [
                    weight * judged(abnormal, true),
                    weight * judged(abnormal, false),
                ],
            ],
            eer: metrics::eer(normal, abnormal).unwrap_or(f64::NAN),
            rows: [normal.len(), abnormal.len()],
            chosen: None,
        }
    }

    pub fn accuracy(&self) -> f64 {
        let [(_, _, accuracy), ..] = MEASURES;
        accuracy(self.verdicts)
    }
}

/// `outcomes` has one for each person.
pub fn line(name: String, outcomes: &[Outcome]) -> Line {
    let each = |value: &dyn Fn(&Outcome) -> f64| Trials::by_person(outcomes.iter().map(value));
    let cell = |class: usize, verdict: usize| {
        each(&|outcome| {
            outcome
                .verdicts
                .as_flattened()
                .get(2 * class + verdict)
                .copied()
                .unwrap_or_default()
        })
    };
    let (cells, eers) = (
        [0, 1].map(|class| [0, 1].map(|verdict| cell(class, verdict))),
        each(&|outcome| outcome.eer),
    );
    let pooled = |draw: &Draw| {
        cells.each_ref().map(|class| {
            class
                .each_ref()
                .map(|cell| cell.mean(draw).unwrap_or_default())
        })
    };
    let rows = outcomes
        .iter()
        .fold([0, 0], |[a, b], Outcome { rows: [c, d], .. }| {
            [a + c, b + d]
        });
    let figure = |key: &str, label: &str, statistic: &dyn Fn(&Draw) -> Option<f64>| Figure {
        key: key.into(),
        label: label.into(),
        unit: Unit::Share,
        estimate: metrics::estimate(outcomes.len(), &|draw| {
            statistic(draw).filter(|value| value.is_finite())
        }),
        counts: ["normal rows", "abnormal rows"]
            .into_iter()
            .zip(rows.map(|count| count as f64))
            .collect(),
    };
    let mut figures = Vec::from(
        MEASURES
            .map(|(key, label, measure)| figure(key, label, &|draw| Some(measure(pooled(draw))))),
    );
    figures.push(figure("eer", "EER", &|draw| eers.mean(draw)));

    let mut votes = BTreeMap::<_, usize>::new();
    for chosen in outcomes
        .iter()
        .filter_map(|outcome| outcome.chosen.as_ref())
    {
        *votes.entry(chosen).or_default() += 1;
    }
    let favourite = votes.into_iter().max_by_key(|(_, count)| *count);
    let note =
        favourite.map(|(chosen, count)| format!("{count} of {} chose {chosen}", outcomes.len()));
    Line {
        name,
        figures,
        note: note.unwrap_or_default(),
    }
}
