//! The socket to the warden, and the wait that both front ends share.

use anyhow::{Context, Result, bail};
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::time::{ClockId, clock_gettime};
use protocol::frame;
use protocol::lock::{Intent, Screen, Update};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::Duration;

/// The warden closed the socket, which is how it asks for an exit.
#[derive(Debug, thiserror::Error)]
#[error("the warden has gone")]
pub struct Gone;

pub struct Warden(BufReader<UnixStream>);

/// The clock of a hold's deadline.
pub fn now() -> Result<Duration> {
    Ok(clock_gettime(ClockId::CLOCK_BOOTTIME)?.into())
}

impl Warden {
    pub fn on_stdin() -> Result<Self> {
        let socket = io::stdin().as_fd().try_clone_to_owned()?;
        Ok(Self(BufReader::new(socket.into())))
    }

    pub fn first_screen(&mut self) -> Result<Screen> {
        match self.receive()? {
            Update::Screen(screen) => Ok(screen),
            _ => bail!("the warden did not begin with a screen"),
        }
    }

    pub fn send(&mut self, intent: &Intent) -> Result<()> {
        let line = frame::encode(intent)?;
        self.0.get_mut().write_all(&line).context(Gone)
    }

    /// Sleeps until the warden speaks, one of `others` can be read, or the deadline comes.
    /// Gives every update that has arrived.
    pub fn wait(
        &mut self,
        others: &[BorrowedFd],
        deadline: Option<Duration>,
    ) -> Result<Vec<Update>> {
        if !self.has_update()? {
            let timeout = match deadline {
                // poll rounds down to a millisecond, and waking early would spin.
                Some(deadline) => deadline.saturating_sub(now()?) + Duration::from_millis(1),
                None => Duration::MAX,
            };
            readable(&[others, &[self.0.get_ref().as_fd()]].concat(), timeout)?;
        }
        let mut updates = Vec::new();
        while self.has_update()? {
            updates.push(self.receive()?);
        }
        Ok(updates)
    }

    fn has_update(&self) -> Result<bool> {
        Ok(!self.0.buffer().is_empty() || readable(&[self.0.get_ref().as_fd()], Duration::ZERO)?)
    }

    fn receive(&mut self) -> Result<Update> {
        let mut line = Vec::new();
        let mut bounded = self.0.by_ref().take(frame::MAX_LEN as u64);
        match bounded.read_until(b'\n', &mut line) {
            Ok(0) => Err(Gone.into()),
            Err(error) if error.kind() == io::ErrorKind::ConnectionReset => Err(Gone.into()),
            Err(error) => Err(error).context("standard input must be the warden's socket"),
            Ok(_) => serde_json::from_slice(&line).context("cannot understand the warden"),
        }
    }
}

/// Whether any of the files can be read within the timeout.
pub fn readable(files: &[BorrowedFd], timeout: Duration) -> Result<bool> {
    let watch = |&file| PollFd::new(file, PollFlags::POLLIN);
    let mut watched: Vec<_> = files.iter().map(watch).collect();
    match poll(&mut watched, timeout.try_into().unwrap_or(PollTimeout::MAX)) {
        Err(Errno::EINTR) => Ok(false),
        ready => Ok(ready? > 0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn updates_that_arrive_together_are_all_read_and_the_end_is_noticed() {
        let (ours, mut theirs) = UnixStream::pair().unwrap();
        let mut warden = Warden(BufReader::new(ours));
        assert_eq!(warden.wait(&[], Some(Duration::ZERO)).unwrap(), []);
        let updates = [Update::Unattended(true), Update::Message("a".into())];
        let lines = updates
            .each_ref()
            .map(|update| frame::encode(update).unwrap().to_vec());
        theirs.write_all(&lines.concat()).unwrap();
        assert_eq!(warden.wait(&[], None).unwrap(), updates);
        drop(theirs);
        assert!(warden.wait(&[], None).unwrap_err().is::<Gone>());
    }
}
