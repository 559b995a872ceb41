//! Which population model judges whom.

use crate::progress;
use crate::recordings::dataset::{self, Person};
use crate::recordings::evaluate::Options;
use anyhow::{Context, ensure};
use signals::motion::Population;
use std::sync::Arc;

const FOLDS: [usize; 4] = [0, 1, 2, 3];
/// A fold needs an owner and an impostor.
const FEWEST_PEOPLE: usize = 2 * FOLDS.len();

/// A model for each fold. People are dealt to the folds in turn.
pub struct Folds(Vec<Arc<Population>>);

/// The folds, and a sentence on how they came about.
pub fn arrange(people: &[Person], options: &Options) -> anyhow::Result<(Folds, String)> {
    let model = match &options.population.population {
        Some(path) => format!("The population model {}", path.display()),
        None if options.shipped => "The shipped population model".into(),
        None => match refit(people) {
            Ok(folds) => {
                let method = "Four folds by person: the population model is refitted without the \
                              people tested, and impostors are the others of the fold.";
                return Ok((folds, method.into()));
            }
            Err(cause) => format!("No refit in folds: {cause:#}. The shipped population model"),
        },
    };
    let method = format!(
        "{model} is tested, with all other people as impostors. \
         If it was fitted on these people, the figures flatter it."
    );
    Ok((Folds(vec![options.population.load()?]), method))
}

fn refit(people: &[Person]) -> anyhow::Result<Folds> {
    ensure!(
        people.len() >= FEWEST_PEOPLE,
        "{} people are too few, as it takes {FEWEST_PEOPLE}",
        people.len()
    );
    let models = progress::map("Fitting", &FOLDS, |fold| {
        let dealt = people.iter().zip(FOLDS.iter().cycle());
        let others = dealt.filter_map(|(person, theirs)| (theirs != fold).then_some(person));
        dataset::fit(others).map(Arc::new)
    });
    let models = models.into_iter().collect::<anyhow::Result<_>>();
    Ok(Folds(models.context("the other folds cannot be fitted")?))
}

impl Folds {
    /// The model that judges on this person's device.
    pub fn population(&self, person: usize) -> Arc<Population> {
        let model = self.0.get(person % self.0.len()).cloned();
        model.unwrap_or_else(Population::shipped)
    }

    /// Whether two people are each other's impostors.
    pub fn are_opponents(&self, a: usize, b: usize) -> bool {
        a != b && a % self.0.len() == b % self.0.len()
    }
}
