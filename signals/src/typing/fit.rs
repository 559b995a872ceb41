//! Fits the population model to timings that need have no order.

use super::population::{Cell, Explanation, Matrix, Population, Vector, invert};
use super::sums::{BLOCK_KEYS, Sums, WINDOW_BLOCKS};
use super::timing::{CELLS, Timing};
use detectors::logistic;
use fastrand::Rng;
use ndarray::aview2;

const ROUNDS: usize = 40;
/// With fewer, the factors would describe individuals.
const FEWEST_PEOPLE: usize = 30;
/// What a cell is taken to be before its own data, and how many cases that counts for.
const USUAL_MEAN: (f64, f64) = (5.5, 5.0);
const USUAL_NOISE: (f64, f64) = (0.06, 20.0);
const USUAL_QUIRK: (f64, f64) = (0.005, 5.0);
const LOADING_VARIANCE: f64 = 0.01;
/// The calibration's simulated templates have this many keys, and so many trials of each kind.
const ENROLLED_KEYS: usize = 1500;
const TRIALS: usize = 40;

/// One person's timings on one occasion, in any order.
pub type Log = Vec<Timing>;

/// There is too little to fit a population to.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a population needs {FEWEST_PEOPLE} people with two or more logs each")]
pub struct FitError;

impl Population {
    /// Factor analysis of the logs by expectation-maximisation, and then the calibration.
    pub fn fit(people: &[Vec<Log>]) -> Result<Self, FitError> {
        if people.iter().filter(|logs| logs.len() > 1).count() < FEWEST_PEOPLE {
            return Err(FitError);
        }
        let mut rng = Rng::with_seed(1);
        let logs: Vec<_> = people.iter().flatten().collect();
        let sums: Vec<_> = logs.iter().map(|log| summed(log)).collect();
        let mut population = Self {
            cells: first_guess(&logs, &sums, &mut rng),
            ..Self::default()
        };
        for _ in 0..ROUNDS {
            population.improve(&sums);
        }
        population.daily = population.daily_covariance(people).into();
        population.calibration = population.calibrate(people, &mut rng).ok_or(FitError)?;
        Ok(population)
    }

    fn improve(&mut self, logs: &[Sums]) {
        let anyone = self.anyone();
        let explained: Vec<_> = logs.iter().map(|log| anyone.explain(log)).collect();
        let mut columns: Vec<_> = logs.iter().map(Sums::means).collect();
        for cell in &mut self.cells {
            let column = columns.iter_mut().filter_map(Iterator::next);
            *cell = improved(cell, &column.zip(&explained).collect::<Vec<_>>());
        }
    }

    fn daily_covariance(&self, people: &[Vec<Log>]) -> Matrix {
        let (anyone, mut scatter, mut freedom) = (self.anyone(), Matrix::zeros(), 0);
        for logs in people {
            let factors = logs.iter().map(|log| anyone.explain(&summed(log)).factors);
            let factors: Vec<_> = factors.collect();
            let centre = factors.iter().sum::<Vector>() / factors.len() as f64;
            for offset in factors.iter().map(|day| day - centre) {
                scatter += offset * offset.transpose();
            }
            freedom += logs.len().saturating_sub(1);
        }
        scatter / freedom as f64
    }

    /// Each log in turn is tested against a template of that person's other logs, as are other
    /// people's. Windows are drawn at random, because a log has no order.
    fn calibrate(&self, people: &[Vec<Log>], rng: &mut Rng) -> Option<[f64; 2]> {
        let (anyone, mut rows, mut labels) = (self.anyone(), Vec::new(), Vec::new());
        for (person, logs) in people.iter().enumerate().filter(|(_, logs)| logs.len() > 1) {
            let others: Vec<_> = all_but(people, person).flatten().collect();
            for (day, own) in logs.iter().enumerate() {
                let rest: Log = all_but(logs, day).flatten().copied().collect();
                let owner = self.typist_of(&drawn(&rest, ENROLLED_KEYS, rng));
                for is_owner in [true, false].repeat(TRIALS) {
                    let log = if is_owner { own } else { rng.choice(&others)? };
                    let window = drawn(log, BLOCK_KEYS * WINDOW_BLOCKS, rng);
                    let [owner, anyone] = [&owner, &anyone].map(|typist| typist.explain(&window));
                    rows.push([1.0, (owner.log_likelihood - anyone.log_likelihood) as f32]);
                    labels.push(is_owner);
                }
            }
        }
        let weights = logistic::fit(aview2(&rows), &labels, &vec![1.0; labels.len()])?;
        Some([*weights.get(0)?, *weights.get(1)?].map(f64::from))
    }
}

/// The means and the noise, which are final, with random loadings.
fn first_guess(logs: &[&Log], sums: &[Sums], rng: &mut Rng) -> Vec<Cell> {
    let mut scatters = vec![(0.0, 0.0); CELLS];
    for (log, sums) in logs.iter().zip(sums) {
        let means: Vec<_> = sums.means().collect();
        for &Timing { cell, value } in *log {
            if let Some(((scatter, freedom), (n, mean))) =
                scatters.get_mut(cell).zip(means.get(cell))
            {
                *scatter += (f64::from(value) - mean).powi(2);
                *freedom += 1.0 - 1.0 / n;
            }
        }
    }
    let cell = |((count, mean), (scatter, freedom)): ((f64, f64), _)| Cell {
        mean: shrunk(count * mean, count, USUAL_MEAN),
        loadings: std::array::from_fn(|_| 0.1 * (rng.f64() - 0.5)),
        quirk: USUAL_QUIRK.0,
        noise: shrunk(scatter, freedom, USUAL_NOISE),
    };
    let all: Sums = sums.iter().sum();
    all.means().zip(scatters).map(cell).collect()
}

/// One round for one cell, from each log's count and mean there, and its factors.
fn improved(cell: &Cell, logs: &[((f64, f64), &Explanation)]) -> Cell {
    let (mut moments, mut pull) = (Matrix::identity() / LOADING_VARIANCE, Vector::zeros());
    for &((count, mean), log) in logs {
        let weight = cell.weight(count);
        moments += (log.covariance + log.factors * log.factors.transpose()) * weight;
        pull += log.factors * (weight * (mean - cell.mean));
    }
    let loadings = invert(moments).0 * pull;
    let mut cell = Cell {
        loadings: loadings.into(),
        ..*cell
    };
    let squared_quirk = |&((count, mean), log): &((f64, f64), &Explanation)| {
        let trust = cell.weight(count) * cell.quirk;
        let residual = mean - cell.expected(&log.factors);
        let unsure = loadings.dot(&(log.covariance * loadings));
        trust * trust * (residual * residual + unsure) + cell.quirk * (1.0 - trust)
    };
    let total = logs.iter().map(squared_quirk).sum();
    cell.quirk = shrunk(total, logs.len() as f64, USUAL_QUIRK);
    cell
}

fn shrunk(sum: f64, count: f64, (usual, cases): (f64, f64)) -> f64 {
    (sum + usual * cases) / (count + cases)
}

fn summed(log: &[Timing]) -> Sums {
    Sums::of_timings(log.iter().copied())
}

/// A key has a hold and a step.
fn drawn(log: &[Timing], keys: usize, rng: &mut Rng) -> Sums {
    Sums::of_timings((0..2 * keys).filter_map(|_| rng.choice(log).copied()))
}

fn all_but<T>(items: &[T], left_out: usize) -> impl Iterator<Item = &T> {
    let kept = items
        .iter()
        .enumerate()
        .filter(move |(at, _)| *at != left_out);
    kept.map(|(_, item)| item)
}
