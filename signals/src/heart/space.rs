//! How one person's beat varies, and so which differences tell people apart.

use super::shape::WIDTH;
use detectors::whitening::Whitening;
use ndarray::{Array2, Axis, aview1};
use serde::{Deserialize, Serialize};

const SHRINKAGE: f32 = 0.2;

/// A beat as recorded, and with the hands swapped.
pub type Shapes = [Vec<f32>; 2];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Space {
    whitening: Whitening,
    /// Its direction is that of the average beat, the right way up.
    upright: Vec<f32>,
}

impl Space {
    /// Most recordings must be the right way up.
    pub fn fit<'a>(people: impl Iterator<Item = &'a Vec<Shapes>>) -> Option<Self> {
        let classes = people.map(|probes| {
            let values = probes.iter().flat_map(|[recorded, _]| recorded).copied();
            Array2::from_shape_vec((probes.len(), WIDTH), values.collect()).ok()
        });
        let classes = classes.collect::<Option<Vec<_>>>()?;
        let means = classes.iter().filter_map(|rows| rows.mean_axis(Axis(0)));
        Some(Self {
            whitening: Whitening::fit(&classes, SHRINKAGE)?,
            upright: means.reduce(|sum, mean| sum + mean)?.to_vec(),
        })
    }

    pub fn is_sound(&self) -> bool {
        self.whitening.is_sound(WIDTH) && self.upright.len() == WIDTH
    }

    /// The cosine between enrolled beats and a probe. `None` without any, or if they are damaged.
    pub fn likeness<'a>(
        &self,
        enrolled: impl IntoIterator<Item = &'a Shapes>,
        probe: &Shapes,
    ) -> Option<f32> {
        let direction = |shape| self.whitening.polar(aview1(shape)).0;
        // Upside down, everyone would look alike: far from the average, in the same direction.
        let enrolled: Vec<_> = enrolled
            .into_iter()
            .map(|shapes| nearer(&self.upright, shapes))
            .collect();
        let probe = direction(nearer(enrolled.last()?, probe));
        let sum = enrolled
            .into_iter()
            .map(direction)
            .reduce(|sum, next| sum + next)?;
        Some(sum.dot(&probe) / sum.dot(&sum).sqrt()).filter(|cosine| cosine.is_finite())
    }
}

/// The way up that is more like `reference`.
fn nearer<'a>(reference: &[f32], [one, other]: &'a Shapes) -> &'a [f32] {
    let fit = |shape: &[f32]| reference.iter().zip(shape).map(|(a, b)| a * b).sum::<f32>();
    if fit(one) >= fit(other) { one } else { other }
}
