//! Looks for places where more risk in gives less risk out.

use super::Factors;
use crate::config::Bands;
use serde::Serialize;

/// Values of each factor, 0.05 apart.
const SIDE: usize = 21;
/// A smaller fall is rounding.
const ROUNDING: f64 = 1e-12;

/// What a walk over a grid of 21 values of each factor found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Survey {
    /// The steps from a point to the next along one factor.
    pub steps: usize,
    /// Those on which the risk falls.
    pub falling: usize,
    /// Those on which it falls into a lower band.
    pub falling_a_band: usize,
    /// The largest fall.
    pub worst: Option<Fall>,
}

/// A step on which the risk falls.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Fall {
    /// Where it starts.
    pub from: Factors,
    /// The factor that rises.
    pub along: &'static str,
    /// How far the risk falls.
    pub by: f64,
}

impl Survey {
    /// Walks the grid.
    pub fn of(risk: impl Fn(Factors) -> f64, bands: Bands) -> Self {
        let strides = [3, 2, 1, 0].map(|power| SIDE.pow(power));
        let factors = |point: usize| {
            strides
                .map(|stride| (point / stride % SIDE) as f64 / (SIDE - 1) as f64)
                .into()
        };
        let risks: Vec<_> = (0..SIDE.pow(4)).map(factors).map(risk).collect();
        let mut survey = Self::default();
        for (stride, along) in strides.into_iter().zip(Factors::NAMES) {
            let steps = risks.iter().zip(risks.iter().skip(stride)).enumerate();
            for (point, (&here, &next)) in
                steps.filter(|(point, _)| point / stride % SIDE < SIDE - 1)
            {
                let by = here - next;
                survey.steps += 1;
                if by > ROUNDING {
                    survey.falling += 1;
                    survey.falling_a_band += usize::from(bands.of(next) < bands.of(here));
                    if survey.worst.is_none_or(|worst| by > worst.by) {
                        survey.worst = Some(Fall {
                            from: factors(point),
                            along,
                            by,
                        });
                    }
                }
            }
        }
        survey
    }
}
