//! Sockets that anyone may connect to, and nobody can monopolise.

mod shares;

pub use shares::{Pace, Slot, Slots};

use crate::caller::{Caller, is_root};
use crate::disk;
use anyhow::Context;
use protocol::Uid;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;
use tokio::net::{UnixListener, UnixStream};

const CONNECTION_LIFETIME: Duration = Duration::from_secs(60);

/// With subordinate ids one user has many uids, so the total keeps descriptors for root and the card.
static CONNECTIONS: Slots<Uid> = Slots::new(64, 512);

pub fn bind(path: &Path) -> anyhow::Result<UnixListener> {
    disk::remove(path)?;
    let listen = || {
        path.parent()
            .map_or(Ok(()), |folder| disk::create_folder(folder, 0o755))?;
        let listener = UnixListener::bind(path)?;
        fs::set_permissions(path, Permissions::from_mode(0o666)).map(|()| listener)
    };
    listen().with_context(|| format!("cannot listen on {}", path.display()))
}

/// Runs `converse` for each connection, for ever.
pub async fn serve<F>(listener: UnixListener, converse: impl Fn(UnixStream, Caller) -> F)
where
    F: Future<Output: Send> + Send + 'static,
{
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely; spinning would not free one.
            tokio::time::sleep(Duration::from_millis(50)).await;
            continue;
        };
        let Ok(peer) = stream.peer_cred() else {
            continue;
        };
        let (uid, pid) = (peer.uid(), peer.pid().unwrap_or(0));
        let slot = CONNECTIONS.take(uid);
        if slot.is_none() && !is_root(uid) {
            continue;
        }
        let conversation = converse(stream, Caller { uid, pid });
        tokio::spawn(async move {
            let _ = tokio::time::timeout(CONNECTION_LIFETIME, conversation).await;
            drop(slot);
        });
    }
}
