//! A trace without its baseline and mains hum, at one rate.

use super::{NoHeartbeat, RATES_HZ, Trace, median};
use std::f64::consts::{FRAC_1_SQRT_2, TAU};

pub const RATE_HZ: f64 = 250.0;
const BASELINE_HZ: f64 = 1.0;
const MUSCLE_HZ: f64 = 40.0;
const MAINS_HZ: [f64; 2] = [50.0, 60.0];
/// Wide enough for a sensor whose clock is a little off.
const NOTCH_Q: f64 = 8.0;

/// Evenly spaced values.
#[derive(Clone)]
pub struct Wave {
    rate_hz: f64,
    pub values: Vec<f64>,
}

impl Wave {
    /// From 1 to 40 Hz, at [`RATE_HZ`].
    pub fn cleaned(trace: &Trace) -> Result<Self, NoHeartbeat> {
        let rate_hz = trace.rate_hz;
        if !RATES_HZ.contains(&rate_hz) {
            return Err(NoHeartbeat::Rate);
        }
        if !trace.samples.iter().all(|sample| sample.is_finite()) {
            return Err(NoHeartbeat::Noisy);
        }
        let values = trace.samples.iter().copied().map(f64::from).collect();
        let raw = Self { rate_hz, values };
        let smooth = MAINS_HZ.into_iter().fold(raw, Self::notch).below(MUSCLE_HZ);
        let places = 0..(trace.seconds() * RATE_HZ) as usize;
        let values = places.map(|at| smooth.at(at as f64 * rate_hz / RATE_HZ));
        Ok(Self::new(values.collect()).above(BASELINE_HZ))
    }

    /// At [`RATE_HZ`].
    pub fn new(values: Vec<f64>) -> Self {
        let rate_hz = RATE_HZ;
        Self { rate_hz, values }
    }

    /// The value between samples, on a Catmull-Rom spline: a straight line would blunt the R peak
    /// more at some rates than at others.
    pub fn at(&self, place: f64) -> f64 {
        let (whole, last) = (place as usize, self.values.len().saturating_sub(1));
        let [a, b, c, d] = [0, 1, 2, 3].map(|step| {
            let at = whole.saturating_add(step).saturating_sub(1).min(last);
            self.values.get(at).copied().unwrap_or_default()
        });
        let t = (place - whole as f64).max(0.0);
        let bend = 2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a);
        b + 0.5 * t * (c - a + t * bend)
    }

    pub fn below(self, hz: f64) -> Self {
        self.filtered(hz, FRAC_1_SQRT_2, |cos| {
            [0.5, 1.0, 0.5].map(|tap| tap * (1.0 - cos))
        })
    }

    pub fn above(self, hz: f64) -> Self {
        self.filtered(hz, FRAC_1_SQRT_2, |cos| {
            [0.5, -1.0, 0.5].map(|tap| tap * (1.0 + cos))
        })
    }

    fn notch(self, hz: f64) -> Self {
        self.filtered(hz, NOTCH_Q, |cos| [1.0, -2.0 * cos, 1.0])
    }

    /// A biquad, run forwards and then backwards so that it shifts nothing in time.
    fn filtered(mut self, hz: f64, q: f64, zeros: fn(f64) -> [f64; 3]) -> Self {
        let (sin, cos) = (TAU * hz / self.rate_hz).sin_cos();
        let damping = sin / (2.0 * q);
        let [b0, b1, b2] = zeros(cos).map(|tap| tap / (1.0 + damping));
        let [a1, a2] = [-2.0 * cos, 1.0 - damping].map(|tap| tap / (1.0 + damping));
        for _ in 0..2 {
            // It starts as if the opening level had always been there, so an offset does not ring.
            let opening = self.values.iter().take((self.rate_hz / 10.0) as usize);
            let level = median(opening.copied());
            let settled = level * (b0 + b1 + b2) / (1.0 + a1 + a2);
            let (mut near, mut far) = (settled - b0 * level, b2 * level - a2 * settled);
            for value in &mut self.values {
                let output = b0 * *value + near;
                near = b1 * *value + far - a1 * output;
                far = b2 * *value - a2 * output;
                *value = output;
            }
            self.values.reverse();
        }
        self
    }
}
