//! The judge that runs live, on each person's runs played back to back.

use super::Run;
use crate::progress;
use crate::recordings::evaluate::report::{Figure, Unit};
use detectors::metrics::{Draw, Trial, Trials, estimate};
use signals::companion::Pair;
use signals::{MOTION_RATE_HZ, Reading, simulated};

pub const METHOD: &str = "For the live figures each person's runs are played back to back, with \
    the shipped weights, over a simulated link: bursts of 1 s, the companion's 0.2 to 1 s late and \
    its clock 2% fast. They part after 30 s, and the walker is on the first device.";

const CHALLENGE: f64 = 0.6;
const PARTING_S: f64 = 30.0;
const PROMPT_S: f64 = 15.0;
const FAST_CLOCK: f64 = 1.02;

pub fn figures(runs: &[Run], people: usize) -> Vec<Figure> {
    let days = Vec::from_iter(runs.chunk_by(|a, b| a.person == b.person).map(joined));
    let together = progress::map("Playing", &days, |[a, b]| play(a, b));
    let minutes = together.iter().map(Vec::len).sum::<usize>() as f64 / 60.0;
    let peaks = together
        .iter()
        .map(|doubts| doubts.iter().copied().fold(0.0, f64::max));
    let peaks = Trials::by_person(peaks);
    let highest = peaks.all().last().map_or(0.0, |peak| peak.value);
    let challenged = |draw: &Draw| Some(1.0 - peaks.share_within(CHALLENGE, draw)?);
    let mut figures = vec![Figure {
        key: "challenged_together".into(),
        label: "People challenged while together".into(),
        unit: Unit::Share,
        estimate: estimate(people, &challenged),
        counts: vec![("minutes", minutes), ("highest doubt", highest)],
    }];

    let numbered = Vec::from_iter(days.iter().enumerate());
    let long = Vec::from_iter(numbered.iter().filter(|(_, [a, _])| lasts(a)));
    let still = progress::map("Parting", &long, |&&(owner, day)| Trial {
        owner,
        actor: owner,
        value: delay_s(day, simulated::rest(1)),
    });
    let walking = progress::map("Parting", &long, |&&(owner, day)| {
        let others = numbered.iter().filter(|(actor, _)| *actor != owner);
        Vec::from_iter(others.map(|&(actor, [_, theirs])| Trial {
            owner,
            actor,
            value: delay_s(day, theirs.iter().copied().cycle()),
        }))
    });
    figures.extend(delays("still", "left lying still", still, people));
    figures.extend(delays(
        "walking",
        "on another person",
        walking.concat(),
        people,
    ));
    figures
}

fn lasts(day: &[Reading]) -> bool {
    day.last().is_some_and(|r| r.t_s >= PARTING_S + PROMPT_S)
}

fn delays(key: &str, companion: &str, trials: Vec<Trial>, people: usize) -> [Figure; 2] {
    let (counts, trials) = (vec![("partings", trials.len() as f64)], Trials::new(trials));
    let delay = Figure {
        key: format!("delay_{key}"),
        label: format!("Median delay, companion {companion}"),
        unit: Unit::Seconds,
        estimate: estimate(people, &|draw| trials.median(draw)),
        counts: counts.clone(),
    };
    let caught = Figure {
        key: format!("caught_{key}"),
        label: format!("Challenged in {PROMPT_S} s, companion {companion}"),
        unit: Unit::Share,
        estimate: estimate(people, &|draw| trials.share_within(PROMPT_S, draw)),
        counts,
    };
    [delay, caught]
}

/// Both devices' runs, end to end on one clock.
fn joined(runs: &[Run]) -> [Vec<Reading>; 2] {
    let (mut days, mut start_s) = ([Vec::new(), Vec::new()], 0.0);
    for run in runs {
        let ends = run.devices.iter().filter_map(|readings| readings.last());
        let end_s = ends.map(|last| last.t_s).fold(f64::INFINITY, f64::min);
        for (day, readings) in days.iter_mut().zip(&run.devices) {
            let shared = readings.iter().filter(|reading| reading.t_s <= end_s);
            day.extend(shared.map(|reading| at(start_s + reading.t_s, reading)));
        }
        start_s += end_s + 1.0 / MOTION_RATE_HZ;
    }
    days
}

/// The time from parting to a challenge, if the companion goes on with these readings at 50 Hz.
fn delay_s([own, other]: &[Vec<Reading>; 2], after: impl Iterator<Item = Reading>) -> f64 {
    let before = other.iter().copied().filter(|r| r.t_s < PARTING_S);
    let after = (0..).zip(after).take(own.len());
    let after = after.map(|(row, r)| at(PARTING_S + f64::from(row) / MOTION_RATE_HZ, &r));
    let doubts = play(own, &Vec::from_iter(before.chain(after)));
    let mut since = doubts.into_iter().skip(PARTING_S as usize + 1);
    let waited = since.position(|doubt| doubt >= CHALLENGE);
    waited.map_or(f64::INFINITY, |seconds| seconds as f64 + 1.0)
}

/// The doubt at each whole second.
fn play(own: &[Reading], other: &[Reading]) -> Vec<f64> {
    let (mut pair, mut link) = (Pair::default(), fastrand::Rng::with_seed(1));
    let (mut own, mut other) = (own.iter().peekable(), other.iter().peekable());
    let mut doubts = Vec::new();
    while own.peek().is_some() {
        let now_s = doubts.len() as f64;
        let sent_s = now_s - 0.2 - 0.8 * link.f64();
        while let Some(reading) = own.next_if(|reading| reading.t_s <= now_s) {
            pair.own(reading, now_s);
        }
        while let Some(reading) = other.next_if(|reading| reading.t_s <= sent_s) {
            pair.other(&at(FAST_CLOCK * reading.t_s, reading), now_s);
        }
        doubts.push(pair.doubt());
    }
    doubts
}

fn at(t_s: f64, reading: &Reading) -> Reading {
    Reading { t_s, ..*reading }
}
