//! The owners' outcomes, summed up.

use super::Setting;
use super::trials::{Outcome, Probe, SNATCH_WITHIN_S};
use crate::recordings::evaluate::report::{Figure, Unit};
use crate::recordings::playback::Alarm;
use detectors::metrics::{self, Draw, Rates, Trial, Trials};
use protocol::{Level, Reason};
use rayon::prelude::*;

const CAUGHT_WITHIN_S: f64 = 60.0;
/// Each name, and whether its actors move.
const CONTEXTS: [(&str, Option<bool>); 3] = [
    ("overall", None),
    ("moving", Some(true)),
    ("still", Some(false)),
];

/// `outcomes` has one for each person, in order.
pub(super) fn all(outcomes: &[Outcome], settings: &[Setting]) -> Vec<Figure> {
    let results = Results(outcomes);
    let eers = CONTEXTS.par_iter().map(|context| results.eer(*context));
    let mut figures: Vec<_> = eers.collect();
    figures.extend(results.errors_at_zero());
    figures.extend([
        results.hourly("false_challenges", "False challenges", |_| true),
        results.hourly("holds", "Holds on owners", |a| a.level == Level::High),
        results.hourly("snatch_alarms", "Snatch alarms on owners", |alarm| {
            alarm.reason == Reason::Snatch
        }),
    ]);
    figures.extend(
        CONTEXTS
            .into_iter()
            .flat_map(|each| results.takeovers(each)),
    );
    figures.push(results.snatches());
    let settings = settings.iter().enumerate();
    figures.extend(settings.map(|(index, setting)| results.disturbed(index, *setting)));
    figures
}

pub fn curves(outcomes: &[Outcome]) -> Vec<(&'static str, Vec<Rates>)> {
    let everyone = Draw::everyone(outcomes.len());
    let curve = |(name, moving)| Some((name, Results(outcomes).evidence(moving).det(&everyone)?));
    CONTEXTS.into_iter().filter_map(curve).collect()
}

struct Results<'a>(&'a [Outcome]);

impl Results<'_> {
    fn eer(&self, (context, moving): (&str, Option<bool>)) -> Figure {
        let trials = self.evidence(moving);
        let names = (format!("eer_{context}"), format!("EER at 3 s, {context}"));
        self.figure(names, Unit::Share, &windows(&trials), &|draw| {
            trials.eer(draw)
        })
    }

    fn errors_at_zero(&self) -> [Figure; 2] {
        let trials = self.evidence(None);
        let [owners, impostors] = windows(&trials);
        let figure = |key: &str, count, pick: fn(Rates) -> f64| {
            let names = (key.into(), format!("{} at evidence 0", key.to_uppercase()));
            self.figure(names, Unit::Share, &[count], &|draw| {
                trials.rates_at(0.0, draw).map(pick)
            })
        };
        let (far, frr) = rayon::join(
            || figure("far", impostors, |rates| rates.false_accepts),
            || figure("frr", owners, |rates| rates.false_rejects),
        );
        [far, frr]
    }

    fn hourly(&self, key: &str, label: &str, counts: fn(&&Alarm) -> bool) -> Figure {
        let alarms = self.by_owner(|each| vec![each.alarms.iter().filter(counts).count() as f64]);
        let hours = self.by_owner(|each| vec![each.hours]);
        let names = (format!("{key}_per_hour"), format!("{label} an hour"));
        let counts = [("alarms", sum(&alarms)), ("hours", sum(&hours))];
        self.figure(names, Unit::Number, &counts, &|draw| {
            Some(alarms.mean(draw)? / hours.mean(draw).filter(|hours| *hours > 0.0)?)
        })
    }

    fn takeovers(&self, (context, moving): (&str, Option<bool>)) -> [Figure; 2] {
        let delays = self.select(|outcome| &outcome.takeover_delays, moving);
        let all = ("takeovers", count(&delays, |_| true));
        let never = ("never caught", count(&delays, |t| t.value.is_infinite()));
        let caught = ("caught", count(&delays, |t| t.value <= CAUGHT_WITHIN_S));
        let median = (
            format!("median_delay_s_{context}"),
            format!("Median delay, {context}"),
        );
        let share = (
            format!("caught_in_60_s_{context}"),
            format!("Caught in 60 s, {context}"),
        );
        [
            self.figure(median, Unit::Seconds, &[all, never], &|draw| {
                delays.median(draw)
            }),
            self.figure(share, Unit::Share, &[all, caught], &|draw| {
                delays.share_within(CAUGHT_WITHIN_S, draw)
            }),
        ]
    }

    fn snatches(&self) -> Figure {
        let delays = self.by_owner(|outcome| outcome.snatch_delays.clone());
        let names = (
            "simulated_snatches_caught_in_2_s".into(),
            "Simulated snatches caught in 2 s".into(),
        );
        let counts = [("snatches", count(&delays, |_| true))];
        self.figure(names, Unit::Share, &counts, &|draw| {
            delays.share_within(SNATCH_WITHIN_S, draw)
        })
    }

    fn disturbed(&self, index: usize, setting: Setting) -> Figure {
        let (name, _) = setting.simulated();
        let alarms = self.by_owner(|outcome| {
            Vec::from_iter(outcome.disturbed.get(index).map(|alarms| *alarms as f64))
        });
        let names = (
            format!("challenges_per_simulated_{name}"),
            format!("Challenges per change to simulated {name}"),
        );
        let worst = alarms.all().last().map_or(0.0, |trial| trial.value);
        let counts = [("changes", count(&alarms, |_| true)), ("at worst", worst)];
        self.figure(names, Unit::Number, &counts, &|draw| alarms.mean(draw))
    }

    fn figure(
        &self,
        (key, label): (String, String),
        unit: Unit,
        counts: &[(&'static str, f64)],
        statistic: &dyn Fn(&Draw) -> Option<f64>,
    ) -> Figure {
        Figure {
            key,
            label,
            unit,
            estimate: metrics::estimate(self.0.len(), statistic),
            counts: counts.into(),
        }
    }

    fn evidence(&self, moving: Option<bool>) -> Trials {
        self.select(|outcome| &outcome.evidence, moving)
    }

    fn select(&self, probes: fn(&Outcome) -> &Vec<Probe>, moving: Option<bool>) -> Trials {
        let probes = self.0.iter().flat_map(probes);
        let chosen = probes.filter(|(_, moves)| moving.is_none_or(|moving| moving == *moves));
        Trials::new(chosen.map(|(trial, _)| *trial).collect())
    }

    /// Trials that involve the owner alone.
    fn by_owner(&self, values: impl Fn(&Outcome) -> Vec<f64>) -> Trials {
        let trials = self.0.iter().enumerate().flat_map(|(owner, outcome)| {
            values(outcome).into_iter().map(move |value| Trial {
                owner,
                actor: owner,
                value,
            })
        });
        Trials::new(trials.collect())
    }
}

fn windows(trials: &Trials) -> [(&'static str, f64); 2] {
    [
        ("owner windows", count(trials, |t| t.is_genuine())),
        ("impostor windows", count(trials, |t| !t.is_genuine())),
    ]
}

fn count(trials: &Trials, counts: fn(&&Trial) -> bool) -> f64 {
    trials.all().iter().filter(counts).count() as f64
}

fn sum(trials: &Trials) -> f64 {
    trials.all().iter().map(|trial| trial.value).sum()
}
