//! Profiles that leave for another device, or come from one.
//!
//! The password's rhythm stays: its key is a hash of the password, so a copy would let its holder
//! test guesses.

use super::{Account, Daemon};
use crate::audit::{Record, What};
use crate::directory::Key;
use crate::disk;
use crate::watcher::Command;
use anyhow::{Context, bail, ensure};
use protocol::Uid;
use signals::Profile;
use tokio::sync::oneshot;

impl Daemon {
    /// What has been stored of a user.
    pub async fn export(&self, account: &Account, by: &str) -> anyhow::Result<Profile> {
        let profile = self.stored(account).await?;
        ensure!(
            profile != Profile::default(),
            "this device has learnt nothing of {} yet",
            account.name
        );
        self.audit_transfer(account, What::Exported, by).await;
        Ok(profile)
    }

    /// Makes this a user's profile. They need not have logged in here yet.
    pub async fn import(
        &self,
        name: &str,
        mut profile: Profile,
        replace: bool,
        by: &str,
    ) -> anyhow::Result<()> {
        if let Some(realm) = self.realm() {
            realm.user(&Key::Name(name.into())).await;
        }
        let account = self.target(name)?;
        ensure!(account.uid != 0, "root is never watched");
        ensure!(
            replace || self.stored(&account).await? == Profile::default(),
            "this device has a profile of {} already: add --replace to overwrite it",
            account.name
        );
        // A refused write is tried again, and would overwrite this profile.
        if let Some(fault) = self.storage_fault() {
            bail!("state cannot be saved: {fault}");
        }
        self.note_person(&account);
        let today = policy::day_of(self.device.ledger.now());
        profile.motion.redate(today);
        profile.password = Default::default();
        let heart = std::mem::take(&mut profile.heart);

        self.replace_profile(account.uid, profile).await?;
        self.audit_transfer(&account, What::Imported, by).await;
        // A file with no heartbeat leaves the one that was enrolled here.
        if heart.is_enrolled() {
            self.with_heart(account.uid, |stored| stored.adopt(heart))
                .await?;
        }
        Ok(())
    }

    async fn replace_profile(&self, uid: Uid, profile: Profile) -> anyhow::Result<()> {
        let (done, outcome) = oneshot::channel();
        self.watcher
            .send(Command::Replace(uid, profile.into(), done));
        self.follow();
        outcome.await?
    }

    async fn stored(&self, account: &Account) -> anyhow::Result<Profile> {
        if self.has_inherited_uid(account) {
            return Ok(Profile::default());
        }
        self.watcher.flush().await;
        let (profile, heart) = (
            self.paths.profile(account.uid),
            self.paths.heart(account.uid),
        );
        let read = |path: &std::path::Path| {
            let bytes = disk::read(path, Profile::MAX_BYTES as u64)?;
            let profile = bytes.as_deref().map(Profile::from_bytes).transpose();
            anyhow::Ok(
                profile
                    .with_context(|| path.display().to_string())?
                    .unwrap_or_default(),
            )
        };
        let both = move || {
            Ok(Profile {
                heart: read(&heart)?.heart,
                ..read(&profile)?
            })
        };
        self.disk.attempt(both).await
    }

    async fn audit_transfer(&self, account: &Account, what: What, by: &str) {
        self.audit(Record {
            by: Some(by.into()),
            ..account.record(what)
        });
        self.disk.flush().await;
    }
}
