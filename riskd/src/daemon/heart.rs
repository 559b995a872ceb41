//! Each user's heartbeat: its enrolment, and its offer at a hold.

use super::{Account, Daemon};
use crate::audit::{Record, What};
use crate::disk;
use policy::Restriction;
use protocol::{Reason, Uid};
use signals::Profile;
use signals::heart::{Beats, THRESHOLD, Template, Trace};

const TRIES: u32 = 5;

impl Daemon {
    /// The tries that a held user has left. There are none without a sensor or an enrolment.
    pub fn heart_tries(&self, uid: Uid) -> u32 {
        let is_offered = self.config().heart.port.is_some()
            && matches!(self.device.ledger.restriction(uid), Some(Restriction::Held { reason, .. }) if reason != Reason::Revoked)
            && self.paths.heart(uid).exists();
        let used = self.device.ledger.lock().heart_tries.get(&uid).copied();
        TRIES.saturating_sub(used.unwrap_or_default()) * u32::from(is_offered)
    }

    /// Uses up a try, on the card, and then says why these beats prove nothing, if they do not.
    pub async fn doubt_beats(&self, uid: Uid, beats: &Beats) -> Option<&'static str> {
        *self
            .device
            .ledger
            .lock()
            .heart_tries
            .entry(uid)
            .or_default() += 1;
        self.device.ledger.save();
        self.guard_screen();
        self.disk.flush().await;
        let mut template = self.heart(uid);
        if template.is_replay(beats) {
            return Some("the heartbeat is a replay");
        }
        if template.evidence(beats) < THRESHOLD {
            return Some("the heartbeat is someone else's");
        }
        template.remember(beats);
        self.save_heart(uid, template).await;
        None
    }

    /// Adds a recording to a user's enrolment.
    pub async fn enroll_heart(
        &self,
        account: &Account,
        trace: &Trace,
        by: &str,
    ) -> anyhow::Result<()> {
        anyhow::ensure!(account.uid != 0, "root is never held");
        let beats = Beats::find(trace)?;
        self.note_person(account);
        self.disk.flush().await;
        let mut template = self.heart(account.uid);
        template.enroll(&beats);
        self.audit(Record {
            by: Some(by.into()),
            ..account.record(What::HeartEnrolled)
        });
        self.save_heart(account.uid, template).await;
        Ok(())
    }

    fn heart(&self, uid: Uid) -> Template {
        let profile = disk::load_with(&self.paths.heart(uid), |bytes| {
            Ok(Profile::from_bytes(bytes)?)
        });
        profile.unwrap_or_default().heart
    }

    async fn save_heart(&self, uid: Uid, heart: Template) {
        let profile = Profile {
            heart,
            ..Profile::default()
        };
        self.disk
            .put(self.paths.heart(uid), Some(profile.to_bytes()));
        self.disk.flush().await;
    }
}
