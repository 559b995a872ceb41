//! The Sense HAT, or a recording in its place: a thread for each sensor.

mod chip;
mod error;
mod fifo;
mod lsm9ds1;
mod motion;
mod playback;
mod resample;
#[cfg(test)]
mod simulated_chip;
mod supervisor;
mod surroundings;
mod vetting;

use protocol::status::SensorStatus;
use signals::Reading;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use supervisor::{Control, Demand, Sensor};

/// Where readings come from.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// The Sense HAT's bus.
    pub i2c_bus: PathBuf,
    /// A file or FIFO to play in place of the Sense HAT.
    pub recording: Option<PathBuf>,
    /// How many times faster than real time the recording plays.
    pub speed: f64,
}

/// News from a sensor.
#[derive(Clone, Debug)]
pub enum Event {
    /// Readings from one sensor, oldest first.
    Readings(Vec<Reading>),
    /// A sensor's status changed. Each loss is reported once.
    Changed {
        /// The new status.
        status: SensorStatus,
        /// Whether it feeds the motion signal, so that losing it is a challenge.
        judges: bool,
    },
}

/// The running sensors. No method waits for a device.
///
/// Dropping this stops them: a call of the sink that is under way is their last.
pub struct Sensors(Arc<Control>);

impl Sensors {
    /// Starts the sensors, asleep. A sink that blocks holds up only the sensor that called it.
    pub fn start(
        settings: Settings,
        sink: impl Fn(Event) + Send + Sync + 'static,
    ) -> io::Result<Self> {
        let sensors = Self(Control::new(sink));
        for sensor in settings.sensors() {
            sensor.spawn(Arc::clone(&sensors.0))?;
        }
        Ok(sensors)
    }

    /// Wakes the sensors, or powers them down.
    pub fn set_awake(&self, awake: bool) {
        self.0
            .demand(if awake { Demand::Work } else { Demand::Sleep });
    }
}

impl Drop for Sensors {
    fn drop(&mut self) {
        self.0.demand(Demand::Stop);
    }
}

impl From<&policy::config::Sensors> for Settings {
    fn from(config: &policy::config::Sensors) -> Self {
        Self {
            i2c_bus: config.i2c_bus.clone(),
            recording: config.recording.clone(),
            speed: config.speed,
        }
    }
}

impl Settings {
    fn sensors(self) -> Vec<Sensor> {
        if let Some(path) = self.recording {
            return vec![playback::sensor(path, self.speed)];
        }
        let field = motion::LatestField::default();
        vec![
            motion::sensor(self.i2c_bus.clone(), field.clone()),
            motion::magnetometer(self.i2c_bus.clone(), field),
            surroundings::sensor(self.i2c_bus),
        ]
    }
}

#[cfg(test)]
mod tests;
