//! A user who gives riskd no peace. The container tests run it beside another user's login.

use anyhow::Result;
use clap::Parser;
use protocol::bus::{NAME, PATH};
use protocol::frame;
use protocol::socket::{Attempt, Request};
use serde_json::json;
use std::io::{self, BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;
use zbus::message::{Flags, Message};

/// Together, more than one user may have.
const CONNECTIONS_OF_A_KIND: usize = 20;

/// Floods a test installation's sockets and bus until it is killed. Prints a line each 1,000 calls.
#[derive(Parser)]
struct Arguments {
    /// The PAM module's socket.
    socket: PathBuf,
    /// The user database's socket.
    userdb: PathBuf,
    /// The address of the bus.
    bus: String,
    /// The caller's own name.
    user: String,
    /// The caller's own password.
    password: String,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let attempt = Attempt {
        user: arguments.user.clone(),
        service: "locker".into(),
        ..Attempt::default()
    };
    let password = Request::Authenticate {
        attempt: attempt.clone(),
        password: arguments.password.as_str().into(),
    };
    let look_up = json!({
        "method": "io.systemd.UserDatabase.GetUserRecord",
        "parameters": { "userName": "officer", "service": "org.riskauth.Riskd" },
    });
    let floods = [
        (&arguments.socket, frame::encode(&password)?.to_vec()),
        (
            &arguments.socket,
            frame::encode(&Request::Begin(attempt))?.to_vec(),
        ),
        (&arguments.userdb, format!("{look_up}\0").repeat(100).into()),
        (&arguments.socket, b"nonsense\n".into()),
    ];
    thread::scope(|scope| {
        for (path, bytes) in &floods {
            for _ in 0..CONNECTIONS_OF_A_KIND {
                scope.spawn(move || repeat(path, bytes));
            }
        }
        zbus::block_on(call_for_ever(&arguments.bus))
    })
}

fn repeat(path: &Path, bytes: &[u8]) {
    loop {
        let _ = converse(path, bytes);
        // So that riskd is measured, and not the scheduler.
        thread::sleep(Duration::from_millis(20));
    }
}

fn converse(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut stream = UnixStream::connect(path)?;
    let mut replies = BufReader::new(stream.try_clone()?);
    // A reply ends as its request does.
    let end = bytes.last().copied().unwrap_or_default();
    loop {
        stream.write_all(bytes)?;
        for _ in bytes.iter().filter(|&&byte| byte == end) {
            replies.skip_until(end)?;
        }
    }
}

/// The bus limits only the calls that want a reply.
async fn call_for_ever(address: &str) -> Result<()> {
    let bus = zbus::connection::Builder::address(address).build().await?;
    let call = Message::method_call(PATH, "Status")
        .destination(NAME)
        .interface(NAME)
        .with_flags(Flags::NO_REPLY_EXPECTED)
        .build(&())?;
    loop {
        for _ in 0..1000 {
            bus.send(&call).await?;
        }
        writeln!(io::stdout(), "1000 calls")?;
    }
}
