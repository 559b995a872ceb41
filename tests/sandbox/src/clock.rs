//! Moving the clocks that riskd sees, with libfaketime. The machine's own stay as they are.

use crate::Sandbox;
use crate::process::fetched;
use anyhow::{Result, ensure};
use std::fs;

const OFFSET: &str = "clock-offset";

/// Which clocks move.
#[derive(Clone, Copy, PartialEq)]
pub enum Clocks {
    /// The time of day, as when someone sets it.
    Wall,
    /// All of them, as when time passes. Timed waits on a thread then never end.
    All,
}

impl Sandbox {
    /// Restarts riskd so that [`Sandbox::offset_clocks`] moves these.
    pub fn fake(&mut self, clocks: Clocks) -> Result<()> {
        let library = fetched("clock/libfaketimeMT.so.1");
        ensure!(
            library.exists(),
            "libfaketime is missing: run tests/sandbox/fetch-tools"
        );
        self.stop_riskd()?;
        self.offset_clocks(0)?;
        let spares_monotonic = if clocks == Clocks::Wall { "1" } else { "0" };
        self.start_riskd_by(
            self.program("riskd")?
                .env("LD_PRELOAD", library)
                .env("FAKETIME_TIMESTAMP_FILE", self.path(OFFSET))
                .env("FAKETIME_CACHE_DURATION", "1")
                .env("FAKETIME_DONT_FAKE_MONOTONIC", spares_monotonic)
                .env("NO_FAKE_STAT", "1"),
        )
    }

    /// Puts the faked clocks this many days ahead of the machine's.
    pub fn offset_clocks(&self, days: i64) -> Result<()> {
        let staged = self.path("next-clock-offset");
        fs::write(&staged, format!("{days:+}d\n"))?;
        Ok(fs::rename(staged, self.path(OFFSET))?)
    }
}

/// Removes what libfaketime leaves behind in a process that is killed.
pub fn tidy_after(pid: u32) {
    for name in ["faketime_shm", "sem.faketime_sem"] {
        let _ = fs::remove_file(format!("/dev/shm/{name}_{pid}"));
    }
}
