//! Sockets that anyone may connect to, and nobody can monopolise.

use crate::caller::{Caller, is_root};
use crate::disk;
use anyhow::Context;
use parking_lot::Mutex;
use protocol::Uid;
use std::collections::HashMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use tokio::net::{UnixListener, UnixStream};

const CONNECTIONS_PER_USER: usize = 64;
const CONNECTION_LIFETIME: Duration = Duration::from_secs(60);

type Counts = Arc<Mutex<HashMap<Uid, usize>>>;

/// One of a user's connections, given back when dropped.
struct Slot(Counts, Uid);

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
    let counts = Counts::default();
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
        let Some(slot) = Slot::take(&counts, uid) else {
            continue;
        };
        let conversation = converse(stream, Caller { uid, pid });
        tokio::spawn(async move {
            let _ = tokio::time::timeout(CONNECTION_LIFETIME, conversation).await;
            drop(slot);
        });
    }
}

impl Slot {
    fn take(counts: &Counts, uid: Uid) -> Option<Self> {
        let mut all = counts.lock();
        let count = all.entry(uid).or_default();
        (*count < CONNECTIONS_PER_USER || is_root(uid)).then(|| {
            *count += 1;
            Self(Arc::clone(counts), uid)
        })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.lock().retain(|&uid, count| {
            *count -= usize::from(uid == self.1);
            *count > 0
        });
    }
}
