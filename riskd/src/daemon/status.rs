//! What `riskctl status` is told.

use super::{Account, Daemon};
use crate::directory::{Health, Key};
use crate::exposure;
use crate::sessions::Session;
use policy::{Restriction, Route};
use protocol::status::{DirectoryStatus, OfflineStatus, Status, UserStatus, WatchStatus};
use protocol::{Level, Uid};
use std::collections::BTreeSet;

impl Daemon {
    /// Everything or, for `only` one ordinary user, their own standing without scores.
    pub async fn status(&self, only: Option<Uid>) -> Status {
        self.watcher.flush().await;
        let (settings, snapshot) = (self.settings.lock().clone(), self.watcher.snapshot());
        let logins = self.device.sessions.matching(Session::is_login);
        let mut uids: BTreeSet<_> = logins
            .iter()
            .map(|session| session.uid)
            .filter(|&uid| uid != 0)
            .collect();
        uids.extend(
            self.device
                .ledger
                .lock()
                .engine
                .restricted()
                .map(|(uid, _)| uid),
        );

        let accounts = only.map_or(uids, |uid| [uid].into()).into_iter();
        let accounts = accounts
            .filter(|_| settings.enabled)
            .filter_map(|uid| self.account(&Key::Id(uid)));
        let users = accounts.map(|account| {
            let watch = snapshot
                .watch
                .clone()
                .filter(|(uid, _)| *uid == account.uid);
            let watch = watch.map(|(_, watch)| {
                if only.is_some() {
                    without_scores(watch)
                } else {
                    watch
                }
            });
            self.user_status(account, watch)
        });
        let mut status = Status {
            enabled: settings.enabled,
            config_error: settings.error.clone(),
            unprotected: exposure::find(&self.paths)
                .iter()
                .filter(|_| settings.enabled)
                .map(|exposure| {
                    if only.is_some() {
                        exposure.kind().into()
                    } else {
                        exposure.to_string()
                    }
                })
                .collect(),
            directory: self.directory_status(),
            users: users.collect(),
            sensors: snapshot.sensors.into_values().collect(),
        };
        // What it shows must outlive a crash.
        self.disk.flush().await;
        let fault = self.storage_fault();
        status.unprotected.extend(fault.map(|why| match only {
            Some(_) => "state cannot be saved".into(),
            None => format!("state cannot be saved: {why}"),
        }));
        status
    }

    /// Why some state is not on the card.
    pub(super) fn storage_fault(&self) -> Option<String> {
        self.disk.fault().or(self.device.cache.disk.fault())
    }

    /// Whether a directory user could log in on the device with no server.
    pub fn offline_status(&self, account: &Account) -> OfflineStatus {
        let wrong = self
            .device
            .ledger
            .lock()
            .guesses
            .count(account.uid, Route::Device);
        let realm = self.realm().filter(|_| account.identity.is_some());
        match realm.map(|realm| realm.offline_allowance(account.uid, wrong)) {
            None => OfflineStatus::Always,
            Some(Ok(left)) => OfflineStatus::Seconds(left.as_secs()),
            Some(Err(why)) => OfflineStatus::Never(why.into()),
        }
    }

    fn user_status(&self, account: Account, watch: Option<WatchStatus>) -> UserStatus {
        let (restriction, now) = (self.restriction(account.uid), self.device.ledger.now());
        UserStatus {
            mode: self.mode(&account),
            supervisor: self.config().is_supervisor(&account.groups),
            level: restriction.map_or(Level::Low, Restriction::level),
            reason: restriction.map(Restriction::reason),
            tries_left: restriction.and_then(|state| state.tries_left(&self.config())),
            wait_s: restriction
                .and_then(|state| state.wait(now))
                .map(|wait| wait.as_secs() + 1),
            watch,
            uid: account.uid,
            name: account.name,
        }
    }

    fn directory_status(&self) -> Option<DirectoryStatus> {
        let (online, detail) = match &*self.realm()?.directory.health().borrow() {
            Health::Online(server) => (true, server.to_string()),
            Health::Untried => (false, "connecting".into()),
            Health::Slow => (false, "an answer is overdue".into()),
            Health::Offline(fault) => (false, format!("{fault}. {}", fault.fix)),
        };
        Some(DirectoryStatus { online, detail })
    }
}

fn without_scores(mut watch: WatchStatus) -> WatchStatus {
    (watch.risk, watch.moved_by) = (None, None);
    watch
        .signals
        .iter_mut()
        .for_each(|signal| (signal.risk, signal.evidence) = (None, None));
    watch
}
