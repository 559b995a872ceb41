//! The companion signal: whether two devices move together.

use crate::Reading;

/// Two devices' readings as they arrive, and the doubt that they are still together.
#[derive(Clone, Debug, Default)]
pub struct Pair {
    /// Each device's mean departure from 1 g, and when it was last heard.
    sides: [(f64, f64); 2],
    doubt: f64,
}

impl Pair {
    /// Takes a reading of this device. `arrived_s` is on one monotonic clock for both devices.
    pub fn own(&mut self, reading: &Reading, arrived_s: f64) {
        hear(&mut self.sides[0], reading, arrived_s);
        let [(own_g, _), (other_g, heard_s)] = self.sides;
        if reading.motion.is_some() && arrived_s - heard_s < 3.0 {
            let is_apart = own_g.max(other_g) > 0.08 && own_g.min(other_g) < 0.02;
            self.doubt = (self.doubt + if is_apart { 0.002 } else { -0.001 }).clamp(0.0, 1.0);
        }
    }

    /// Takes a reading of the companion.
    pub fn other(&mut self, reading: &Reading, arrived_s: f64) {
        hear(&mut self.sides[1], reading, arrived_s);
    }

    /// The risk that the two are apart, from 0 to 1.
    pub fn doubt(&self) -> f64 {
        self.doubt
    }

    /// Clears the doubt, and keeps the clocks' alignment.
    pub fn acquit(&mut self) {
        self.doubt = 0.0;
    }
}

fn hear((level_g, heard_s): &mut (f64, f64), reading: &Reading, arrived_s: f64) {
    let force = reading.motion.map(|motion| motion.accel_g.map(f64::from));
    if let Some(g) = force
        .map(|[x, y, z]| x.hypot(y).hypot(z))
        .filter(|g| *g < 28.0)
    {
        *level_g += 0.03 * ((g - 1.0).abs() - *level_g);
        *heard_s = arrived_s;
    }
}
