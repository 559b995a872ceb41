//! Whether one device has changed floors without the other.

use super::clock::Clock;
use std::collections::VecDeque;
use std::ops::RangeInclusive;

const PLAUSIBLE_HPA: RangeInclusive<f64> = 260.0..=1260.0;
/// Longer than a reading's delay, so that a shared lift ride shows no difference.
const SPAN_S: f64 = 5.0;
/// Fewer seconds with readings could all be one glitch.
const FEWEST_SECONDS: usize = 3;
/// Nearly 2 m: more than from wrist to pocket, and less than a floor.
const APART_HPA: f64 = 0.22;
/// How fast two sensors may creep apart as they warm up.
const CREEP_HPA_PER_S: f64 = 0.002;

/// One device's recent pressure.
#[derive(Clone, Debug, Default)]
pub struct Barometer {
    clock: Clock,
    /// Each second of arrival, with the sum and the count of its readings.
    seconds: VecDeque<(f64, f64, f64)>,
}

impl Barometer {
    pub fn hear(&mut self, t_s: f64, hpa: f64, arrived_s: f64) {
        self.clock.hear(t_s, arrived_s);
        if self.clock.is_late || !PLAUSIBLE_HPA.contains(&hpa) {
            return;
        }
        let now_s = arrived_s.floor();
        self.seconds.retain(|second| is_recent(second.0, now_s));
        match self.seconds.iter_mut().find(|second| second.0 == now_s) {
            Some((_, sum, count)) => (*sum, *count) = (*sum + hpa, *count + 1.0),
            None => self.seconds.push_back((now_s, hpa, 1.0)),
        }
    }

    /// The lowest and the highest of the recent seconds' means.
    fn range(&self, now_s: f64) -> Option<(f64, f64)> {
        let recent = self.seconds.iter().filter(|s| is_recent(s.0, now_s));
        let means = recent.map(|(_, sum, count)| sum / count);
        means.clone().nth(FEWEST_SECONDS - 1)?;
        Some((means.clone().reduce(f64::min)?, means.reduce(f64::max)?))
    }
}

fn is_recent(second_s: f64, now_s: f64) -> bool {
    (0.0..=SPAN_S).contains(&(now_s - second_s))
}

/// The usual difference between two barometers.
#[derive(Clone, Debug, Default)]
pub struct Height {
    usual_hpa: Option<f64>,
    judged_s: f64,
}

impl Height {
    /// Says once in each second, if no recent readings of the two differ by the usual amount.
    pub fn differs(&mut self, own: &Barometer, other: &Barometer, now_s: f64) -> bool {
        let now_s = now_s.floor();
        if now_s == self.judged_s {
            return false;
        }
        let Some((own, other)) = own.range(now_s).zip(other.range(now_s)) else {
            return false;
        };
        let creep_hpa = CREEP_HPA_PER_S * (now_s - self.judged_s).abs();
        self.judged_s = now_s;
        let (least, most) = (own.0 - other.1, own.1 - other.0);
        if most - least < APART_HPA {
            let middle = least.midpoint(most);
            let usual = self.usual_hpa.unwrap_or(middle);
            self.usual_hpa = Some(middle.max(usual - creep_hpa).min(usual + creep_hpa));
        }
        self.usual_hpa
            .is_some_and(|usual| usual < least - APART_HPA || usual > most + APART_HPA)
    }

    /// Takes the next steady difference as the usual one.
    pub fn accept(&mut self) {
        self.usual_hpa = None;
    }
}
