//! How alike two devices' frames are, and what that is worth.

use super::Comparison;
use super::frame::{CHANNELS, Frame};
use detectors::logistic;
use nalgebra::SVector;
use ndarray::aview2;
use std::array::from_fn;

/// Headings that vary by less, in square radians, show a limb's swing and no turn.
const SWAY: f32 = 0.1;
/// Brings the agreement of headings to the scale of a correlation.
const HEADING_SCALE: f32 = 0.25;

/// A number for each channel: about 0 by chance, and higher when the two agree.
pub type Likeness = SVector<f32, CHANNELS>;

/// The likeness over the moments that both devices measured, unless a third are missing.
pub fn likeness(moments: impl Iterator<Item = (Option<Frame>, Option<Frame>)>) -> Option<Likeness> {
    let (mut sums, mut count, mut missing) = ([[0.0; 5]; CHANNELS], 0.0, 0.0);
    for moment in moments {
        let (Some(a), Some(b)) = moment else {
            missing += 1.0;
            continue;
        };
        for (sums, (a, b)) in sums.iter_mut().zip(a.channels.into_iter().zip(b.channels)) {
            for (sum, term) in sums.iter_mut().zip([a, b, a * a, b * b, a * b]) {
                *sum += term;
            }
        }
        count += 1.0;
    }
    (count > 2.0 * missing).then(|| {
        let [lift, shock, spin, jolt, heading] = sums.map(|sums| {
            let [a, b, aa, bb, ab] = sums.map(|sum| sum / count);
            [(aa - a * a).max(0.0), (bb - b * b).max(0.0), ab - a * b]
        });
        let [lift, shock, spin, jolt] = [lift, shock, spin, jolt].map(correlation);
        Likeness::from([lift, shock, spin, jolt, agreement(heading)])
    })
}

/// From two variances and their covariance.
fn correlation([aa, bb, ab]: [f32; 3]) -> f32 {
    ab / (aa * bb + f32::EPSILON).sqrt()
}

/// Both turn by the same angle, which says more than that their turns correlate.
fn agreement([aa, bb, ab]: [f32; 3]) -> f32 {
    let difference = (aa + bb - 2.0 * ab).max(0.0);
    HEADING_SCALE * ((aa + bb + SWAY) / (difference + SWAY)).ln()
}

/// Turns a likeness into evidence: a weight for each channel, and a constant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights(pub [f32; CHANNELS + 1]);

impl Weights {
    /// Fitted on 16 people's watches and phones (Matey-Sanz, Casteleyn and Granell, 2023).
    pub const SHIPPED: Self = Self([3.0, 9.5, 4.7, 16.3, 9.2, -13.6]);

    /// Fits comparisons, each marked `true` if it was made together. It needs both kinds.
    pub fn fit<'a>(cases: impl Iterator<Item = (&'a Comparison, bool)>) -> Option<Self> {
        let (rows, labels): (Vec<_>, Vec<_>) = cases
            .filter_map(|(case, is_together)| Some((row(&case.likeness?), is_together)))
            .unzip();
        let fitted = logistic::fit(aview2(&rows), &labels, &vec![1.0; rows.len()])?;
        fitted.to_vec().try_into().ok().map(Self)
    }

    /// The log-likelihood ratio that two recordings were made together: 0 if neither moves.
    pub fn evidence(&self, comparison: &Comparison) -> f64 {
        let weighed = |likeness| self.weigh(&likeness) - comparison.luck;
        comparison.likeness.map_or(0.0, weighed)
    }

    pub(super) fn weigh(&self, likeness: &Likeness) -> f64 {
        let terms = self.0.into_iter().zip(row(likeness));
        terms.map(|(weight, value)| f64::from(weight * value)).sum()
    }
}

fn row(likeness: &Likeness) -> [f32; CHANNELS + 1] {
    from_fn(|at| likeness.get(at).copied().unwrap_or(1.0))
}
