//! A device's clock, as the arrival of its readings shows it.

use crate::Reading;

/// How much faster or slower one device's clock may run than the other's.
pub const MAX_DRIFT: f64 = 0.06;
/// A longer step forwards is a restart, or as good as one.
pub const LONGEST_GAP_S: f64 = 5.0;
/// What arrives later than this, beyond the quickest, says nothing.
const LATEST_S: f64 = 3.0;

/// Delay only ever adds, so the quickest of the recent readings shows the offset best.
#[derive(Clone, Copy, Debug, Default)]
pub struct Clock {
    latest_s: Option<f64>,
    /// What turns the device's time into the time of the quickest arrival.
    pub offset_s: f64,
    /// Whether the last reading was held up for too long.
    pub is_late: bool,
}

impl Clock {
    pub fn hear(&mut self, t_s: f64, arrived_s: f64) {
        let steps = -Reading::MAX_DISORDER_S..=LONGEST_GAP_S;
        let step_s = self.latest_s.map(|latest_s| t_s - latest_s);
        let step_s = step_s.filter(|step_s| steps.contains(step_s));
        let drifted_s = step_s.map_or(f64::INFINITY, |s| self.offset_s + MAX_DRIFT * s.max(0.0));
        self.latest_s = Some(t_s - step_s.unwrap_or_default().min(0.0));
        self.offset_s = drifted_s.min(arrived_s - t_s);
        self.is_late = arrived_s - t_s - self.offset_s > LATEST_S;
    }
}
