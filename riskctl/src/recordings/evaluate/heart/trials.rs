//! Every probe against every enrolment, and the error rates that follow.

use crate::recordings::dataset::Person;
use crate::recordings::evaluate::report::{Figure, Unit};
use crate::recordings::heart::NO_HEARTBEAT;
use detectors::metrics::{self, Draw, Rates, Trial, Trials};
use jiff::civil::Date;
use signals::heart::{Beats, PROBE_S, Trace};

/// When a probe was recorded, against its person's enrolment.
#[derive(Clone, Copy, PartialEq)]
pub enum Day {
    Same,
    Other,
    Undated,
}

/// `None` stands for a trace without a heartbeat.
pub struct Subject {
    pub enrolled: Option<Beats>,
    pub probes: Vec<(Day, Option<Beats>)>,
}

/// One method's trials, in which 0 or more is a match.
pub struct Scores {
    trials: Vec<(Day, Trial)>,
    people: usize,
}

impl Day {
    pub fn among(subjects: &[Subject]) -> impl Iterator<Item = Self> {
        let days = || {
            subjects
                .iter()
                .flat_map(|subject| &subject.probes)
                .map(|(day, _)| *day)
        };
        [Self::Same, Self::Other, Self::Undated]
            .into_iter()
            .filter(move |day| days().any(|other| other == *day))
    }

    pub fn key(self) -> &'static str {
        match self {
            Self::Same => "same_day",
            Self::Other => "other_day",
            Self::Undated => "undated",
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Same => "Same day",
            Self::Other => "Other day",
            Self::Undated => "Undated",
        }
    }

    /// Names a figure as this day's.
    pub fn mark(self, figure: Figure) -> Figure {
        Figure {
            key: format!("{}_{}", figure.key, self.key()),
            label: format!("{}: {}", self.name(), figure.label),
            ..figure
        }
    }
}

impl Subject {
    pub fn new(person: &Person<Trace>, change: fn(&Trace) -> Trace) -> Self {
        let mut recordings = (person.files.iter().map(|name| date(name))).zip(&person.recordings);
        let first = recordings.next();
        let probes = recordings.map(|(date, trace)| {
            let day = match first.and_then(|(first, _)| first).zip(date) {
                Some((first, date)) if first == date => Day::Same,
                Some(_) => Day::Other,
                None => Day::Undated,
            };
            (day, Beats::find(&change(&trace.part(0.0, PROBE_S))).ok())
        });
        Self {
            enrolled: first.and_then(|(_, trace)| Beats::find(&change(trace)).ok()),
            probes: probes.collect(),
        }
    }
}

impl Scores {
    /// People are dealt in turn to `folds`. `score` gets the fold, an enrolment and a probe.
    pub fn new(
        subjects: &[Subject],
        folds: usize,
        score: impl Fn(usize, &Beats, &Beats) -> Option<f64>,
    ) -> Self {
        let mut trials = Vec::new();
        for (owner, Subject { enrolled, .. }) in subjects.iter().enumerate() {
            let fold = owner % folds;
            for (actor, subject) in subjects.iter().enumerate().skip(fold).step_by(folds) {
                for (day, probe) in &subject.probes {
                    let both = enrolled.as_ref().zip(probe.as_ref());
                    let value = both.and_then(|(enrolled, probe)| score(fold, enrolled, probe));
                    let value = value.unwrap_or(NO_HEARTBEAT);
                    trials.push((
                        *day,
                        Trial {
                            owner,
                            actor,
                            value,
                        },
                    ));
                }
            }
        }
        Self {
            trials,
            people: subjects.len(),
        }
    }

    pub fn figures(&self, day: Day) -> [Figure; 3] {
        let (trials, probes) = self.on(day);
        let count = |is_genuine, range: std::ops::Range<f64>| {
            let kind = trials
                .all()
                .iter()
                .filter(|trial| trial.is_genuine() == is_genuine);
            kind.filter(|trial| range.contains(&trial.value)).count() as f64
        };
        let [owners, impostors] = [("owner probes", true), ("impostor probes", false)]
            .map(|(what, is_genuine)| (what, count(is_genuine, f64::MIN..f64::MAX)));
        let people = (
            "people",
            probes.iter().filter(|count| **count > 0).count() as f64,
        );
        let figure = |key: &str, label: &str, counts, statistic: &dyn Fn(&Draw) -> _| Figure {
            key: key.into(),
            label: label.into(),
            unit: Unit::FineShare,
            estimate: metrics::estimate(self.people, &|draw| statistic(&draw.balanced(&probes))),
            counts,
        };
        let rejected = ("rejected", count(true, f64::MIN..0.0));
        let accepted = ("accepted", count(false, 0.0..f64::MAX));
        [
            figure("eer", "EER", vec![people, owners, impostors], &|draw| {
                trials.eer(draw)
            }),
            figure("frr", "FRR", vec![rejected, owners], &|draw| {
                Some(trials.rates_at(0.0, draw)?.false_rejects)
            }),
            figure("far", "FAR", vec![accepted, impostors], &|draw| {
                Some(trials.rates_at(0.0, draw)?.false_accepts)
            }),
        ]
    }

    pub fn det(&self, day: Day) -> Option<Vec<Rates>> {
        let (trials, probes) = self.on(day);
        trials.det(&Draw::everyone(self.people).balanced(&probes))
    }

    /// A day's trials, and how many probes each person has in them.
    fn on(&self, day: Day) -> (Trials, Vec<usize>) {
        let trials = self.trials.iter().filter(|(own, _)| *own == day);
        let trials = Trials::new(trials.map(|(_, trial)| *trial).collect());
        let genuine = || trials.all().iter().filter(|trial| trial.is_genuine());
        let probes = (0..self.people).map(|at| genuine().filter(|trial| trial.actor == at).count());
        let probes = probes.collect();
        (trials, probes)
    }
}

pub fn refusals(subjects: &[Subject]) -> Figure {
    let refused = subjects.iter().map(|subject| {
        let all = subject
            .probes
            .iter()
            .map(|(_, probe)| probe)
            .chain([&subject.enrolled]);
        all.map(|beats| f64::from(beats.is_none())).collect()
    });
    mean(
        "no_heartbeat",
        "Recordings with no heartbeat",
        Unit::FineShare,
        refused.collect(),
    )
}

/// The mean of everyone's values.
pub fn mean(key: &str, label: &str, unit: Unit, by_person: Vec<Vec<f64>>) -> Figure {
    let trials = by_person.iter().enumerate().flat_map(|(owner, values)| {
        values.iter().map(move |&value| Trial {
            owner,
            actor: owner,
            value,
        })
    });
    let trials = Trials::new(trials.collect());
    Figure {
        key: key.into(),
        label: label.into(),
        unit,
        estimate: metrics::estimate(by_person.len(), &|draw| trials.mean(draw)),
        counts: vec![("cases", trials.all().len() as f64)],
    }
}

/// The first date like 2024-01-31 in a file's name.
fn date(name: &str) -> Option<Date> {
    let mut parts = (0..name.len()).filter_map(|at| name.get(at..at + "2024-01-31".len()));
    parts.find_map(|part| Date::strptime("%Y-%m-%d", part).ok())
}
