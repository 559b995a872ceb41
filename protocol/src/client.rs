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

/// The longest wait for room in riskd's backlog.
const CONNECT_PATIENCE: Duration = Duration::from_secs(2);
/// A person does not notice a shorter wait.
const NOTICEABLE: Duration = Duration::from_millis(80);

/// Sends riskd one request, and waits at most `patience` for the reply. It starts no thread and
/// raises no signal.
pub fn ask(path: &Path, request: &Request, patience: Duration) -> io::Result<Reply> {
    ask_with_progress(path, request, patience, || ())
}

/// The same, and calls `show` once if the wait is long enough to notice.
pub fn ask_with_progress(
    path: &Path,
    request: &Request,
    patience: Duration,
    show: impl FnOnce(),
) -> io::Result<Reply> {
    let mut client = deliver(path, request)?;
    let (sent, mut decoder) = (Instant::now(), Decoder::default());
    match client.receive(&mut decoder, sent + patience.min(NOTICEABLE)) {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => show(),
        outcome => return outcome,
    }
    client.receive(&mut decoder, sent + patience)
}

fn deliver(path: &Path, request: &Request) -> io::Result<Client> {
    loop {
        let connected = Instant::now();
        let client = Client::connect(path)?;
        match client.send(request) {
            // We were stopped until riskd tired of us. That must not pass for riskd being away.
            Err(error)
                if error.kind() == io::ErrorKind::BrokenPipe
                    && connected.elapsed() > CONNECT_PATIENCE => {}
            sent => return sent.map(|()| client),
        }
    }
}

struct Client(UnixStream);

impl Client {
    fn connect(path: &Path) -> io::Result<Self> {
        let stream = UnixStream::from(socket::socket(
            AddressFamily::Unix,
            SockType::Stream,
            SockFlag::SOCK_CLOEXEC,
            None,
        )?);
        // Linux applies the send timeout to connect too.
        stream.set_write_timeout(Some(CONNECT_PATIENCE))?;
        let address = UnixAddr::new(path)?;
        uninterrupted(|| socket::connect(stream.as_raw_fd(), &address))?;
        Ok(Self(stream))
    }

    fn send(&self, request: &Request) -> io::Result<()> {
        let line = frame::encode(request)?;
        let mut unsent = line.as_slice();
        while !unsent.is_empty() {
            // SIGPIPE would kill the host.
            let sent =
                uninterrupted(|| socket::send(self.0.as_raw_fd(), unsent, MsgFlags::MSG_NOSIGNAL))?;
            unsent = unsent.get(sent..).unwrap_or_default();
        }
        Ok(())
    }

    fn receive(&mut self, decoder: &mut Decoder, deadline: Instant) -> io::Result<Reply> {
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
