//! One person's windows of one kind, moving or still, and how well another fits among them.

use super::population::{Embedding, Model};
use super::template::{Entry, Tier};
use super::window::{WIDTH, Window};
use detectors::neighbours::Nearest;
use ndarray::{Array2, ArrayView2, Axis, aview1, aview2};
use std::sync::OnceLock;

/// The distances in vigour at which evidence against the owner is halved.
const UNFAMILIAR_MOVING: f32 = 0.7;
const UNFAMILIAR_STILL: f32 = 1.5;
const VIGOUR_NEIGHBOURS: usize = 10;
/// The cosine of 26 degrees.
const KNOWN_TILT: f32 = 0.9;

/// A device that is carried quite unlike the population's makes everyone look alike to their
/// calibration. Between these strangenesses the owner's own windows take over as the measure.
const FOREIGN: (f32, f32) = (1.4, 1.65);
/// The share of the owner's own fit that is as likely from anyone else.
const EVEN_SHARE: f32 = 0.6;
const EVIDENCE_PER_FIT: f32 = 8.0;
/// A worse fit comes from stretches of different activities, and a better one from a single walk.
const OWN_FIT: (f32, f32) = (0.3, 1.0);
/// What the body's frame gives up where the device's can judge too, since it errs more.
const BODY_HANDICAP: f32 = 0.15;
const OWN_SAMPLES: usize = 32;

const CANDIDATES: usize = 8;

#[derive(Clone, Debug, Default)]
pub struct Shelf {
    pub entries: Vec<Entry>,
    directions: [Vec<[f32; WIDTH]>; 2],
    strangeness: Vec<f32>,
    own_fits: OnceLock<[f32; 2]>,
    /// Where the search for a window to drop goes on.
    cursor: usize,
}

/// How like the owner's a window is in how hard the device moves, from 0 to 1.
///
/// An owner who jogs for the first time looks nearly as strange as a stranger, so evidence
/// against them counts only this much.
pub fn familiarity<'a>(window: &Window, known: impl Iterator<Item = &'a Window>) -> f32 {
    let mut distances: Vec<_> = known.map(|known| window.vigour_distance(known)).collect();
    if distances.len() > VIGOUR_NEIGHBOURS {
        distances.select_nth_unstable_by(VIGOUR_NEIGHBOURS, f32::total_cmp);
        distances.truncate(VIGOUR_NEIGHBOURS);
    }
    let halving = if window.is_moving() {
        UNFAMILIAR_MOVING
    } else {
        UNFAMILIAR_STILL
    };
    aview1(&distances)
        .mean()
        .map_or(0.0, |distance| 1.0 / (1.0 + (distance / halving).powi(4)))
}

impl Shelf {
    pub fn push(&mut self, entry: Entry, embedding: Embedding) {
        for (rows, direction) in self.directions.iter_mut().zip(embedding.directions) {
            rows.push(std::array::from_fn(|at| {
                direction.get(at).copied().unwrap_or_default()
            }));
        }
        self.entries.push(entry);
        self.strangeness.push(embedding.strangeness);
        self.own_fits.take();
    }

    /// The log-likelihood ratio that a window belongs here, and the places of its neighbours.
    pub fn assess(&self, window: &Window, model: &Model) -> (f32, Vec<usize>) {
        let windows = || self.entries.iter().map(|entry| &entry.window);
        let scores = model.scores(model.embed(window).views(), self.views());
        let is_tilt_known = windows().any(|known| window.tilt_likeness(known) > KNOWN_TILT);
        let mut evidence = model.evidence(&scores, is_tilt_known);

        let (near, far) = FOREIGN;
        let foreign = (aview1(&self.strangeness).mean().unwrap_or(0.0) - near) / (far - near);
        if foreign > 0.0 {
            let &[own_body, own_device] = self.own_fits.get_or_init(|| self.own_fits(model));
            let by_body = scores.body.particular_fit() - EVEN_SHARE * own_body;
            let by_device = scores.device.particular_fit() - EVEN_SHARE * own_device;
            let by_own_measure = if is_tilt_known {
                by_device.max(by_body - BODY_HANDICAP * own_body)
            } else {
                by_body
            };
            // The calibration errs only towards the owner, so its doubts stand.
            evidence += foreign.min(1.0) * (EVIDENCE_PER_FIT * by_own_measure - evidence).min(0.0);
        }
        (
            evidence.max(evidence * familiarity(window, windows())),
            scores.body.nearest.rows,
        )
    }

