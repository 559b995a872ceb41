//! From the chip's bursts, on its own inexact clock, to an even 50 Hz on the host's.

use super::lsm9ds1::{Burst, RATE_HZ, Sample};
use biquad::{Biquad, Coefficients, DirectForm1, ToHertz, Type};
use signals::MOTION_RATE_HZ;

/// Below half of the output rate, so that vibration does not alias into the band of a gait.
const CUTOFF_HZ: f64 = 20.0;

/// The two sections of a fourth-order Butterworth filter.
const SECTION_Q: [f64; 2] = [0.541_196, 1.306_563];

/// The share of the clocks' disagreement that one burst corrects: enough to follow the chip's
/// drift, too little to pass on the scheduler's jitter.
const CLOCK_GAIN: f64 = 0.1;

/// A disagreement that is no drift, such as a suspend.
const CLOCK_JUMP_S: f64 = 1.0;

type Channels = [f64; 6];

/// Turns bursts into evenly spaced samples. A gap in the input is a gap in the output.
#[derive(Default)]
pub struct Resampler {
    run: Option<Run>,
    /// The next output's time, in output periods.
    tick: f64,
}

/// An unbroken stretch of input.
struct Run {
    filters: [LowPass; 6],
    last: Channels,
    last_s: f64,
}

impl Resampler {
    /// Takes a burst that was complete at `now_s`, and gives samples with their times.
    pub fn push(&mut self, burst: &Burst, now_s: f64) -> Vec<(f64, Sample)> {
        let Some(first) = burst.samples.first().map(channels) else {
            return Vec::new();
        };
        let count = burst.samples.len() as f64;
        let began_s = now_s - count / RATE_HZ;
        self.run
            .take_if(|run| burst.after_gap || (began_s - run.last_s).abs() > CLOCK_JUMP_S);
        let run = self.run.get_or_insert_with(|| {
            self.tick = self.tick.max((began_s * MOTION_RATE_HZ).ceil());
            Run {
                filters: first.map(LowPass::at_rest_on),
                last: first,
                last_s: began_s,
            }
        });
        let correction_s = CLOCK_GAIN * (began_s - run.last_s) / count;
        let period_s = (1.0 / RATE_HZ + correction_s).max(0.5 / RATE_HZ);

        let mut output = Vec::new();
        for sample in &burst.samples {
            let mut next = channels(sample);
            for (value, filter) in next.iter_mut().zip(&mut run.filters) {
                *value = filter.run(*value);
            }
            while self.tick / MOTION_RATE_HZ <= run.last_s + period_s {
                let t_s = self.tick / MOTION_RATE_HZ;
                output.push((t_s, between(run.last, next, (t_s - run.last_s) / period_s)));
                self.tick += 1.0;
            }
            run.last = next;
            run.last_s += period_s;
        }
        output
    }
}

fn channels(sample: &Sample) -> Channels {
    let ([ax, ay, az], [gx, gy, gz]) = (sample.accel_g, sample.gyro_rads);
    [ax, ay, az, gx, gy, gz].map(f64::from)
}

fn between(mut from: Channels, to: Channels, share: f64) -> Sample {
    for (from, to) in from.iter_mut().zip(to) {
        *from += (to - *from) * share;
    }
    let [ax, ay, az, gx, gy, gz] = from.map(|value| value as f32);
    Sample {
        accel_g: [ax, ay, az],
        gyro_rads: [gx, gy, gz],
    }
}

/// Filters the change since its first value, so that gravity does not arrive as a step.
struct LowPass {
    rest: f64,
    sections: Vec<DirectForm1<f64>>,
}

impl LowPass {
    fn at_rest_on(rest: f64) -> Self {
        let design = |q| Coefficients::from_params(Type::LowPass, RATE_HZ.hz(), CUTOFF_HZ.hz(), q);
        let sections = SECTION_Q.into_iter().flat_map(design);
        Self {
            rest,
            sections: sections.map(DirectForm1::new).collect(),
        }
    }

    fn run(&mut self, value: f64) -> f64 {
        let sections = self.sections.iter_mut();
        self.rest + sections.fold(value - self.rest, |value, section| section.run(value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::TAU;

    /// Twenty seconds of a 1 g tone on X from a chip that really runs at `chip_hz`.
    fn resample_tone(tone_hz: f64, chip_hz: f64) -> Vec<(f64, Sample)> {
        let mut resampler = Resampler::default();
        let mut taken = 0;
        let mut output = Vec::new();
        for poll in 1..=100 {
            let now_s = f64::from(poll) * 0.2 + f64::from(poll % 3) * 0.01;
            let ready = (now_s * chip_hz) as u32;
            let samples = (taken..ready).map(|index| Sample {
                accel_g: [
                    (TAU * tone_hz * f64::from(index) / chip_hz).sin() as f32,
                    0.0,
                    1.0,
                ],
                gyro_rads: [0.0; 3],
            });
            let burst = Burst {
                samples: samples.collect(),
                after_gap: false,
            };
            output.extend(resampler.push(&burst, now_s));
            taken = ready;
        }
        output
    }

    fn amplitude(output: &[(f64, Sample)]) -> f32 {
        let settled = &output[250..];
        let energy: f32 = settled.iter().map(|(_, s)| s.accel_g[0].powi(2)).sum();
        (2.0 * energy / settled.len() as f32).sqrt()
    }

    #[test]
    fn a_gait_passes_and_vibration_does_not() {
        assert!((amplitude(&resample_tone(2.0, RATE_HZ)) - 1.0).abs() < 0.02);
        assert!(amplitude(&resample_tone(10.0, RATE_HZ)) > 0.95);
        // Unfiltered, this would look like a 2 Hz stride.
        assert!(amplitude(&resample_tone(48.0, RATE_HZ)) < 0.01);
    }

    #[test]
    fn output_is_even_and_true_to_the_host_clock_when_the_chip_drifts() {
        for chip_hz in [113.0, 119.0, 125.0] {
            let output = resample_tone(2.0, chip_hz);
            let even = |pair: &[(f64, Sample)]| (pair[1].0 - pair[0].0 - 0.02).abs() < 1e-9;
            assert!(output.windows(2).all(even));
            assert!(output.iter().all(|(_, s)| s.accel_g[2] == 1.0));
            let rises =
                |pair: &&[(f64, Sample)]| pair[0].1.accel_g[0] < 0.0 && pair[1].1.accel_g[0] >= 0.0;
            let times: Vec<_> = output[400..].windows(2).filter(rises).collect();
            let cycle_s = (times[20][0].0 - times[0][0].0) / 20.0;
            assert!((cycle_s - 0.5).abs() < 0.004, "{chip_hz} Hz: {cycle_s}");
        }
    }

    #[test]
    fn lost_samples_leave_a_gap_in_time() {
        let burst = Burst {
            samples: vec![between([0.0; 6], [0.0; 6], 0.0); 32],
            after_gap: true,
        };
        let mut resampler = Resampler::default();
        let before = resampler.push(&burst, 1.0);
        let after = resampler.push(&burst, 1.6);
        assert!(after[0].0 - before.last().unwrap().0 > 0.3);
    }
}
