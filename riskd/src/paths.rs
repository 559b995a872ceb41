//! Where everything is.

use protocol::Uid;
use std::path::PathBuf;

/// The system's paths, under a root that is `/` except in tests and disk images.
#[derive(Clone, Debug, clap::Args)]
pub struct Paths {
    /// Look for every system file under this folder
    #[arg(long, global = true, value_name = "DIR", default_value = "/")]
    pub root: PathBuf,
}

impl Paths {
    /// An absolute path, moved under the root.
    pub fn at(&self, path: &str) -> PathBuf {
        self.root.join(path.trim_start_matches('/'))
    }

    /// Whether this process can be expected to read and write all of them.
    pub fn are_ours(&self) -> bool {
        self.root != std::path::Path::new("/") || nix::unistd::geteuid().is_root()
    }

    /// The configuration.
    pub fn config(&self) -> PathBuf {
        self.at("/etc/riskauth/riskauth.toml")
    }

    /// The folder of files that override it.
    pub fn drop_ins(&self) -> PathBuf {
        self.at("/etc/riskauth/conf.d")
    }

    /// The file whose presence says that `riskctl setup` has run.
    pub fn enabled(&self) -> PathBuf {
        self.at("/etc/riskauth/enabled")
    }

    /// A file or folder of riskd's state.
    pub fn state(&self, name: &str) -> PathBuf {
        self.at("/var/lib/riskauth").join(name)
    }

    /// A user's profile.
    pub fn profile(&self, uid: Uid) -> PathBuf {
        self.state("profiles").join(format!("{uid}.profile"))
    }

    /// A user's heartbeat, which is kept apart because it changes while they are not watched.
    pub fn heart(&self, uid: Uid) -> PathBuf {
        self.state("hearts").join(format!("{uid}.profile"))
    }

    /// The folder of audit files.
    pub fn audit(&self) -> PathBuf {
        self.at("/var/log/riskauth")
    }

    /// The PAM module's socket.
    pub fn socket(&self) -> PathBuf {
        self.at(protocol::socket::PATH)
    }
}
