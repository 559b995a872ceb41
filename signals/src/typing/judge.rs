//! Typing to evidence.

use super::population::{Population, Typist};
use super::sums::Sums;
use super::template::Template;

/// A template, made ready to judge by against the population that ships.
#[derive(Clone, Debug)]
pub struct Judge {
    anyone: Typist,
    manners: Vec<Typist>,
}

impl Judge {
    /// It does not follow later changes of the template.
    pub fn new(template: &Template) -> Self {
        let population = Population::shipped();
        let manners = template.0.iter().map(|sums| population.typist_of(sums));
        Self {
            anyone: population.anyone(),
            manners: manners.collect(),
        }
    }

    /// The log-likelihood ratio that the owner typed this. 0 if nothing was learnt or timed.
    pub fn evidence(&self, sums: &Sums) -> f64 {
        let is_timed = sums.means().any(|(count, _)| count > 0.0);
        let nearest = self.nearest(sums).filter(|_| is_timed);
        nearest.map_or(0.0, |(_, log_ratio)| {
            // Each manner is one more chance for a stranger.
            Population::shipped().evidence(log_ratio - (self.manners.len() as f64).ln())
        })
    }

    /// The likeliest manner, and its log-likelihood ratio to anyone's.
    pub(super) fn nearest(&self, sums: &Sums) -> Option<(usize, f64)> {
        let anyone = self.anyone.explain(sums).log_likelihood;
        let ratio = |manner: &Typist| manner.explain(sums).log_likelihood - anyone;
        let ratios = self.manners.iter().map(ratio).enumerate();
        ratios.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}

impl Default for Judge {
    fn default() -> Self {
        Self::new(&Template::default())
    }
}
