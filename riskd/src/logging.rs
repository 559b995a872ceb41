//! Sends riskd's log to syslog, from a thread of its own: a stuck journal must not stall logins.

use log::{Level, LevelFilter, Log, Metadata, Record};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, SyncSender};
use syslog::{Facility, Formatter3164, Logger, LoggerBackend};

const BACKLOG: usize = 1024;

struct Queue(SyncSender<(Level, String)>);

pub fn start(socket: PathBuf) -> anyhow::Result<()> {
    let (queue, lines) = mpsc::sync_channel(BACKLOG);
    std::thread::Builder::new()
        .name("syslog".into())
        .spawn(move || deliver(&lines, &socket))?;
    log::set_boxed_logger(Box::new(Queue(queue)))?;
    log::set_max_level(LevelFilter::Info);
    Ok(())
}

impl Log for Queue {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.target().starts_with("riskd")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            // A server's or a user's text must not be able to start a line of its own.
            let line = record.args().to_string().replace(char::is_control, " ");
            let _ = self.0.try_send((record.level(), line));
        }
    }

    fn flush(&self) {}
}

fn deliver(lines: &Receiver<(Level, String)>, socket: &Path) {
    let mut syslog = None;
    for (level, line) in lines {
        // The second try reconnects, in case syslog has restarted.
        let sent = (0..2).any(|_| {
            syslog = syslog
                .take()
                .or_else(|| connect(socket))
                .and_then(|mut logger| send(&mut logger, level, &line).ok().map(|()| logger));
            syslog.is_some()
        });
        if !sent {
            let _ = writeln!(std::io::stderr(), "{line}");
        }
    }
}

type Syslog = Logger<LoggerBackend, Formatter3164>;

fn connect(socket: &Path) -> Option<Syslog> {
    let format = Formatter3164 {
        facility: Facility::LOG_AUTHPRIV,
        hostname: None,
        process: "riskd".into(),
        pid: std::process::id(),
    };
    syslog::unix_custom(format, socket).ok()
}

fn send(logger: &mut Syslog, level: Level, line: &str) -> syslog::Result<()> {
    match level {
        Level::Error => logger.err(line),
        Level::Warn => logger.warning(line),
        _ => logger.info(line),
    }
}
