//! The `heart` signal: who holds the electrodes, from the shape of their beat.

mod beats;
mod filter;
mod key;
mod peaks;
mod population;
mod shape;
mod space;
mod template;

pub use beats::{Beats, NoHeartbeat};
pub use key::BioKey;
pub use population::{Population, TooFewPeople};
pub use template::Template;

/// How long a person holds the electrodes to be verified.
pub const PROBE_S: f64 = 10.0;
/// Evidence at or above it is a match. It accepts at most 1% of strangers.
pub const THRESHOLD: f64 = 2.0;
/// The sampling rates that can be judged.
pub const RATES_HZ: std::ops::RangeInclusive<f64> = 125.0..=10_000.0;

/// One lead of an electrocardiogram.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// Samples a second.
    pub rate_hz: f64,
    /// In any unit, and with any gain and offset.
    pub samples: Vec<f32>,
}

impl Trace {
    /// Its length.
    pub fn seconds(&self) -> f64 {
        self.samples.len() as f64 / self.rate_hz
    }

    /// What it has of the `seconds` that start at `from_s`.
    pub fn part(&self, from_s: f64, seconds: f64) -> Self {
        let [skipped, kept] = [from_s, seconds].map(|s| (s * self.rate_hz).round() as usize);
        let samples = self.samples.iter().skip(skipped).take(kept);
        Self {
            rate_hz: self.rate_hz,
            samples: samples.copied().collect(),
        }
    }

    /// The times of its R peaks in seconds, with no check that they are a heart's.
    pub fn r_peaks_s(&self) -> Vec<f64> {
        let Ok(wave) = filter::Wave::cleaned(self) else {
            return Vec::new();
        };
        let peaks = peaks::find(&peaks::envelope(&wave)).into_iter();
        peaks.map(|at| at as f64 / filter::RATE_HZ).collect()
    }
}

/// 0 of nothing.
fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    detectors::metrics::quantile(&mut Vec::from_iter(values), share).unwrap_or_default()
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values, 0.5)
}

fn steps(times: &[f64]) -> impl Iterator<Item = f64> {
    times.iter().zip(times.iter().skip(1)).map(|(a, b)| b - a)
}
