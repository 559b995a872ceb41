//! `riskctl companion`: a second device that stays with the officer.

mod pair;
mod serve;

use crate::recordings::compare;
use anyhow::Context;
use riskd::Paths;
use riskd::companion::PORT;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};

#[derive(clap::Subcommand)]
pub enum Command {
    /// On the companion: give its readings to the handhelds that are paired with it
    Serve {
        #[command(flatten)]
        port: Port,
    },
    /// Pair two devices: run it on the companion, and then on the handheld with an address
    Pair {
        /// On the handheld: the companion's name or address
        host: Option<String>,
        /// Who wears that companion [default: it is for everyone without their own]
        #[arg(long, requires = "host")]
        user: Option<String>,
        #[command(flatten)]
        port: Port,
    },
    /// Erase this device's pairings
    Unpair {
        /// Only this user's companion, or only the device with this address
        #[arg(value_name = "USER|ADDRESS")]
        which: Option<String>,
    },
    /// Print the evidence that two recordings were made together
    Compare(compare::Options),
}

#[derive(clap::Args, Clone, Copy)]
pub struct Port {
    /// The companion's TCP port. Pairing uses the next
    #[arg(long = "port", value_name = "N", default_value_t = PORT, value_parser = clap::value_parser!(u16).range(1..65535))]
    serving: u16,
}

impl Port {
    fn pairing(self) -> u16 {
        self.serving + 1
    }
}

pub async fn run(command: Command, paths: &Paths) -> anyhow::Result<()> {
    match command {
        Command::Serve { port } => serve::run(&listen(port.serving)?, paths),
        Command::Pair {
            host: None, port, ..
        } => pair::with_handheld(port, paths),
        Command::Pair {
            host: Some(host),
            user,
            port,
        } => pair::with_companion(&host, user, port, paths).await,
        Command::Unpair { which } => pair::erase(which.as_deref(), paths).await,
        Command::Compare(options) => compare::run(&options),
    }
}

/// On every address. IPv6's socket takes IPv4 too, where the kernel has IPv6 at all.
fn listen(port: u16) -> anyhow::Result<TcpListener> {
    let addresses: [SocketAddr; 2] = [
        (Ipv6Addr::UNSPECIFIED, port).into(),
        (Ipv4Addr::UNSPECIFIED, port).into(),
    ];
    TcpListener::bind(addresses.as_slice()).with_context(|| format!("cannot listen on port {port}"))
}
