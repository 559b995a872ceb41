//! Which of the named networks this device is on.

use policy::Config;
use policy::config::Network;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, UdpSocket};

/// The address that the device would send from, for each named network.
///
/// Connecting a datagram socket only looks up the route, and sends nothing. Listing the interfaces
/// would take netlink, which riskd's unit forbids.
pub fn own_addresses(config: &Config) -> Vec<IpAddr> {
    let source = |Network(network): &Network| {
        let any: IpAddr = if network.addr().is_ipv4() {
            Ipv4Addr::UNSPECIFIED.into()
        } else {
            Ipv6Addr::UNSPECIFIED.into()
        };
        let socket = UdpSocket::bind((any, 0)).ok()?;
        socket.connect((network.hosts().next()?, 9)).ok()?;
        Some(socket.local_addr().ok()?.ip())
    };
    let networks = config
        .access
        .iter()
        .flat_map(|access| access.networks.values().flatten());
    // Every device is on the loopback network, wherever it is.
    networks
        .filter_map(source)
        .filter(|address| !address.is_loopback())
        .collect()
}
