//! The trail's files: `audit.jsonl`, and before it `audit.1.jsonl`, `audit.2.jsonl` and so on.

use super::Record;
use crate::disk;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

/// A file is closed at this share of the room, so that making room erases little.
const FILES_IN_ROOM: u64 = 8;
/// Or after this long, so that no record outstays its time by more.
const DAY_S: u64 = 86_400;
/// Enough of a file's end to hold its last record.
const TAIL_BYTES: u64 = 1 << 15;

/// The trail's files, oldest first.
pub fn files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let ages = ages(folder)?.into_iter();
    Ok(ages.map(|age| path(folder, age)).collect())
}

/// The sequence number of the last record.
pub fn last_sequence(folder: &Path) -> Option<u64> {
    let files = files(folder).ok()?;
    files.iter().rev().find_map(|file| last(file)?.sequence)
}

/// Adds a line. Returns the file, and whether the oldest had to go to keep within `room` bytes.
pub fn append(folder: &Path, mut line: String, room: u64) -> io::Result<(File, bool)> {
    disk::create_folder(folder, 0o700)?;
    let open = || {
        let mut options = File::options();
        options.read(true).append(true).create(true).mode(0o600);
        options.open(path(folder, 0))
    };
    let (mut file, mut has_erased) = (open()?, false);
    let length = file.metadata()?.len();
    line.push('\n');
    if length + line.len() as u64 >= room / FILES_IN_ROOM {
        has_erased = close(folder, room)?;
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
    Ok((file, has_erased))
}

/// Closes a file that is a day old. Returns whether the oldest had to go.
pub fn close_old(folder: &Path, now_s: u64, room: u64) -> io::Result<bool> {
    let lines = File::open(path(folder, 0)).map(|file| BufReader::new(file).split(b'\n'));
    let lines = lines.into_iter().flatten().map_while(Result::ok);
    let begun_s = lines.filter_map(|line| parse(&line)?.clock_s).next();
    match begun_s {
        Some(begun_s) if begun_s.abs_diff(now_s) >= DAY_S => close(folder, room),
        _ => Ok(false),
    }
}

/// Erases the closed files that end before `before_s`. Returns whether there were any.
///
/// Records without a clock, from release 0.1.0, go with the first file that has one.
pub fn erase_before(folder: &Path, before_s: u64) -> io::Result<bool> {
    let mut closed = files(folder)?;
    closed.retain(|file| *file != path(folder, 0));
    let has_expired = |file: &PathBuf| {
        let end_s = last(file).and_then(|record| record.clock_s);
        end_s.is_some_and(|end_s| end_s < before_s)
    };
    closed.truncate(closed.iter().rposition(has_expired).map_or(0, |at| at + 1));
    closed.iter().try_for_each(fs::remove_file)?;
    Ok(!closed.is_empty())
}

/// Moves each file back by one, and erases those that leave no room for a new one.
fn close(folder: &Path, room: u64) -> io::Result<bool> {
    let ages = ages(folder)?;
    let size = |age: &u32| path(folder, *age).metadata().map_or(0, |file| file.len());
    let mut needed = room / FILES_IN_ROOM + ages.iter().map(size).sum::<u64>();
    let has_erased = needed > room;
    for age in ages {
        if needed > room {
            needed = needed.saturating_sub(size(&age));
            fs::remove_file(path(folder, age))?;
        } else {
            fs::rename(path(folder, age), path(folder, age.saturating_add(1)))?;
        }
    }
    Ok(has_erased)
}

fn path(folder: &Path, age: u32) -> PathBuf {
    match age {
        0 => folder.join("audit.jsonl"),
        _ => folder.join(format!("audit.{age}.jsonl")),
    }
}

fn ages(folder: &Path) -> io::Result<Vec<u32>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let age = |file: PathBuf| {
        let number = Path::new(file.file_stem()?).extension();
        let age = number.map_or(Some(0), |number| number.to_str()?.parse().ok())?;
        (file == path(folder, age)).then_some(age)
    };
    let mut ages = Vec::from_iter(entries.filter_map(|entry| age(entry.ok()?.path())));
    ages.sort_by_key(|&age| std::cmp::Reverse(age));
    Ok(ages)
}

