//! A running `risklock`.

use protocol::frame::{self, Decoder};
use protocol::lock::{Intent, Update};
use riskd::{Paths, console};
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

const PROGRAM: &str = "/usr/libexec/riskauth/risklock";
const PRIVILEGES: [&str; 6] = [
    "--reuid=risklock",
    "--regid=risklock",
    "--groups=video,input",
    "--no-new-privs",
    "--bounding-set=-all",
    "--pdeathsig=KILL",
];

pub struct Face {
    child: Child,
    socket: UnixStream,
    /// Closes when it exits or sends nonsense.
    pub intents: Receiver<Intent>,
}

impl Face {
    pub fn start(paths: &Paths, graphical: bool) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_write_timeout(Some(Duration::from_secs(5)))?;
        let (listening, (sender, intents)) = (socket.try_clone()?, mpsc::sync_channel(0));
        std::thread::Builder::new().spawn(move || listen(listening, &sender))?;
        let child = Command::new("setpriv")
            .args(PRIVILEGES)
            .arg(PROGRAM)
            .args((!graphical).then_some("--text"))
            .stdin(OwnedFd::from(theirs))
            .stdout(console::prepare(paths, graphical)?)
            .spawn()?;
        Ok(Self {
            child,
            socket,
            intents,
        })
    }

    /// One that does not listen is ended, and so replaced.
    pub fn send(&mut self, update: &Update) {
        if frame::encode(update)
            .and_then(|line| self.socket.write_all(&line))
            .is_err()
        {
            let _ = self.child.kill();
        }
    }

    /// The exit code of one that has closed its socket, if it exits by itself.
    pub fn exit_code(&mut self) -> Option<i32> {
        let mut tries = (0..50).map(|_| {
            std::thread::sleep(Duration::from_millis(10));
            self.child.try_wait().ok().flatten()
        });
        tries.find_map(|status| status)?.code()
    }
}

impl Drop for Face {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn listen(mut socket: UnixStream, intents: &SyncSender<Intent>) -> Option<()> {
    let mut decoder = Decoder::default();
    loop {
        match decoder.take().ok()? {
            Some(intent) => intents.send(intent).ok()?,
            None => {
                let count = socket.read(decoder.space()).ok()?;
                decoder.fill(count).ok()?;
            }
        }
    }
}