    /// The windows of other stretches or, while there are too few, those that share no readings with this one.
    fn others(&self, at: usize) -> Vec<usize> {
        let stretch = self.entries.get(at).map(|entry| entry.stretch);
        let places = || self.entries.iter().enumerate();
        let apart: Vec<_> = places()
            .filter(|(_, entry)| Some(entry.stretch) != stretch)
            .map(|(other, _)| other)
            .collect();
        match apart.len() >= VIGOUR_NEIGHBOURS {
            true => apart,
            false => (0..self.entries.len())
                .filter(|other| other.abs_diff(at) > 3)
                .collect(),
        }
    }

    /// How well the owner's windows typically fit the rest of theirs, in each frame.
    fn own_fits(&self, model: &Model) -> [f32; 2] {
        let count = self.entries.len();
        let fits = (0..count)
            .step_by(count.div_ceil(OWN_SAMPLES).max(1))
            .map(|at| {
                let others = self.others(at);
                let others = self.views().map(|rows| rows.select(Axis(0), &others));
                let scores = model.scores(
                    self.views().map(|rows| rows.index_axis_move(Axis(0), at)),
                    others.each_ref().map(Array2::view),
                );
                (scores.body.particular_fit(), scores.device.particular_fit())
            });
        let fits: (Vec<_>, Vec<_>) = fits.unzip();
        <[_; 2]>::from(fits).map(|mut fits| {
            fits.sort_by(f32::total_cmp);
            fits.get(fits.len() / 2)
                .map_or(0.0, |median| median.clamp(OWN_FIT.0, OWN_FIT.1))
        })
    }

    fn views(&self) -> [ArrayView2<'_, f32>; 2] {
        self.directions.each_ref().map(|rows| aview2(rows))
    }

    fn places(
        &self,
        is_counted: impl Fn(Tier) -> bool + Clone,
    ) -> impl Iterator<Item = (usize, &Entry)> + Clone {
        self.entries
            .iter()
            .enumerate()
            .filter(move |(_, entry)| is_counted(entry.tier))
    }

    pub fn count(&self, is_counted: impl Fn(Tier) -> bool + Clone) -> usize {
        self.places(is_counted).count()
    }

    pub fn oldest(&self, is_counted: impl Fn(Tier) -> bool + Clone) -> Option<usize> {
        self.places(is_counted)
            .min_by_key(|(_, entry)| entry.day)
            .map(|(at, _)| at)
    }

    /// The one most like its neighbours, among a few. So a common activity never crowds out a rare one.
    pub fn most_redundant(&mut self) -> Option<usize> {
        let lasting = self.count(|tier| tier == Tier::Lasting);
        self.cursor = (self.cursor + 1) % (lasting / CANDIDATES).max(1);
        let candidates = self
            .places(|tier| tier == Tier::Lasting)
            .skip(self.cursor)
            .step_by((lasting / CANDIDATES).max(1));
        let [body, _] = self.views();
        let crowding = candidates.map(|(at, _)| {
            (
                at,
                Nearest::find(body, body.row(at), VIGOUR_NEIGHBOURS).likeness(),
            )
        });
        crowding
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(at, _)| at)
    }

    pub fn remove(&mut self, at: Option<usize>) {
        if let Some(at) = at {
            self.entries.remove(at);
            self.strangeness.remove(at);
            self.own_fits.take();
            self.directions
                .iter_mut()
                .for_each(|rows| _ = rows.remove(at));
        }
    }
}
