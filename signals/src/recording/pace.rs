//! Notices motion that is sampled too slowly to be judged.

use super::{Fault, MIN_RATE_HZ};

/// This many long steps in a row are a slow rate, not gaps.
const SLOW_STEPS: u32 = 10;

/// The margin allows for rounded times.
pub fn is_slow(step_s: f64) -> bool {
    step_s > 1.05 / MIN_RATE_HZ
}

#[derive(Default)]
pub struct Pace {
    last_s: Option<f64>,
    slow_steps: u32,
    backward_steps: u32,
    /// Rows that had the time of the row before, since the last short step.
    repeats: u32,
}

impl Pace {
    /// Takes the time of the next sample of motion.
    pub fn check(&mut self, t_s: f64) -> Result<(), Fault> {
        let Some(step_s) = self.last_s.replace(t_s).map(|last_s| t_s - last_s) else {
            return Ok(());
        };
        if step_s == 0.0 {
            self.repeats = self.repeats.saturating_add(1);
        } else if step_s < 0.0 {
            self.backward_steps += 1;
        } else if is_slow(step_s) {
            (self.slow_steps, self.backward_steps) = (self.slow_steps + 1, 0);
        } else {
            (self.slow_steps, self.backward_steps, self.repeats) = (0, 0, 0);
        }
        let is_coarse = self.repeats >= SLOW_STEPS;
        match (self.slow_steps, self.backward_steps) {
            (_, SLOW_STEPS..) => Err(Fault::Backwards),
            (2.., _) if is_coarse => Err(Fault::CoarseTimes(step_s)),
            (SLOW_STEPS.., _) => Err(Fault::TooSlow(step_s)),
            _ => Ok(()),
        }
    }
}
