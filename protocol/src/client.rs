//! A blocking client, safe to run inside someone else's process.

use crate::frame::{self, Decoder};
use crate::socket::{Reply, Request};
use nix::errno::Errno;
use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockType, UnixAddr};
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

/// One connection to riskd. It starts no thread, raises no signal and bounds every wait.
pub struct Client(UnixStream);

impl Client {
    /// Connects, waiting at most `patience` for room in riskd's backlog.
    pub fn connect(path: &Path, patience: Duration) -> io::Result<Self> {
        let stream = UnixStream::from(socket::socket(
            AddressFamily::Unix,
            SockType::Stream,
            SockFlag::SOCK_CLOEXEC,
            None,
        )?);
        // Linux applies the send timeout to connect too.
        stream.set_write_timeout(Some(patience))?;
        let address = UnixAddr::new(path)?;
        uninterrupted(|| socket::connect(stream.as_raw_fd(), &address))?;
        Ok(Self(stream))
    }

    /// Sends a request and waits at most `patience` for the reply.
    pub fn ask(&mut self, request: &Request, patience: Duration) -> io::Result<Reply> {
        let line = frame::encode(request)?;
        let mut unsent = line.as_slice();
        while !unsent.is_empty() {
            // SIGPIPE would kill the host.
            let sent =
                uninterrupted(|| socket::send(self.0.as_raw_fd(), unsent, MsgFlags::MSG_NOSIGNAL))?;
            unsent = unsent.get(sent..).unwrap_or_default();
        }
        self.receive(Instant::now() + patience)
    }

    fn receive(&mut self, deadline: Instant) -> io::Result<Reply> {
        let mut decoder = Decoder::default();
        loop {
            // Read even past the deadline: a user who stops and resumes their own sudo
            // must not be able to make a waiting refusal look like a hung riskd.
            let left = deadline.saturating_duration_since(Instant::now());
            self.0
                .set_read_timeout(Some(left.max(Duration::from_millis(1))))?;
            match self.0.read(decoder.space()) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    return Err(io::ErrorKind::TimedOut.into());
                }
                count => {
                    if let Some(reply) = decoder.advance(count?)? {
                        return Ok(reply);
                    }
                }
            }
        }
    }
}

fn uninterrupted<T>(mut call: impl FnMut() -> nix::Result<T>) -> nix::Result<T> {
    loop {
        match call() {
            Err(Errno::EINTR) => {}
            result => return result,
        }
    }
}
