//! A private dbus-daemon in the part of the system bus.

use crate::process::{self, Daemon, PATIENCE};
use anyhow::Result;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Once;
use std::{fs, future, thread};
use zbus::connection::Builder;

pub struct Bus {
    pub address: String,
    _daemon: Daemon,
}

impl Bus {
    pub fn start(folder: &Path) -> Result<Self> {
        // zbus's runtime turns only while someone blocks on it, and logind must always answer.
        static RUNTIME: Once = Once::new();
        RUNTIME.call_once(|| drop(thread::spawn(|| zbus::block_on(future::pending::<()>()))));

        fs::create_dir_all(folder)?;
        let socket = folder.join("socket");
        let address = format!("unix:path={}", socket.display());
        let configuration = format!(
            r#"<busconfig>
  <listen>{address}</listen>
  <auth>EXTERNAL</auth>
  <apparmor mode="disabled"/>
  <policy context="default">
    <allow own="*"/>
    <allow send_destination="*"/>
    <allow receive_sender="*"/>
  </policy>
</busconfig>"#
        );
        fs::write(folder.join("bus.conf"), configuration)?;
        let _daemon = Daemon::start(
            process::tool("usr/bin/dbus-daemon")?
                .args(["--config-file=bus.conf", "--nofork", "--nosyslog"])
                .current_dir(folder),
            &folder.join("log"),
            || UnixStream::connect(&socket).is_ok(),
        )?;
        Ok(Self { address, _daemon })
    }

    pub fn connect(&self) -> Builder<'_> {
        Builder::address(self.address.as_str()).method_timeout(PATIENCE)
    }
}
