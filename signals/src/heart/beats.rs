//! What a good trace shows, and why another shows nothing.

use super::filter::{RATE_HZ, Wave};
use super::space::Shapes;
use super::{BioKey, PROBE_S, Trace, median, peaks, quantile, shape, steps};
use std::ops::RangeInclusive;

/// A probe may fall a little short, as when a serial port drops a few lines.
const SHORTEST_S: f64 = 0.9 * PROBE_S;
const FEWEST_BEATS: usize = 5;
const PER_MINUTE: RangeInclusive<f64> = 30.0..=200.0;
const BLOCK_S: f64 = 2.0;
/// The shares of samples that may sit at one level, and at the two extremes.
const MOST_UNCHANGED: f64 = 0.9;
const MOST_CLIPPED: f64 = 0.02;
/// Beats stand this far above the quiet between them. Noise and hum do not.
const LEAST_CONTRAST: f64 = 2.2;
/// Beats are this high in the QRS band, against the wave's median size. Slow waves are not.
const LEAST_SHARPNESS: f64 = 0.4;
const LEAST_QUALITY: f64 = 0.7;

/// Why a trace cannot be judged, in words for the person at the device.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NoHeartbeat {
    /// It is well short of [`PROBE_S`].
    #[error("no heartbeat: the trace is too short; hold the electrodes for {PROBE_S} seconds")]
    TooShort,
    /// It hardly changes.
    #[error("no heartbeat: the trace is flat; touch both electrodes")]
    Flat,
    /// It sits at the ends of the sensor's range.
    #[error("no heartbeat: the trace is clipped; hold the electrodes lightly and keep still")]
    Clipped,
    /// It has no beats that are alike.
    #[error("no heartbeat: the trace is only noise; touch both electrodes and keep still")]
    Noisy,
    /// Its beats come at a pace that no heart keeps.
    #[error("no heartbeat: the pulse is not from 30 to 200 a minute; check the sampling rate")]
    Pulse,
    /// Its rate is outside [`super::RATES_HZ`].
    #[error("no heartbeat: the sampling rate is not from 125 to 10,000 Hz")]
    Rate,
}

/// The beats of a good trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Beats {
    pub(super) shapes: Shapes,
    times_s: Vec<f64>,
    quality: f64,
    average: f64,
    kurtosis: f64,
}

impl Beats {
    /// Filters a trace, finds its beats and checks that they are a heart's.
    pub fn find(trace: &Trace) -> Result<Self, NoHeartbeat> {
        let wave = Wave::cleaned(trace)?;
        require(trace.seconds() >= SHORTEST_S, NoHeartbeat::TooShort)?;
        check_range(trace)?;

        let envelope = peaks::envelope(&wave);
        let peaks = peaks::find(&envelope);
        let height = median(peaks.iter().filter_map(|at| envelope.get(*at).copied()));
        let moment = |power| {
            let powers = wave.values.iter().map(|value| value.powi(power));
            powers.sum::<f64>() / wave.values.len() as f64
        };
        let stands_out = height > LEAST_CONTRAST * quantile(envelope, 0.25)
            && height > LEAST_SHARPNESS * median(wave.values.iter().map(|value| value.abs()));
        let places = shape::aligned(&wave, &peaks);
        require(
            stands_out && places.len() >= FEWEST_BEATS,
            NoHeartbeat::Noisy,
        )?;

        let times_s: Vec<_> = places.iter().map(|place| place / RATE_HZ).collect();
        let interval_s = median(steps(&times_s));
        let [(upright, one), (inverted, other)] =
            [1.0, -1.0].map(|sign| shape::typical(&wave, &places, interval_s, sign));
        let quality = f64::midpoint(one, other);
        require(quality >= LEAST_QUALITY, NoHeartbeat::Noisy)?;
        require(
            PER_MINUTE.contains(&(60.0 / interval_s)),
            NoHeartbeat::Pulse,
        )?;
        Ok(Self {
            shapes: [upright, inverted],
            times_s,
            quality: quality.min(1.0),
            average: moment(1),
            kurtosis: moment(4) / moment(2).powi(2),
        })
    }

    /// The pulse.
    pub fn per_minute(&self) -> f64 {
        60.0 / median(steps(&self.times_s))
    }

    /// How alike the beats are, from 0 to 1.
    pub fn quality(&self) -> f64 {
        self.quality
    }

    /// The intervals between the beats.
    pub fn key(&self) -> BioKey {
        BioKey::of(&self.times_s)
    }

    /// What the bio-key paper gives its network: the interval between peaks in seconds, and the
    /// filtered trace's average and kurtosis.
    pub fn paper_features(&self) -> [f64; 3] {
        [60.0 / self.per_minute(), self.average, self.kurtosis]
    }
}

/// By the usual block, so that a moment of poor contact does not spoil the rest.
fn check_range(Trace { rate_hz, samples }: &Trace) -> Result<(), NoHeartbeat> {
    let share = |levels: &[f32]| {
        median(samples.chunks((BLOCK_S * rate_hz) as usize).map(|block| {
            let there = block.iter().filter(|sample| levels.contains(sample));
            there.count() as f64 / block.len() as f64
        }))
    };
    let middle = median(samples.iter().copied().map(f64::from)) as f32;
    require(share(&[middle]) <= MOST_UNCHANGED, NoHeartbeat::Flat)?;
    let extremes = [f32::min, f32::max].map(|pick| samples.iter().copied().fold(middle, pick));
    require(share(&extremes) <= MOST_CLIPPED, NoHeartbeat::Clipped)
}

fn require(holds: bool, otherwise: NoHeartbeat) -> Result<(), NoHeartbeat> {
    holds.then_some(()).ok_or(otherwise)
}
