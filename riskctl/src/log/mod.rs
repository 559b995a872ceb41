//! `riskctl log`. It reads the files, so it works while riskd does not.

mod filter;
mod summary;

use crate::progress;
use crate::terminal::{duration, printable, warn};
use anyhow::Context;
use filter::Filter;
use jiff::tz::TimeZone;
use rayon::prelude::*;
use riskd::Paths;
use riskd::audit::{self, Record};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Write};
use summary::{Grouping, Summary};

const LINES_AT_ONCE: usize = 4096;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    filter: Filter,
    /// Sum up the challenges per hour of use, for each user, day or hour
    #[arg(long, value_name = "BY", num_args = 0..=1, default_missing_value = "user")]
    summary: Option<Grouping>,
    /// Print a JSON line for each record, or each row of the summary
    #[arg(long)]
    json: bool,
}

pub fn show(options: &Options, paths: &Paths) -> anyhow::Result<()> {
    let zone = TimeZone::system();
    let mut summary = options.summary.map(|by| Summary::new(by, zone.clone()));
    // On a terminal, half a line would be overwritten by the progress.
    let capacity = if io::stdout().is_terminal() {
        0
    } else {
        1 << 16
    };
    let mut output = BufWriter::with_capacity(capacity, io::stdout());
    read(paths, |line, record| match &mut summary {
        _ if !options.filter.admits(&record) => Ok(()),
        Some(summary) => {
            summary.add(&record);
            Ok(())
        }
        None if options.json => output.write_all(line).and_then(|()| writeln!(output)),
        None => writeln!(output, "{}", printable(&describe(&record, &zone))),
    })?;
    output.flush()?;
    summary.map_or(Ok(()), |summary| summary.print(options.json))
}

/// Gives each record with its line, oldest first.
pub fn read(
    paths: &Paths,
    mut visit: impl FnMut(&[u8], Record) -> io::Result<()>,
) -> anyhow::Result<()> {
    let unreadable = || format!("cannot read {}, which is for root", paths.audit().display());
    let files = audit::files(&paths.audit()).with_context(unreadable)?;
    // All at once: they are renamed when one is closed, and a reader may be slow.
    let opened = Vec::from_iter(files.iter().map(File::open));
    for ((path, file), nth) in files.iter().zip(opened).zip(1..) {
        let file = match file {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,

            // With years of files, there are not descriptors enough.
            file => file
                .or_else(|_| File::open(path))
                .with_context(unreadable)?,
        };
        let (mut lines, mut numbers) = (BufReader::new(file).split(b'\n').peekable(), 1..);
        while lines.peek().is_some() {
            progress::show(&format!("Reading the trail: {nth} of {}", files.len()));
            let batch = lines.by_ref().take(LINES_AT_ONCE);
            let batch = batch.collect::<io::Result<Vec<_>>>()?;
            let parsed = batch.par_iter().map(|line| serde_json::from_slice(line));
            let records: Vec<_> = parsed.collect();
            progress::show("");
            for ((line, record), number) in batch.iter().zip(records).zip(&mut numbers) {
                match record {
                    Ok(record) => visit(line, record)?,
                    Err(_) => warn(&format!("{}, line {number} is damaged", path.display())),
                }
            }
        }
    }
    Ok(())
}

/// Whom a record is about.
fn subject(record: &Record) -> String {
    let who = record.who.clone().or(record.uid.map(|uid| uid.to_string()));
    who.unwrap_or_else(|| "-".into())
}

pub fn describe(record: &Record, zone: &TimeZone) -> String {
    let time = record
        .time
        .to_zoned_datetime(zone.clone())
        .strftime("%F %T");
    let doubt = if record.synchronised == Some(false) {
        '?'
    } else {
        ' '
    };
    let details = [
        record
            .service
            .clone()
            .or_else(|| Some(record.access.as_ref()?.resource.clone())),
        record.rhost.as_ref().map(|host| format!("from {host}")),
        record.reason.clone(),
        record.seconds.map(|seconds| duration(seconds).to_string()),
        record.by.as_ref().map(|name| format!("by {name}")),
    ];
    let details: Vec<_> = details.into_iter().flatten().collect();
    let (what, level) = (
        record.what.to_string(),
        record.level.map(|level| level.to_string()),
    );
    let (who, level) = (subject(record), level.as_deref().unwrap_or("-"));
    format!(
        "{time}{doubt} {who:<12} {what:<17} {level:<6} {}",
        details.join(", ")
    )
    .trim_end()
    .into()
}
