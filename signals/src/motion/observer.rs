//! Cuts readings into 3 s windows, 1 s apart, and says what the device did in each.

use super::Sample;
use super::resample::Resampler;
use super::snatch::Snatch;
use super::window::{Window, force_spread};
use crate::{MOTION_RATE_HZ, Reading};
use ndarray::{ArrayView2, Axis, aview2, s};

const WINDOW_LEN: usize = 3 * MOTION_RATE_HZ as usize;
const HOP_LEN: usize = MOTION_RATE_HZ as usize;

/// A larger spread of the acceleration's magnitude is movement.
const MOVING_G: f32 = 0.08;
/// No gyroscope's noise is larger, and nobody keeps stiller than the second.
const NOISE_RADS: f32 = 0.01;
const STILLEST_RADS: f32 = 0.0015;
/// White noise has a roughness of 1. Even a seated person's is mostly below this.
const NOISE_ROUGHNESS: f32 = 0.45;

/// What the device did.
#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    /// For 3 s it lay at the sensors' noise floor.
    Rest,
    /// For 3 s it was on someone.
    Held(Window),
    /// It has just been torn away, and carried off at a run.
    Snatch,
}

/// Turns readings into an observation a second.
#[derive(Clone, Debug, Default)]
pub struct Observer {
    resampler: Resampler,
    samples: Vec<Sample>,
    snatch: Snatch,
    is_in_stretch: bool,
}

/// Every window of a recording in which someone has the device.
pub fn windows(readings: impl IntoIterator<Item = Reading>) -> Vec<Window> {
    let mut observer = Observer::default();
    let held = |reading| match observer.observe(&reading)? {
        Observation::Held(window) => Some(window),
        Observation::Rest | Observation::Snatch => None,
    };
    readings.into_iter().filter_map(held).collect()
}

impl Observer {
    /// Takes the next reading, and describes what it completes.
    pub fn observe(&mut self, reading: &Reading) -> Option<Observation> {
        let mut seen = self.samples.len();
        if self
            .resampler
            .push(reading.t_s, &reading.motion?, &mut self.samples)
        {
            (self.snatch, self.is_in_stretch, seen) = Default::default();
        }
        let new = self.samples.iter().skip(seen);
        if new.fold(false, |snatched, sample| {
            self.snatch.push(sample) | snatched
        }) {
            return Some(Observation::Snatch);
        }
        let observation = self.describe(aview2(self.samples.get(..WINDOW_LEN)?));
        self.is_in_stretch = observation != Observation::Rest;
        self.samples.drain(..HOP_LEN);
        Some(observation)
    }

    fn describe(&self, samples: ArrayView2<f32>) -> Observation {
        let is_moving = force_spread(samples) >= MOVING_G;
        // The gyroscope decides: knocks on a desk shake a device without turning it.
        let turning = samples.slice(s![.., 3..]);
        let variance = turning.var_axis(Axis(0), 0.0).sum() / 3.0;
        let steps = &turning.slice(s![1.., ..]) - &turning.slice(s![..-1, ..]);
        let roughness = steps.pow2().mean().unwrap_or(0.0) / (2.0 * variance);
        let is_noise = variance.sqrt() < NOISE_RADS
            && roughness > NOISE_ROUGHNESS * self.resampler.bandwidth().powi(2);
        if !is_moving && (is_noise || variance.sqrt() < STILLEST_RADS) {
            return Observation::Rest;
        }
        Window::of(samples, is_moving, !self.is_in_stretch)
            .map_or(Observation::Rest, Observation::Held)
    }
}