fn last(file: &Path) -> Option<Record> {
    let (mut file, mut tail) = (File::open(file).ok()?, Vec::new());
    let start = file.metadata().ok()?.len().saturating_sub(TAIL_BYTES);
    file.seek(SeekFrom::Start(start)).ok()?;
    file.read_to_end(&mut tail).ok()?;
    tail.rsplit(|&byte| byte == b'\n').find_map(parse)
}

fn parse(line: &[u8]) -> Option<Record> {
    serde_json::from_slice(line).ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audit::What;

    const ROOM: u64 = 1 << 20;
    const FIRST_RELEASE: &str = r#"{"version":1,"time":"2027-01-02T10:41:07.2Z","who":"officer1","uid":20001,"what":"challenge","level":"medium","reason":"motion"}"#;

    fn trail(folder: &Path) -> String {
        let texts = files(folder).unwrap().into_iter().map(fs::read_to_string);
        texts.flatten().collect()
    }

    fn write_at(folder: &Path, clock_s: u64) {
        let record = Record {
            clock_s: Some(clock_s),
            sequence: Some(clock_s),
            ..Record::new(What::Used)
        };
        append(folder, serde_json::to_string(&record).unwrap(), ROOM).unwrap();
    }

    fn pass_days(folder: &Path, days: std::ops::Range<u64>) {
        for now_s in (days.start * DAY_S..days.end * DAY_S).step_by(6 * 3600) {
            close_old(folder, now_s, ROOM).unwrap();
            erase_before(folder, now_s.saturating_sub(30 * DAY_S)).unwrap();
            write_at(folder, now_s);
        }
    }

    #[test]
    fn the_trail_stays_bounded_and_keeps_its_newest_lines_in_order() {
        let folder = tempfile::tempdir().unwrap();
        for number in 1000..2000 {
            append(folder.path(), number.to_string(), 800).unwrap();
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
    fn a_record_stays_for_its_time_and_at_most_a_day_more() {
        let folder = tempfile::tempdir().unwrap();
        pass_days(folder.path(), 0..100);
        let trail = trail(folder.path());
        let oldest = parse(trail.lines().next().unwrap().as_bytes()).unwrap();
        let age_s = last_sequence(folder.path()).unwrap() - oldest.clock_s.unwrap();
        assert!((30 * DAY_S..=31 * DAY_S).contains(&age_s), "{age_s}");
    }

    #[test]
    fn records_of_the_first_release_open_and_stay_as_long_as_new_ones() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["audit.7.jsonl", "audit.jsonl"] {
            fs::write(folder.path().join(name), FIRST_RELEASE).unwrap();
        }
        assert_eq!(parse(FIRST_RELEASE.as_bytes()).unwrap().uid, Some(20001));
        pass_days(folder.path(), 500..530);
        assert_eq!(trail(folder.path()).matches(FIRST_RELEASE).count(), 2);
        pass_days(folder.path(), 530..532);
        assert!(!trail(folder.path()).contains(FIRST_RELEASE));
    }

    #[test]
    fn a_torn_line_swallows_neither_the_next_nor_the_count() {
        let folder = tempfile::tempdir().unwrap();
        write_at(folder.path(), 7);
        let torn = trail(folder.path()) + "{\"ver";
        fs::write(folder.path().join("audit.jsonl"), &torn).unwrap();
        assert_eq!(last_sequence(folder.path()), Some(7));
        append(folder.path(), "{}".into(), ROOM).unwrap();
        assert_eq!(trail(folder.path()), torn + "\n{}\n");
    }

    #[test]
    fn other_files_in_the_folder_are_no_part_of_it() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["audit.1.jsonl.gz", "audit.old.jsonl", "notes.2.txt", "x"] {
            fs::write(folder.path().join(name), "x").unwrap();
        }
        assert_eq!(trail(folder.path()), "");
    }
}
