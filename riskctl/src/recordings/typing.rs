//! The `typing` signal on files.

use super::keys;
use crate::progress;
use crate::terminal::{say, warn};
use anyhow::{Context, ensure};
use signals::keys::Key;
use signals::typing::{Judge, Log, Population, Sums, Template, Timing};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const FEWEST_KEYS: usize = 50;

/// A row of timings without order, as in the IKDD data set.
#[derive(serde::Deserialize)]
struct Timings {
    user: String,
    log: String,
    key1: u32,
    /// 0 where the values are holds.
    key2: u32,
    values_ms: String,
}

/// Returns what to tell the user once the profile is written, such as "1500 keys".
pub fn enroll(template: &mut Template, files: &[PathBuf]) -> anyhow::Result<String> {
    let mut all = Sums::default();
    for keys in progress::map("Reading", files, |path| keys::typed(path)) {
        all.add(&Sums::of(&keys?));
    }
    ensure_enough(&all)?;
    template.learn_change(&all);
    let missing = Template::ENOUGH_KEYS.saturating_sub(template.keys());
    if missing > 0 {
        say!("The profile needs {missing} more keys before a device would act on it.")?;
    }
    Ok(format!("{} keys", all.keys()))
}

/// Warns of a template that is still learning.
pub fn judge(template: &Template) -> Judge {
    if template.keys() < Template::ENOUGH_KEYS {
        warn(
            "the profile has too few keys for a device to act on its evidence; \
             add more with `riskctl enroll`",
        );
    }
    Judge::new(template)
}

/// The evidence of a whole file as one window.
pub fn score(judge: &Judge, path: &Path) -> anyhow::Result<f64> {
    let sums = Sums::of(&keys::typed(path)?);
    ensure_enough(&sums).with_context(|| path.display().to_string())?;
    Ok(judge.evidence(&sums))
}

/// A population model of a file of [`Timings`], and how many people that holds.
pub fn fit(path: &Path) -> anyhow::Result<(usize, Vec<u8>)> {
    let people = read_logs(path).with_context(|| {
        let path = path.display();
        format!("cannot read {path} as rows of user,log,key1,key2,values_ms")
    })?;
    Ok((people.len(), Population::fit(&people)?.to_bytes()))
}

fn ensure_enough(sums: &Sums) -> anyhow::Result<()> {
    let keys = sums.keys();
    ensure!(
        keys >= FEWEST_KEYS,
        "a person typed {keys} keys, and {FEWEST_KEYS} are needed"
    );
    Ok(())
}

fn read_logs(path: &Path) -> anyhow::Result<Vec<Vec<Log>>> {
    let mut people = BTreeMap::<_, BTreeMap<_, Log>>::new();
    let mut csv = csv::Reader::from_path(path)?;
    // The rows alone would hide an error here.
    csv.headers()?;
    for row in csv.deserialize() {
        let row: Timings = row?;
        let (first, second) = (windows_key(row.key1), windows_key(row.key2));
        let log = people
            .entry(row.user)
            .or_default()
            .entry(row.log)
            .or_default();
        for text in row.values_ms.split_whitespace() {
            let ms = text
                .parse()
                .with_context(|| format!("{text:?} is not a number"))?;
            log.extend(match row.key2 {
                0 => Timing::hold(first, ms),
                _ => Timing::step(first, second, ms),
            });
        }
    }
    let logs = people
        .into_values()
        .map(|logs| logs.into_values().collect());
    Ok(logs.collect())
}

/// The key of a Windows virtual-key code. Those that the model does not tell apart get codes
/// that Linux does not use.
fn windows_key(code: u32) -> Key {
    let name = match code {
        8 => "backspace".into(),
        16 | 160 => "leftshift".into(),
        161 => "rightshift".into(),
        32 => "space".into(),
        65..=90 => char::from(code as u8).to_string(),
        188 => "comma".into(),
        190 => "dot".into(),
        _ => String::new(),
    };
    Key::named(&name).unwrap_or(Key(0x8000 | code as u16))
}
