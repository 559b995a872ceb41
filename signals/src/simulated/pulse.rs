//! Simulated electrocardiograms.

use super::within;
use crate::heart::Trace;
use fastrand::Rng;
use std::f64::consts::TAU;

/// The P, Q, R, S and T waves: time from the R peak in s, width in s, height in mV, and how
/// far the height leans.
const WAVES: [[f64; 4]; 5] = [
    [-0.15, 0.022, 0.08, 0.3],
    [-0.026, 0.008, -0.06, -1.0],
    [0.0, 0.011, 0.8, 0.0],
    [0.028, 0.01, -0.14, 1.0],
    [0.24, 0.042, 0.22, 0.3],
];
const NOISE_MV: f64 = 0.015;
const HUM_MV: f64 = 0.02;
const WANDER_MV: f64 = 0.08;

/// Lead I in mV. `person` fixes the beat's shape; each `take` has its own intervals and noise.
pub fn heart(person: u64, take: u64, rate_hz: f64, seconds: f64) -> Trace {
    let mut body = Rng::with_seed(person);
    let mut day = Rng::with_seed(body.u64(..) ^ take);
    // Neighbours in number lean opposite ways.
    let side = if person.is_multiple_of(2) { 1.0 } else { -1.0 };
    let waves = WAVES.map(|[at_s, width_s, height_mv, lean]| {
        [
            at_s * (1.0 + 0.1 * side + within(&mut body, 0.15)),
            width_s * (1.0 + within(&mut body, 0.3)),
            height_mv * (side * lean + within(&mut body, 0.6) + within(&mut day, 0.08)).exp(),
        ]
    });
    let interval_s = 0.85 + within(&mut body, 0.1) + within(&mut day, 0.04);
    let (mut rhythm, breath) = (day.fork(), within(&mut day, TAU));
    let mut last_s = -interval_s * rhythm.f64();
    let mut next_s = last_s + interval_s;
    let samples = (0..(rate_hz * seconds).round() as usize).map(|sample| {
        let t_s = sample as f64 / rate_hz;
        if t_s >= next_s {
            (last_s, next_s) = (next_s, next_s + interval_s + within(&mut rhythm, 0.05));
        }
        let beat = |peak_s: f64| {
            let heights = waves.map(|[at_s, width_s, height_mv]| {
                height_mv * (-0.5 * ((t_s - peak_s - at_s) / width_s).powi(2)).exp()
            });
            heights.iter().sum::<f64>()
        };
        let stray = WANDER_MV * (TAU * 0.25 * t_s + breath).sin()
            + HUM_MV * (TAU * 50.0 * t_s).sin()
            + within(&mut day, NOISE_MV);
        (beat(last_s) + beat(next_s) + stray) as f32
    });
    let samples = samples.collect();
    Trace { rate_hz, samples }
}
