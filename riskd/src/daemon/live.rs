//! What `riskctl watch` is told.

use super::Daemon;
use crate::audit::Record;
use protocol::live::{Live, Readings};

impl Daemon {
    pub async fn live(&self) -> Live<Record> {
        let status = self.status(None).await;
        let (latest, config) = (self.watcher.snapshot().latest, self.config());
        let air = latest.surroundings.unwrap_or_default();
        Live {
            status,
            medium: config.risk.medium,
            high: config.risk.high,
            readings: Readings {
                accel_g: latest.motion.map(|motion| motion.accel_g),
                gyro_rads: latest.motion.map(|motion| motion.gyro_rads),
                mag_ut: latest.motion.and_then(|motion| motion.mag_ut),
                orientation_deg: latest.motion.and_then(|motion| motion.orientation_deg),
                pressure_hpa: air.pressure_hpa,
                humidity_pct: air.humidity_pct,
                temperature_c: air.temperature_c,
            },
            decisions: self.audit.recent_decisions(),
        }
    }
}
