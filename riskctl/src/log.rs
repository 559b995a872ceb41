//! `riskctl log`. It reads the files, so it works while riskd does not.

use crate::terminal::{printable, warn};
use anyhow::Context;
use jiff::tz::TimeZone;
use riskd::Paths;
use riskd::audit::{self, Record};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};

pub fn show(json: bool, paths: &Paths) -> anyhow::Result<()> {
    let (mut output, zone) = (BufWriter::new(io::stdout().lock()), TimeZone::system());
    read(paths, |line, record| match json {
        true => output.write_all(line).and_then(|()| writeln!(output)),
        false => writeln!(output, "{}", printable(&describe(&record, &zone))),
    })?;
    Ok(output.flush()?)
}

/// Gives each record with its line, oldest first.
pub fn read(
    paths: &Paths,
    mut visit: impl FnMut(&[u8], Record) -> io::Result<()>,
) -> anyhow::Result<()> {
    for path in audit::files(&paths.audit())? {
        let file = match File::open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            file => {
                file.with_context(|| format!("cannot read {}, which is for root", path.display()))?
            }
        };
        for (line, number) in BufReader::new(file).split(b'\n').zip(1..) {
            let line = line?;
            match serde_json::from_slice(&line) {
                Ok(record) => visit(&line, record)?,
                Err(_) => warn(&format!("{}, line {number} is damaged", path.display())),
            }
        }
    }
    Ok(())
}

pub fn describe(record: &Record, zone: &TimeZone) -> String {
    let time = record.time.to_zoned(zone.clone()).strftime("%F %T");
    let who = record.who.clone().or(record.uid.map(|uid| uid.to_string()));
    let details = [
        record
            .service
            .clone()
            .or_else(|| Some(record.access.as_ref()?.resource.clone())),
        record.rhost.as_ref().map(|host| format!("from {host}")),
        record.reason.clone(),
        record.by.as_ref().map(|name| format!("by {name}")),
    ];
    let details: Vec<_> = details.into_iter().flatten().collect();
    let (what, level) = (
        record.what.to_string(),
        record.level.map(|level| level.to_string()),
    );
    let (who, level) = (
        who.as_deref().unwrap_or("-"),
        level.as_deref().unwrap_or("-"),
    );
    format!(
        "{time}  {who:<12} {what:<17} {level:<6} {}",
        details.join(", ")
    )
    .trim_end()
    .into()
}
