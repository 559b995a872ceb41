//! The sets, the rules, and the two ways of inferring from them.

use super::{Factors, Inference};
use serde::Serialize;

pub const INPUT_SETS: [&str; 3] = ["low", "moderate", "high"];
pub const OUTPUT_SETS: [&str; 5] = ["negligible", "low", "moderate", "high", "unacceptable"];
pub const RULES: usize = 81;
/// The centroid is that of this many midpoints.
const RESOLUTION: usize = 200;

/// Where a set starts, peaks and ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle(pub [f64; 3]);

impl Triangle {
    pub fn membership(self, value: f64) -> f64 {
        let Self([start, peak, end]) = self;
        match value {
            _ if value == peak => 1.0,
            _ if value <= start || value >= end => 0.0,
            _ if value < peak => (value - start) / (peak - start),
            _ => (end - value) / (end - peak),
        }
    }

    pub fn peak(self) -> f64 {
        self.0[1]
    }
}

/// Three sets for each factor, five for the risk, and a rule for each combination.
#[derive(Clone, Debug, PartialEq)]
pub struct System {
    inputs: [[Triangle; 3]; 4],
    outputs: [Triangle; 5],
    /// Each rule's output set, in the order of [`conditions`].
    rules: [u8; RULES],
    /// Each output set at the centroid's midpoints.
    shapes: Box<[[f64; RESOLUTION]; 5]>,
}

/// A rule that applies to some factors.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Firing {
    /// The set that it asks of each factor.
    pub when: [&'static str; 4],
    /// The risk that it concludes.
    pub then: &'static str,
    /// How far it applies, from 0 to 1.
    pub strength: f64,
}

/// The set that the rule with this number asks of each factor.
pub fn conditions(rule: usize) -> [usize; 4] {
    [27, 9, 3, 1].map(|place| rule / place % 3)
}

fn midpoint(at: usize) -> f64 {
    (at as f64 + 0.5) / RESOLUTION as f64
}

impl System {
    pub(super) fn new(
        inputs: [[Triangle; 3]; 4],
        outputs: [Triangle; 5],
        rules: [u8; RULES],
    ) -> Self {
        let shapes =
            Box::new(outputs.map(|set| std::array::from_fn(|at| set.membership(midpoint(at)))));
        Self {
            inputs,
            outputs,
            rules,
            shapes,
        }
    }

    /// The risk in [0, 1].
    pub fn risk(&self, factors: Factors, inference: Inference) -> f64 {
        let mut strengths = [0.0; 5];
        self.fire(factors, inference, |_, output, strength| {
            if let Some(sum) = strengths.get_mut(output) {
                *sum = match inference {
                    Inference::Monotone => *sum + strength,
                    Inference::Mamdani => strength.max(*sum),
                };
            }
        });
        match inference {
            Inference::Monotone => {
                centre(self.outputs.map(Triangle::peak).into_iter().zip(strengths))
            }
            Inference::Mamdani => {
                let mut union = [0.0; RESOLUTION];
                for (shape, strength) in self
                    .shapes
                    .iter()
                    .zip(strengths)
                    .filter(|(_, strength)| *strength > 0.0)
                {
                    for (height, own) in union.iter_mut().zip(shape) {
                        *height = own.min(strength).max(*height);
                    }
                }
                centre((0..).map(midpoint).zip(union))
            }
        }
    }

    /// The rules that apply, the strongest first.
    pub fn firings(&self, factors: Factors, inference: Inference) -> Vec<Firing> {
        let mut firings = Vec::new();
        self.fire(factors, inference, |rule, output, strength| {
            firings.push(Firing {
                when: conditions(rule).map(|set| INPUT_SETS.get(set).copied().unwrap_or_default()),
                then: OUTPUT_SETS.get(output).copied().unwrap_or_default(),
                strength,
            });
        });
        firings.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        firings
    }

    /// Gives the number, the output set and the strength of each rule that applies.
    fn fire(
        &self,
        factors: Factors,
        inference: Inference,
        mut visit: impl FnMut(usize, usize, f64),
    ) {
        let and = |a: f64, b: f64| match inference {
            Inference::Monotone => a * b,
            Inference::Mamdani => a.min(b),
        };
        let mut memberships = [[0.0; 3]; 4];
        for ((memberships, sets), value) in memberships
            .iter_mut()
            .zip(&self.inputs)
            .zip(factors.values())
        {
            *memberships = sets.map(|set| set.membership(value));
        }
        let applying =
            |memberships: [f64; 3]| (0..3).zip(memberships).filter(|(_, degree)| *degree > 0.0);
        let [contexts, sensitivities, severities, histories] = memberships.map(applying);
        for (a, context) in contexts {
            for (b, sensitivity) in sensitivities.clone() {
                for (c, severity) in severities.clone() {
                    for (d, history) in histories.clone() {
                        let rule = 27 * a + 9 * b + 3 * c + d;
                        let output = self.rules.get(rule).copied().unwrap_or_default();
                        visit(
                            rule,
                            output.into(),
                            and(and(context, sensitivity), and(severity, history)),
                        );
                    }
                }
            }
        }
    }
}

/// The weighted mean of some places.
fn centre(weighted: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (moment, mass) = weighted.fold((0.0, 0.0), |(moment, mass), (at, weight)| {
        (moment + at * weight, mass + weight)
    });
    if mass > 0.0 { moment / mass } else { 1.0 }
}
