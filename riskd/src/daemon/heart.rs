//! Each user's heartbeat: its enrolment, and its offer at a hold.

use super::{Account, Daemon};
use crate::audit::{Record, What};
use crate::disk;
use policy::Restriction;
use protocol::Uid;
use signals::Profile;
use signals::heart::{Beats, THRESHOLD, Template, Trace};

const TRIES: u32 = 5;

impl Daemon {
    /// The tries that a held user has left. There are none without a sensor or an enrolment.
    pub fn heart_tries(&self, uid: Uid) -> u32 {
        let is_offered = self.config().heart.port.is_some()
            && matches!(
                self.device.ledger.restriction(uid),
                Some(Restriction::Held { .. })
            )
            && self.paths.heart(uid).exists();
        let used = self.device.ledger.lock().heart_tries.get(&uid).copied();
        TRIES.saturating_sub(used.unwrap_or_default()) * u32::from(is_offered)
    }

    /// Uses up a try, on the card, and then says why these beats prove nothing, if they do not.
    pub async fn doubt_beats(&self, uid: Uid, beats: Beats) -> Option<&'static str> {
        *self
            .device
            .ledger
            .lock()
            .heart_tries
            .entry(uid)
            .or_default() += 1;
        self.device.ledger.save();
        self.guard_screen();
        let judge = move |template: &mut Template| {
            let doubt = if template.is_replay(&beats) {
                Some("the heartbeat is a replay")
            } else {
                (template.evidence(&beats) < THRESHOLD).then_some("the heartbeat is someone else's")
            };
            // Even one that fails: another stretch of the same recording might not.
            template.remember(&beats);
            doubt
        };
        self.with_heart(uid, judge).await.unwrap_or_else(|error| {
            log::error!("{error:#}");
            Some("the heartbeat cannot be stored")
        })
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
        self.with_heart(account.uid, move |template| template.enroll(&beats))
            .await?;
        self.audit(Record {
            by: Some(by.into()),
            ..account.record(What::HeartEnrolled)
        });
        self.disk.flush().await;
        Ok(())
    }

    /// Reads, changes and writes a template as one job, so that nothing comes between.
    pub(super) async fn with_heart<T: Send + 'static>(
        &self,
        uid: Uid,
        change: impl FnOnce(&mut Template) -> T + Send + 'static,
    ) -> anyhow::Result<T> {
        let path = self.paths.heart(uid);
        let job = move || {
            let stored = disk::load_with(&path, |bytes| Ok(Profile::from_bytes(bytes)?));
            let mut profile = stored.unwrap_or_default();
            let result = change(&mut profile.heart);
            if profile.heart.is_enrolled() {
                disk::write(&path, &profile.to_bytes(), 0o600)?;
            }
            Ok(result)
        };
        self.disk.attempt(job).await
    }
}
