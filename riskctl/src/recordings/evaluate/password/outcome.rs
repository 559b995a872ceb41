//! One protocol, played and summed up.

use super::baseline::Manhattan;
use super::protocols::{Part, Protocol, Subject};
use crate::progress;
use crate::recordings::evaluate::report::{Figure, Grid, Line, Unit};
use detectors::metrics::{self, Draw, Rates, Trial, Trials};
use signals::password::Rhythm;

pub struct Outcome {
    pub protocol: Protocol,
    pub ours: Scores,
    pub baseline: Scores,
}

/// One method's trials, and each owner's equal error rate.
pub struct Scores {
    people: usize,
    trials: Trials,
    eers: Trials,
}

impl Outcome {
    /// `None` unless most people have the entries that the protocol takes.
    pub fn of(protocol: Protocol, subjects: &[Subject]) -> Option<Self> {
        let cast: Vec<_> = subjects.iter().map(protocol.rounds).collect();
        let owners: Vec<_> = cast.iter().enumerate().collect();
        let play = |&(owner, own): &(usize, &Vec<Part>)| play(owner, own, &cast);
        let (ours, baseline) = progress::map(protocol.name, &owners, play)
            .into_iter()
            .unzip();
        let (ours, baseline) = (Scores::new(ours), Scores::new(baseline));
        (2 * ours.eers.all().len() > subjects.len()).then_some(Self {
            protocol,
            ours,
            baseline,
        })
    }

    pub fn grid(&self) -> Grid {
        Grid {
            key: self.protocol.key,
            title: self.protocol.name.into(),
            lines: vec![
                self.ours.line("riskauth", true),
                self.baseline.line("scaled Manhattan", false),
            ],
        }
    }
}

/// One owner's trials under our model, and under the baseline.
fn play(owner: usize, own: &[Part], cast: &[Vec<Part>]) -> (Vec<Trial>, Vec<Trial>) {
    let mut trials = (Vec::new(), Vec::new());
    for (round, part) in own.iter().enumerate() {
        if part.enrolment.is_empty() || part.as_owner.is_empty() {
            continue;
        }
        let (mut rhythm, baseline) = (Rhythm::default(), Manhattan::fit(&part.enrolment));
        part.enrolment.iter().for_each(|entry| rhythm.learn(entry));
        for (actor, parts) in cast.iter().enumerate() {
            let entries = parts.get(round).map(|part| match actor == owner {
                true => &part.as_owner,
                false => &part.as_impostor,
            });
            let trial = |value| Trial {
                owner,
                actor,
                value,
            };
            for entry in entries.into_iter().flatten() {
                trials.0.push(trial(rhythm.evidence(entry)));
                trials.1.push(trial(baseline.score(entry)));
            }
        }
    }
    trials
}

impl Scores {
    fn new(by_owner: Vec<Vec<Trial>>) -> Self {
        let people = by_owner.len();
        let eer = |(owner, trials): (usize, &Vec<Trial>)| {
            Some(Trial {
                owner,
                actor: owner,
                value: Trials::new(trials.clone()).eer(&Draw::everyone(people))?,
            })
        };
        Self {
            people,
            eers: Trials::new(by_owner.iter().enumerate().filter_map(eer).collect()),
            trials: Trials::new(by_owner.concat()),
        }
    }

    /// With one threshold for everybody.
    pub fn det(&self) -> Vec<Rates> {
        let curve = self.trials.det(&Draw::everyone(self.people));
        curve.unwrap_or_default()
    }

    /// Only evidence has a threshold of its own.
    fn line(&self, name: &str, is_evidence: bool) -> Line {
        let all = self.trials.all();
        let genuine = all.iter().filter(|trial| trial.is_genuine()).count();
        let counts = [
            ("owners", self.eers.all().len()),
            ("owner entries", genuine),
            ("impostor entries", all.len() - genuine),
        ];
        let figure = |key: &str, label: &str, statistic: &dyn Fn(&Draw) -> Option<f64>| Figure {
            key: key.into(),
            label: label.into(),
            unit: Unit::Share,
            estimate: metrics::estimate(self.people, statistic),
            counts: counts.map(|(what, count)| (what, count as f64)).into(),
        };
        let mut figures = vec![
            figure("eer", "EER", &|draw| self.eers.mean(draw)),
            figure("pooled_eer", "Pooled EER", &|draw| self.trials.eer(draw)),
        ];
        let mut note = String::new();
        if is_evidence {
            let at_zero = |draw: &Draw| self.trials.rates_at(0.0, draw);
            figures.extend([
                figure("far", "FAR", &|draw| Some(at_zero(draw)?.false_accepts)),
                figure("frr", "FRR", &|draw| Some(at_zero(draw)?.false_rejects)),
            ]);
            note = counts
                .map(|(what, count)| format!("{count} {what}"))
                .join(", ");
        }
        Line {
            name: name.into(),
            figures,
            note,
        }
    }
}
