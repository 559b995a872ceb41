//! Waits until the clock is synchronised, and then makes the file that it is given.
//!
//! The call that asks is also the one that sets the clock, so riskd itself is not allowed it.

use nix::libc;
use std::time::Duration;
use std::{env, fs, io, thread};

fn main() -> io::Result<()> {
    let file = env::args_os().nth(1);
    let file = file.ok_or_else(|| io::Error::other("name the file to make"))?;
    while !is_synchronised() {
        thread::sleep(Duration::from_secs(10));
    }
    fs::write(file, "")
}

/// The same test as `timedatectl`'s. A container may forbid it.
#[expect(unsafe_code, reason = "the edge to libc")]
fn is_synchronised() -> bool {
    // SAFETY: `timex` is plain numbers, for which zero is valid.
    let mut state: libc::timex = unsafe { std::mem::zeroed() };
    // SAFETY: `state` is writable, and with no mode bits set the call only reads.
    let result = unsafe { libc::adjtimex(&mut state) };
    result >= 0 && state.maxerror < 16_000_000
}
