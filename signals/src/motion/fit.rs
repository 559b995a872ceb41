//! Fitting a [`Population`] from people's recordings. It needs no labels but who is who.

use super::population::{BODY_SCORES, Model, Population, SCORES, View};
use super::shelf::familiarity;
use super::window::{Frame, WIDTH, Window};
use detectors::logistic;
use detectors::neighbours::centres;
use detectors::whitening::Whitening;
use fastrand::Rng;
use ndarray::{Array1, Array2, aview2, s};

const MIN_PEOPLE: usize = 6;
const MIN_WINDOWS: usize = 20;
const FOLDS: usize = 3;
const SHRINKAGE: f32 = 0.3;
const CENTRES: usize = 64;
/// Each centre is the mean of about this many windows at least, so that none is somebody's own.
const WINDOWS_PER_CENTRE: usize = 20;
/// The shares of a person's recordings that trial profiles are made of.
const ENROLMENTS: [f32; 4] = [0.25, 0.5, 0.6, 0.7];
const PROBES_PER_PERSON: usize = 100;

/// One person's recordings.
type Person<'a> = Vec<Vec<&'a Window>>;

/// There is too little to fit.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "fitting needs {MIN_PEOPLE} people who each have two recordings and {MIN_WINDOWS} seconds of movement"
)]
pub struct FitError;

/// Scored windows, each of the profile's owner or not, and how much each counts.
#[derive(Default)]
struct Trials {
    scores: Vec<[f32; SCORES]>,
    is_owner: Vec<bool>,
    weights: Vec<f32>,
}

impl Population {
    /// Fits one on people, each with the windows of each of their recordings.
    pub fn fit(people: &[Vec<Vec<Window>>]) -> Result<Self, FitError> {
        Ok(Self {
            moving: Some(fit(people, true).ok_or(FitError)?),
            still: fit(people, false),
        })
    }
}

fn fit(people: &[Vec<Vec<Window>>], moving: bool) -> Option<Model> {
    let people = people.iter().map(|recordings| {
        let windows = recordings.iter().map(|windows| {
            Vec::from_iter(windows.iter().filter(|window| window.is_moving() == moving))
        });
        windows
            .filter(|windows| !windows.is_empty())
            .collect::<Person>()
    });
    let people: Vec<_> = people
        .filter(|person| person.len() >= 2 && person.concat().len() >= MIN_WINDOWS)
        .collect();
    if people.len() < MIN_PEOPLE {
        return None;
    }
    // Scores are better on the people whom the views were fitted to, so others calibrate them.
    let (mut trials, mut rng) = (Trials::default(), Rng::with_seed(0));
    for fold in 0..FOLDS {
        let part = |tested| {
            Vec::from_iter(
                people
                    .iter()
                    .enumerate()
                    .filter(|(at, _)| (at % FOLDS == fold) == tested)
                    .map(|(_, person)| person),
            )
        };
        trials.run(&uncalibrated(&part(false))?, &part(true), &mut rng);
    }
    let weights = |count| {
        logistic::fit(
            aview2(&trials.scores).slice(s![.., ..count]),
            &trials.is_owner,
            &trials.weights,
        )
    };
    Some(Model {
        as_usual: weights(SCORES)?,
        any_way: weights(BODY_SCORES)?,
        ..uncalibrated(&Vec::from_iter(&people))?
    })
}

/// A person is one class, whatever they do, so that the whitening plays down activities too.
fn uncalibrated(people: &[&Person]) -> Option<Model> {
    let [body, device] = Frame::BOTH.map(|frame| {
        let features =
            |person: &&Person| rows(person.iter().flatten().map(|window| window.features(frame)));
        let classes: Vec<_> = people.iter().map(features).collect();
        let whitening = Whitening::fit(&classes, SHRINKAGE)?;
        let (directions, distances): (Vec<_>, Vec<_>) = classes
            .iter()
            .flat_map(Array2::outer_iter)
            .map(|row| whitening.polar(row))
            .unzip();
        let directions = rows(directions.into_iter());
        let centres = centres(
            directions.view(),
            CENTRES.min(directions.nrows() / WINDOWS_PER_CENTRE),
        );
        Some(View {
            whitening,
            centres,
            usual_distance: Array1::from(distances).mean()?,
        })
    });
    Some(Model {
        views: [body?, device?],
        as_usual: Array1::default(0),
        any_way: Array1::default(0),
    })
}

fn rows(rows: impl Iterator<Item = Array1<f32>>) -> Array2<f32> {
    let values: Vec<f32> = rows.flatten().collect();
    Array2::from_shape_vec((values.len() / WIDTH, WIDTH), values).unwrap_or_default()
}

impl Trials {
    fn run<'a>(&mut self, model: &Model, people: &[&Person<'a>], rng: &mut Rng) {
        let embed = |windows: &Vec<&'a Window>| {
            Vec::from_iter(
                windows
                    .iter()
                    .map(|&window| (window, model.embed(window).directions)),
            )
        };
        let people = Vec::from_iter(
            people
                .iter()
                .map(|person| Vec::from_iter(person.iter().map(embed))),
        );
        for (owner, share) in people
            .iter()
            .flat_map(|owner| ENROLMENTS.map(|share| (owner, share)))
        {
            let mut recordings = Vec::from_iter(owner);
            rng.shuffle(&mut recordings);
            let count =
                ((recordings.len() as f32 * share).round() as usize).clamp(1, recordings.len() - 1);
            let (enrolled, tested) = recordings.split_at(count);
            let enrolled = || enrolled.iter().copied().flatten();
            let body = rows(enrolled().map(|(_, [body, _])| body.clone()));
            let device = rows(enrolled().map(|(_, [_, device])| device.clone()));
            for person in &people {
                let is_owner = std::ptr::eq(person, owner);
                let recordings = if is_owner {
                    tested.to_vec()
                } else {
                    Vec::from_iter(person)
                };
                for (window, directions) in
                    rng.choose_multiple(recordings.into_iter().flatten(), PROBES_PER_PERSON)
                {
                    self.scores.push(
                        model
                            .scores(
                                directions.each_ref().map(Array1::view),
                                [body.view(), device.view()],
                            )
                            .row(),
                    );
                    self.is_owner.push(is_owner);
                    self.weights
                        .push(familiarity(window, enrolled().map(|(window, _)| *window)));
                }
            }
        }
    }
}
