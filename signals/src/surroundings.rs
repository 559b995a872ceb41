//! The surroundings signal: only a sudden change counts.
//!
//! Weather and the time of day are too slow to show within its span. Temperature never counts,
//! since the processor heats the sensor; it only turns humidity into the water in the air, which
//! heat leaves as it is.

use crate::Reading;
use std::collections::VecDeque;

const SPAN_S: f64 = 30.0;
/// About two floors. A thunderstorm's front takes minutes over as much.
const PRESSURE_STEP_HPA: f32 = 0.7;
/// In the logarithm of the vapour's pressure: a third more, or a quarter less.
const VAPOUR_STEP: f32 = 0.3;
/// A sudden change is taken to be about 7 times as likely after a takeover. No data set says.
const EVIDENCE: f64 = -2.0;
/// A change must last this many readings: the sensors have glitches.
const CONFIRMATIONS: usize = 3;

/// The air over the last half minute, a reading a second at most.
#[derive(Clone, Debug, Default)]
pub struct Air(VecDeque<(f64, [Option<f32>; 2])>);

impl Air {
    /// Takes the next reading, and gives evidence once for each sudden change.
    pub fn evidence(&mut self, reading: &Reading) -> Option<f64> {
        let (t_s, air) = (reading.t_s, reading.surroundings?);
        if self
            .0
            .back()
            .is_some_and(|(last_s, _)| (0.0..1.0).contains(&(t_s - last_s)))
        {
            return None;
        }
        // Magnus's formula, less its constant factor.
        let vapour = air
            .humidity_pct
            .zip(air.temperature_c)
            .map(|(humidity, heat)| humidity.max(1.0).ln() + 17.62 * heat / (243.12 + heat));
        self.0
            .retain(|(then_s, _)| (0.0..=SPAN_S).contains(&(t_s - then_s)));
        self.0.push_back((
            t_s,
            [
                air.pressure_hpa.map(|hpa| hpa / PRESSURE_STEP_HPA),
                vapour.map(|vapour| vapour / VAPOUR_STEP),
            ],
        ));

        let steps = || self.0.iter().map(|(_, steps)| steps);
        let has_changed = |measure: usize| {
            let is_far = |old: &[Option<f32>; 2], new: &[Option<f32>; 2]| {
                let value = |steps: &[Option<f32>; 2]| steps.get(measure).copied().flatten();
                value(old)
                    .zip(value(new))
                    .is_some_and(|(old, new)| (new - old).abs() >= 1.0)
            };
            let mut oldest = steps().take(CONFIRMATIONS);
            oldest.all(|old| {
                steps()
                    .rev()
                    .take(CONFIRMATIONS)
                    .all(|new| is_far(old, new))
            })
        };
        let is_sudden = has_changed(0) || has_changed(1);
        if is_sudden {
            self.0.clear();
        }
        is_sudden.then_some(EVIDENCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Surroundings;

    /// The changes found in ten minutes of (hPa, %, °C).
    fn changes(air: impl Fn(f32) -> [f32; 3]) -> usize {
        let mut signal = Air::default();
        let reading = |second: u16| {
            let [pressure_hpa, humidity_pct, temperature_c] = air(second.into()).map(Some);
            let surroundings = Some(Surroundings {
                pressure_hpa,
                humidity_pct,
                temperature_c,
            });
            Reading {
                t_s: second.into(),
                motion: None,
                surroundings,
            }
        };
        (0..600)
            .filter_map(|second| signal.evidence(&reading(second)))
            .count()
    }

    #[test]
    fn a_lift_or_a_door_counts_once() {
        assert_eq!(
            changes(|t| [if t < 100.0 { 1000.0 } else { 998.0 }, 40.0, 20.0]),
            1
        );
        assert_eq!(
            changes(|t| [1000.0, if t < 100.0 { 40.0 } else { 70.0 }, 20.0]),
            1
        );
    }

    #[test]
    fn weather_a_glitch_and_the_processors_heat_count_for_nothing() {
        assert_eq!(changes(|t| [1000.0 - t / 200.0, 40.0 + t / 20.0, 20.0]), 0);
        assert_eq!(
            changes(|t| [if t == 100.0 { 0.0 } else { 1000.0 }, 40.0, 20.0]),
            0
        );
        // The same air, 15 degrees warmer.
        assert_eq!(
            changes(|t| if t < 100.0 {
                [1000.0, 50.0, 20.0]
            } else {
                [1000.0, 20.8, 35.0]
            }),
            0
        );
    }
}
