//! A variational Bayesian Gaussian mixture with a Dirichlet-process prior (Bishop, 2006, section
//! 10.2; Blei and Jordan, 2006). The priors and the stopping rule are scikit-learn's defaults.

use super::gaussian::{Gaussian, Moments};
use super::kmeans::{Shares, k_means};
use crate::lanes::{Blocks, Lanes, map_blocks};
use fastrand::Rng;
use nalgebra::DMatrix;
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};
use statrs::function::gamma::{digamma, ln_gamma};
use std::f64::consts::{LN_2, TAU};

const MAX_ROUNDS: usize = 100;
const TOLERANCE: f64 = 1e-3;
const LEAST_VARIANCE: f64 = 1e-6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture(Vec<Component>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Component {
    gaussian: Gaussian,
    /// Its expected log-density at its mean, with its expected log-weight.
    peak: f64,
}

impl Mixture {
    pub fn fit(rows: ArrayView2<f64>, components: usize, rng: &mut Rng) -> Option<Self> {
        let blocks = Blocks::new(rows, 0.0);
        let presence = blocks.presence();
        let mut prior = Moments::of(&blocks, &presence);
        prior.covariance *= prior.weight / (prior.weight - 1.0).max(1.0);
        let mut shares = k_means(rows, &blocks, components, rng);
        let (mut mixture, _) = Self::update(&blocks, &shares, &prior)?;
        let mut last_bound = f64::NEG_INFINITY;
        for _ in 0..MAX_ROUNDS {
            let entropy = mixture.assign(&blocks, &presence, &mut shares);
            let (next, bound) = Self::update(&blocks, &shares, &prior)?;
            mixture = next;
            if (entropy + bound - std::mem::replace(&mut last_bound, entropy + bound)).abs()
                < TOLERANCE
            {
                break;
            }
        }
        Some(mixture)
    }

    pub fn scores(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let (mut scratch, mut terms) = (vec![Lanes::ZERO; rows.ncols()], Vec::new());
        map_blocks(rows, |block| {
            let largest = self.log_terms(block, &mut scratch, &mut terms);
            -(terms.iter().map(|term| term.exp()).sum::<Lanes>().ln() + largest)
        })
    }

    /// Leaves each component's log-density, less the largest, in `terms`, and returns the largest.
    fn log_terms(&self, block: &[Lanes], scratch: &mut [Lanes], terms: &mut Vec<Lanes>) -> Lanes {
        terms.clear();
        terms.extend(
            self.0
                .iter()
                .map(|each| each.peak - each.gaussian.distances(block, scratch) * 0.5),
        );
        let largest = terms
            .iter()
            .copied()
            .fold(Lanes::splat(f64::MIN), Lanes::fast_max);
        // Smaller terms change nothing, and their subnormal products would be slow.
        terms
            .iter_mut()
            .for_each(|term| *term = (*term - largest).fast_max(Lanes::splat(-200.0)));
        largest
    }

    /// Shares the rows out, and returns the entropy of that.
    fn assign(&self, blocks: &Blocks, presence: &[Lanes], shares: &mut Shares) -> f64 {
        let (mut scratch, mut terms) = (vec![Lanes::ZERO; blocks.width()], Vec::new());
        let mut entropy = Lanes::ZERO;
        shares.iter_mut().for_each(Vec::clear);
        for (block, presence) in blocks.iter().zip(presence) {
            self.log_terms(block, &mut scratch, &mut terms);
            let (mut total, mut weighted) = (Lanes::ZERO, Lanes::ZERO);
            for term in &mut terms {
                let log = std::mem::replace(term, term.exp());
                (total, weighted) = (total + *term, weighted + *term * log);
            }
            let scale = *presence / total;
            entropy += *presence * total.ln() - weighted * scale;
            shares
                .iter_mut()
                .zip(&terms)
                .for_each(|(shares, term)| shares.push(*term * scale));
        }
        entropy.reduce_add()
    }

    /// The posterior for these shares, and its part of the lower bound.
    fn update(blocks: &Blocks, shares: &Shares, prior: &Moments) -> Option<(Self, f64)> {
        let width = blocks.width() as f64;
        let floor = DMatrix::identity(blocks.width(), blocks.width()) * LEAST_VARIANCE;
        let (mut components, mut bound) = (Vec::new(), 0.0);
        let (mut later_weight, mut log_stick) = (prior.weight, 0.0);
        for Moments {
            weight,
            mean,
            covariance,
        } in shares.iter().map(|each| Moments::of(blocks, each))
        {
            later_weight = (later_weight - weight).max(0.0);
            let (taken, left) = (1.0 + weight, (shares.len() as f64).recip() + later_weight);
            let log_weight = log_stick + digamma(taken) - digamma(taken + left);
            log_stick += digamma(left) - digamma(taken + left);

            let (precision, freedom) = (1.0 + weight, width + weight);
            let shift = &mean - &prior.mean;
            let scatter = &prior.covariance
                + (covariance + &floor) * weight
                + &shift * shift.transpose() * (weight / precision);
            let gaussian = Gaussian::new(
                &(&prior.mean + shift * (weight / precision)),
                scatter / freedom,
            )?;
            let halves = || (0..blocks.width()).map(|column| (freedom - column as f64) / 2.0);
            let log_scale = -(gaussian.log_determinant + width * freedom.ln()) / 2.0;
            let expected = width * LN_2 + halves().map(digamma).sum::<f64>() - width / precision;
            bound += freedom * (log_scale + width * LN_2 / 2.0)
                + halves().map(ln_gamma).sum::<f64>()
                + ln_gamma(taken)
                + ln_gamma(left)
                - ln_gamma(taken + left)
                - width * precision.ln() / 2.0;
            let peak = log_weight + log_scale + (expected - width * TAU.ln()) / 2.0;
            components.push(Component { gaussian, peak });
        }
        Some((Self(components), bound))
    }
}
