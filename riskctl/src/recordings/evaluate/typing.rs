//! The `typing` signal: error rates by window, and challenges under the shipped policy.

use super::report::{Figure, Report, Unit};
use crate::progress;
use crate::recordings::keys;
use detectors::metrics::{self, Draw, Trial, Trials};
use policy::{Config, Replay};
use signals::Profile;
use signals::keys::Keystroke;
use signals::typing::{Judge, Sums};

const WINDOWS: [(usize, &str); 3] = [(50, "50 keys"), (100, "100 keys"), (200, "200 keys")];
const CAUGHT_WITHIN_KEYS: f64 = 300.0;

struct Subject {
    profile: Profile,
    tests: Vec<Vec<Keystroke>>,
}

/// What the policy did on one owner's device.
struct Outcome {
    false_challenges: usize,
    /// The keys that each other person typed before a challenge.
    takeovers: Vec<Trial>,
}

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let mut subjects = Vec::new();
    for person in options.people(keys::typed)? {
        let (enrolled, tests) = person.split(&options.enroll)?;
        let enrolled: Vec<_> = enrolled.iter().map(|keys| Sums::of(keys)).collect();
        let mut profile = Profile::default();
        profile.typing.learn(&enrolled.iter().sum());
        let tests = tests.into_iter().map(|(_, keys)| keys).collect();
        subjects.push(Subject { profile, tests });
    }
    let mut report = Report {
        title: format!("Typing: {}", options.folder.display()),
        method: vec![
            format!(
                "{} people each enrol on {}, and are tested on the rest against everyone else, \
                 with the population model that ships.",
                subjects.len(),
                options.enrolment()
            ),
            "EER is the mean of each person's, on windows that do not overlap.".into(),
            "The shipped policy sees each owner's tests, with each challenge passed at once, and \
             from there each other person's."
                .into(),
        ],
        ..Report::default()
    };
    for window in WINDOWS {
        add_error_rates(&mut report, window, &subjects);
    }
    report.figures.extend(challenges(&subjects));
    Ok(report)
}

fn add_error_rates(report: &mut Report, (keys, name): (usize, &'static str), subjects: &[Subject]) {
    let mut windows = Vec::new();
    for (actor, subject) in subjects.iter().enumerate() {
        let own = subject
            .tests
            .iter()
            .flat_map(|test| test.chunks_exact(keys));
        windows.extend(own.map(|window| (actor, Sums::of(window))));
    }
    let owners: Vec<_> = subjects.iter().enumerate().collect();
    let by_owner = progress::map(name, &owners, |&(owner, subject)| {
        let judge = Judge::new(&subject.profile.typing);
        let trial = |&(actor, ref sums): &(_, Sums)| Trial {
            owner,
            actor,
            value: judge.evidence(sums),
        };
        Trials::new(windows.iter().map(trial).collect())
    });
    let everyone = Draw::everyone(subjects.len());
    let eers: Vec<_> = by_owner
        .iter()
        .filter_map(|trials| trials.eer(&everyone))
        .collect();
    let (people, eers) = (eers.len(), Trials::by_person(eers));
    let pooled = Trials::new(by_owner.iter().flat_map(Trials::all).copied().collect());
    let counts = vec![
        ("owner windows", windows.len() as f64),
        (
            "impostor windows",
            (pooled.all().len() - windows.len()) as f64,
        ),
    ];
    report.figures.extend([
        Figure {
            key: format!("eer_{keys}_keys"),
            label: format!("EER at {name}"),
            unit: Unit::Share,
            estimate: metrics::estimate(people, &|draw| eers.mean(draw)),
            counts: counts.clone(),
        },
        Figure {
            key: format!("pooled_eer_{keys}_keys"),
            label: format!("EER at {name}, one threshold"),
            unit: Unit::Share,
            estimate: metrics::estimate(subjects.len(), &|draw| pooled.eer(draw)),
            counts,
        },
    ]);
    report
        .curves
        .extend(pooled.det(&everyone).map(|curve| (name, curve)));
}

fn challenges(subjects: &[Subject]) -> [Figure; 3] {
    let (config, owners) = (
        Config::default(),
        Vec::from_iter(subjects.iter().enumerate()),
    );
    let outcomes = progress::map("Replaying", &owners, |&(owner, subject)| {
        play(owner, subject, subjects, &config)
    });
    let alarms = Trials::by_person(outcomes.iter().map(|each| each.false_challenges as f64));
    let keys = Trials::by_person(subjects.iter().map(|each| each.keys().count() as f64));
    let delays = Trials::new(
        outcomes
            .into_iter()
            .flat_map(|each| each.takeovers)
            .collect(),
    );

    let sum = |trials: &Trials| trials.all().iter().map(|trial| trial.value).sum();
    let beyond = |limit| {
        delays
            .all()
            .iter()
            .filter(|trial| trial.value > limit)
            .count() as f64
    };
    let takeovers = ("takeovers", delays.all().len() as f64);
    let figure =
        |key: &str, label: &str, unit, counts: [_; 2], statistic: &dyn Fn(&Draw) -> _| Figure {
            key: key.into(),
            label: label.into(),
            unit,
            estimate: metrics::estimate(subjects.len(), statistic),
            counts: counts.into(),
        };
    [
        figure(
            "false_challenges_per_10000_keys",
            "False challenges per 10,000 keys",
            Unit::Number,
            [("challenges", sum(&alarms)), ("keys", sum(&keys))],
            &|draw| Some(1e4 * alarms.mean(draw)? / keys.mean(draw).filter(|keys| *keys > 0.0)?),
        ),
        figure(
            "median_keys_to_challenge",
            "Median keys to a new typist's challenge",
            Unit::Number,
            [takeovers, ("never caught", beyond(f64::MAX))],
            &|draw| delays.median(draw),
        ),
        figure(
            "caught_in_300_keys",
            "Caught in 300 keys",
            Unit::Share,
            [takeovers, ("later or never", beyond(CAUGHT_WITHIN_KEYS))],
            &|draw| delays.share_within(CAUGHT_WITHIN_KEYS, draw),
        ),
    ]
}

fn play(owner: usize, subject: &Subject, subjects: &[Subject], config: &Config) -> Outcome {
    let mut replay = Replay::new(subject.profile.clone(), Default::default(), config);
    let false_challenges = subject.keys().filter_map(|key| replay.key(key)).count();
    let takeover = |(actor, impostor): (_, &Subject)| {
        let mut replay = replay.clone();
        let caught = impostor.keys().position(|key| replay.key(key).is_some());
        let value = caught.map_or(f64::INFINITY, |at| at as f64 + 1.0);
        Trial {
            owner,
            actor,
            value,
        }
    };
    let others = subjects
        .iter()
        .enumerate()
        .filter(|(actor, _)| *actor != owner);
    Outcome {
        false_challenges,
        takeovers: others.map(takeover).collect(),
    }
}

impl Subject {
    fn keys(&self) -> impl Iterator<Item = Keystroke> {
        self.tests.iter().flatten().copied()
    }
}
