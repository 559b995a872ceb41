//! The hours of use in the audit trail, which its challenges are measured against.

use super::Daemon;
use crate::audit::{Record, What};
use crate::directory::Key;
use protocol::Uid;
use std::time::Duration;

const RECORD_EVERY: Duration = Duration::from_secs(15 * 60);

/// Use that has no record yet.
pub struct Usage {
    uid: Uid,
    time: Duration,
}

impl Daemon {
    /// Adds time for whoever has the device unlocked. A change of user closes the last one's count.
    pub(super) fn count_use(&self, user: Option<Uid>, time: Duration) {
        let mut usage = self.usage.lock();
        let closed = usage.take_if(|open| Some(open.uid) != user || open.time >= RECORD_EVERY);
        if let Some(uid) = user {
            let time_so_far = usage.as_ref().map_or(Duration::ZERO, |open| open.time);
            let time = time_so_far + time;
            *usage = Some(Usage { uid, time });
        }
        drop(usage);
        if let Some(Usage { uid, time }) = closed {
            self.audit(Record {
                who: self.account(&Key::Id(uid)).map(|account| account.name),
                uid: Some(uid),
                seconds: Some(time.as_secs_f64().round() as u64),
                ..Record::new(What::Used)
            });
        }
    }
}
