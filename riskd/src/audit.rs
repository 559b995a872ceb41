//! The audit trail: JSON lines in files of bounded size, and the same lines in syslog.

use crate::disk::{self, Disk};
use anyhow::Context;
use jiff::Timestamp;
use parking_lot::Mutex;
use policy::Route;
use policy::request::Assessment;
use protocol::{Level, Uid, display_as_serialized};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

const FILES: u32 = 8;
/// Requests cost their caller nothing, so a flood of them could push the real story out.
const REFUSALS_A_MINUTE: u32 = 30;

/// What happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum What {
    /// riskd started, or took a new configuration.
    Configured,
    /// A configuration had a mistake.
    ConfigRefused,
    /// A password was right.
    PasswordAccepted,
    /// A password was wrong.
    PasswordWrong,
    /// A directory password was changed.
    PasswordChanged,
    /// A request was refused, whatever its password.
    Refused,
    /// The access rules allowed a request.
    Allowed,
    /// They asked for the password again.
    Asked,
    /// Report mode: they would have asked.
    WouldAsk,
    /// Report mode: they would have refused.
    WouldRefuse,
    /// A user declared an emergency, to override a refusal.
    Override,
    /// A login session began.
    SessionOpened,
    /// The owner logged out from the lock screen.
    ShiftEnded,
    /// The level became medium.
    Challenge,
    /// The level became high.
    Hold,
    /// The level became low.
    Unlock,
    /// Report mode: the level would have become medium.
    WouldChallenge,
    /// Report mode: the level would have become high.
    WouldHold,
    /// A user's heartbeat was recorded.
    HeartEnrolled,
    /// A heartbeat at a hold was someone else's, or a replay.
    HeartRefused,
    /// The waits that wrong passwords had brought were lifted.
    Pardoned,
    /// What riskd had learnt about a user was erased.
    Forgotten,
    /// The directory went away or came back.
    Directory,
}

display_as_serialized!(What);

/// One line of the trail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The version of this format.
    pub version: u32,
    /// The wall clock, for what it is worth.
    pub time: Timestamp,
    /// Whom it is about.
    pub who: Option<String>,
    /// Their user id.
    pub uid: Option<Uid>,
    /// What happened.
    pub what: What,
    /// Their level afterwards.
    pub level: Option<Level>,
    /// Why.
    pub reason: Option<String>,
    /// Who asked for it, if that was someone else.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub by: Option<String>,
    /// The PAM service.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service: Option<String>,
    /// Where the request came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<Route>,
    /// The remote host.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rhost: Option<String>,
    /// How the access rules judged it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<Assessment>,
}

impl Record {
    pub(crate) fn new(what: What) -> Self {
        Self {
            version: 1,
            time: Timestamp::now(),
            who: None,
            uid: None,
            what,
            level: None,
            reason: None,
            by: None,
            service: None,
            route: None,
            rhost: None,
            access: None,
        }
    }

    pub(crate) fn because(self, reason: impl ToString) -> Self {
        let reason = Some(reason.to_string());
        Self { reason, ..self }
    }
}

/// The trail's files, oldest first. Some may not exist.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let older = (1..FILES).rev().map(|age| format!("audit.{age}.jsonl"));
    let names = older.chain(["audit.jsonl".into()]);
    names.map(|name| folder.join(name)).collect()
}

/// A user, and whether it came through PAM: an application that polls must not hide their sudo.
type Source = (Option<Uid>, bool);

pub(crate) struct Audit {
    folder: PathBuf,
    disk: Disk,
    refusals: Mutex<(Instant, HashMap<Source, u32>)>,
}

impl Audit {
    pub fn new(folder: PathBuf, disk: Disk) -> Self {
        let refusals = Mutex::new((Instant::now(), HashMap::new()));
        Self {
            folder,
            disk,
            refusals,
        }
    }

    pub fn write(&self, record: &Record, max_megabytes: u32) {
        use What::{Allowed, Asked, Refused, WouldAsk, WouldRefuse};
        let is_cheap = matches!(
            record.what,
            Allowed | Asked | Refused | WouldAsk | WouldRefuse
        );
        if is_cheap && self.is_flood((record.uid, record.service.is_some())) {
            return;
        }
        let Ok(line) = serde_json::to_string(record) else {
            return;
        };
        log::info!("{line}");
        let durable = matches!(
            record.what,
            What::Challenge | What::Hold | What::Unlock | What::Override
        );
        let file_limit = (u64::from(max_megabytes) << 20) / u64::from(FILES);
        let folder = self.folder.clone();
        self.disk.run(move || {
            append(&folder, line, file_limit)
                .and_then(|file| if durable { file.sync_data() } else { Ok(()) })
                .with_context(|| format!("cannot write the audit trail in {}", folder.display()))
        });
    }

    fn is_flood(&self, source: Source) -> bool {
        let (since, counts) = &mut *self.refusals.lock();
        if since.elapsed() > Duration::from_secs(60) {
            (*since, *counts) = (Instant::now(), HashMap::new());
        }
        let count = counts.entry(source).or_default();
        *count = count.saturating_add(1);
        *count > REFUSALS_A_MINUTE
    }
}

fn append(folder: &Path, mut line: String, file_limit: u64) -> io::Result<File> {
    disk::create_folder(folder, 0o700)?;
    let open = || {
        let mut options = File::options();
        options.read(true).append(true).create(true).mode(0o600);
        options.open(folder.join("audit.jsonl"))
    };
    let mut file = open()?;
    let length = file.metadata()?.len();
    line.push('\n');
    if length + line.len() as u64 >= file_limit {
        let files = files(folder);
        for (older, newer) in files.iter().zip(files.iter().skip(1)) {
            if newer.exists() {
                fs::rename(newer, older)?;
            }
        }
        file = open()?;
    } else if let Some(end) = length.checked_sub(1) {
        // A power cut can leave half a line, which must not swallow this one.
        let mut last = [0];
        file.read_exact_at(&mut last, end)?;
        if last != *b"\n" {
            line.insert(0, '\n');
        }
    }
    file.write_all(line.as_bytes())?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trail(folder: &Path) -> String {
        let texts = files(folder).into_iter().map(fs::read_to_string);
        texts.flatten().collect()
    }

    #[test]
    fn the_trail_stays_bounded_and_keeps_its_newest_lines_in_order() {
        let folder = tempfile::tempdir().unwrap();
        for number in 1000..2000 {
            append(folder.path(), number.to_string(), 100).unwrap();
        }
        let trail = trail(folder.path());
        assert!((600..=800).contains(&trail.len()), "{}", trail.len());
        let numbers = trail.lines().rev().map(|line| line.parse::<u32>().unwrap());
        assert!(
            numbers
                .zip((0..2000).rev())
                .all(|(found, expected)| found == expected)
        );
    }

    #[test]
    fn a_torn_line_does_not_swallow_the_next() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("audit.jsonl"), "{\"ver").unwrap();
        append(folder.path(), "{}".into(), 100).unwrap();
        assert_eq!(trail(folder.path()), "{\"ver\n{}\n");
    }

    #[test]
    fn one_users_flood_of_refusals_hides_nobody_elses() {
        let audit = Audit::new(PathBuf::new(), Disk::start().unwrap());
        let kept = (0..1000)
            .filter(|_| !audit.is_flood((Some(1), false)))
            .count();
        assert_eq!(kept, REFUSALS_A_MINUTE as usize);
        assert!(!audit.is_flood((Some(2), false)) && !audit.is_flood((Some(1), true)));
    }
}
