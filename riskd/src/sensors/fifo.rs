//! A named pipe that takes one recording after another.

use super::supervisor::Supervisor;
use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::poll::{PollFd, PollFlags, poll};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

/// How soon a wait for the writer notices that it is no longer wanted.
const PATIENCE_MS: u8 = 200;

/// Opens a file or a pipe without waiting for a writer. A thread stuck in `open` could not be
/// stopped, and would steal the next recording from its successor.
pub fn open(path: &Path) -> io::Result<File> {
    File::options()
        .read(true)
        .custom_flags(OFlag::O_NONBLOCK.bits())
        .open(path)
}

/// Whether the pipe has something to say, after a short wait.
pub fn is_ready(pipe: &File) -> io::Result<bool> {
    match poll(
        &mut [PollFd::new(pipe.as_fd(), PollFlags::POLLIN)],
        PATIENCE_MS,
    ) {
        Err(Errno::EINTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

/// Reads until the writer closes the pipe or the sensors stop.
pub struct Waiting<'a> {
    pub pipe: &'a File,
    pub supervisor: &'a Supervisor,
}

impl Read for Waiting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.supervisor.wait_until_awake() {
            match self.pipe.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => is_ready(self.pipe)?,
                outcome => return outcome,
            };
        }
        Ok(0)
    }
}
