//! The surroundings signal within a watch: a sudden change weighs for a while.

use crate::risk::Tally;
use signals::Reading;
use signals::surroundings::Air;

const WEIGHS_S: f64 = 60.0;
/// Three windows of motion overlap each moment, and an event is no window among many like it.
const WEIGHT: f64 = 3.0;

#[derive(Clone, Debug, Default)]
pub struct AirWatch {
    pub tally: Tally,
    air: Air,
    weighs_s: f64,
}

impl AirWatch {
    pub fn reading(&mut self, reading: &Reading) {
        if let Some(evidence) = self.air.evidence(reading) {
            (self.tally, self.weighs_s) = (Tally::default(), WEIGHS_S);
            self.tally.add_event(WEIGHT * evidence);
        }
    }

    /// A change that has helped to raise the level stays until that is settled.
    pub fn pass(&mut self, step_s: f64, may_fade: bool) {
        self.weighs_s -= step_s;
        if self.weighs_s <= 0.0 && may_fade {
            self.tally = Tally::default();
        }
    }
}
