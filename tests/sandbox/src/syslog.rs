//! A listener in the place of `/dev/log`.

use anyhow::Result;
use std::net::Shutdown;
use std::os::unix::net::UnixDatagram;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

pub struct Syslog {
    socket: UnixDatagram,
    text: Arc<Mutex<String>>,
}

impl Syslog {
    /// Reads all the time: the kernel queues only a few messages, and then blocks the sender.
    pub fn listen(path: &Path) -> Result<Self> {
        let socket = UnixDatagram::bind(path)?;
        let text = Arc::<Mutex<String>>::default();
        let (receiver, lines) = (socket.try_clone()?, Arc::clone(&text));
        thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(length @ 1..) = receiver.recv(&mut buffer) {
                let line = String::from_utf8_lossy(buffer.get(..length).unwrap_or_default());
                *lines.lock().unwrap_or_else(PoisonError::into_inner) += &format!("{line}\n");
            }
        });
        Ok(Self { socket, text })
    }

    pub fn text(&self) -> String {
        self.text
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }
}

impl Drop for Syslog {
    fn drop(&mut self) {
        // Ends the thread.
        let _ = self.socket.shutdown(Shutdown::Both);
    }
}
