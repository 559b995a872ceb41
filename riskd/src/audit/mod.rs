//! The audit trail: JSON lines in files of bounded size and age, and the same lines in syslog.

mod flood;
mod record;
mod trail;

pub use record::{Record, What};
pub use trail::files;

use crate::Paths;
use crate::disk::Disk;
use crate::ledger::Ledger;
use anyhow::Context;
use blake2::{Blake2s256, Digest};
use flood::Flood;
use parking_lot::Mutex;
use policy::config;
use std::collections::VecDeque;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const RECENT_DECISIONS: usize = 32;
const EXPIRE_EVERY_S: u64 = 3600;

pub(crate) struct Audit {
    folder: PathBuf,
    disk: Disk,
    ledger: Arc<Ledger>,
    host: Option<String>,
    device: Option<String>,
    boot: Option<String>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sequence: u64,
    flood: Flood,
    decisions: VecDeque<Record>,
    expired_s: Option<u64>,
}

impl Audit {
    pub fn open(paths: &Paths, disk: Disk, ledger: Arc<Ledger>) -> Arc<Self> {
        let state = State {
            sequence: trail::last_sequence(&paths.audit()).unwrap_or_default(),
            ..State::default()
        };
        Arc::new(Self {
            folder: paths.audit(),
            disk,
            ledger,
            host: word_in(&paths.at("/etc/hostname")),
            device: word_in(&paths.at("/etc/machine-id")).map(|id| device_id(&id)),
            boot: word_in(Path::new("/proc/sys/kernel/random/boot_id")),
            state: Mutex::new(state),
        })
    }

    pub fn write(self: &Arc<Self>, record: Record, settings: &config::Audit) {
        let (what, now_s) = (record.what, self.ledger.now().as_secs());
        let synchronised = self.ledger.wall_time().is_some();
        // Held to the end, so that lines are written in the order of their numbers.
        let mut state = self.state.lock();
        let source = (record.uid, record.service.is_some());
        let is_free_to_cause = what == What::Allowed || what.is_objection();
        if is_free_to_cause && state.flood.is_over(source, now_s) {
            return;
        }
        state.sequence = state.sequence.wrapping_add(1);
        let record = Record {
            synchronised: Some(synchronised),
            host: self.host.clone(),
            device: self.device.clone(),
            boot: self.boot.clone(),
            sequence: Some(state.sequence),
            clock_s: Some(now_s),
            ..record
        };
        let Ok(line) = serde_json::to_string(&record) else {
            return;
        };
        log::info!("{line}");
        if what.is_level() || what.is_objection() || what == What::Override {
            let excess = (state.decisions.len() + 1).saturating_sub(RECENT_DECISIONS);
            state.decisions.drain(..excess);
            state.decisions.push_back(record);
        }
        use What::{Challenge, Exported, Hold, Imported, Override, Unlock};
        let is_durable = matches!(
            what,
            Challenge | Hold | Unlock | Override | Exported | Imported
        );
        self.on_disk(settings, move |audit, settings| {
            let (file, has_erased) = trail::append(&audit.folder, line, room(settings))?;
            audit.note_erased(has_erased, "size", settings);
            if is_durable { file.sync_data() } else { Ok(()) }
        });
    }

    /// Erases what has been kept long enough, if that is due, by the device's own clock.
    pub fn expire(self: &Arc<Self>, settings: &config::Audit) {
        let now_s = self.ledger.now().as_secs();
        let expired_s = &mut self.state.lock().expired_s;
        if expired_s.is_some_and(|then_s| now_s.abs_diff(then_s) < EXPIRE_EVERY_S) {
            return;
        }
        *expired_s = Some(now_s);
        self.on_disk(settings, move |audit, settings| {
            let has_erased = trail::close_old(&audit.folder, now_s, room(settings))?;
            audit.note_erased(has_erased, "size", settings);
            let before_s = now_s.saturating_sub(settings.keep.as_secs());
            let has_erased = trail::erase_before(&audit.folder, before_s)?;
            audit.note_erased(has_erased, "age", settings);
            Ok(())
        });
    }

    /// Whether this device has ever written a record.
    pub fn has_begun(&self) -> bool {
        self.state.lock().sequence > 0
    }

    /// Oldest first.
    pub fn recent_decisions(&self) -> Vec<Record> {
        self.state.lock().decisions.iter().cloned().collect()
    }

    /// This record also carries the count on, when all before it have gone.
    fn note_erased(self: &Arc<Self>, has_erased: bool, reason: &str, settings: &config::Audit) {
        if has_erased {
            self.write(Record::new(What::Trimmed).because(reason), settings);
        }
    }

    fn on_disk(
        self: &Arc<Self>,
        settings: &config::Audit,
        job: impl FnOnce(&Arc<Self>, &config::Audit) -> io::Result<()> + Send + 'static,
    ) {
        let (audit, settings) = (Arc::clone(self), settings.clone());
        self.disk.run(move || {
            let folder = audit.folder.display();
            job(&audit, &settings)
                .with_context(|| format!("cannot write the audit trail in {folder}"))
        });
    }
}

fn room(settings: &config::Audit) -> u64 {
    u64::from(settings.max_megabytes) << 20
}

fn word_in(file: &Path) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut lines = text.lines().map(str::trim);
    let line = lines.find(|line| !line.is_empty() && !line.starts_with('#'));
    line.map(String::from)
}

/// systemd asks that the machine id itself never reach the network.
fn device_id(machine_id: &str) -> String {
    let hash = Blake2s256::digest(format!("riskauth {machine_id}"));
    hash.iter()
        .take(8)
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
