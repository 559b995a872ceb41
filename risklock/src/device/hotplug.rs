//! Hears of devices that come and go.

use nix::sys::socket::{
    self, AddressFamily, MsgFlags, NetlinkAddr, SockFlag, SockProtocol, SockType,
};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

/// The kernel's announcements, and udev's, which follow once a node has its permissions.
const GROUPS: u32 = 0b11;

/// `None` where netlink is forbidden: the lock then works with the devices that it started with.
pub struct Hotplug(Option<OwnedFd>);

#[derive(Default)]
pub struct Changes {
    pub displays: bool,
    pub inputs: bool,
}

impl Hotplug {
    pub fn listen() -> Self {
        let flags = SockFlag::SOCK_NONBLOCK | SockFlag::SOCK_CLOEXEC;
        let protocol = SockProtocol::NetlinkKObjectUEvent;
        let socket = socket::socket(AddressFamily::Netlink, SockType::Datagram, flags, protocol)
            .and_then(|socket| {
                socket::bind(socket.as_raw_fd(), &NetlinkAddr::new(0, GROUPS)).map(|()| socket)
            })
            .inspect_err(|error| eprintln!("risklock: new devices will go unnoticed: {error}"));
        Self(socket.ok())
    }

    pub fn file(&self) -> Option<BorrowedFd<'_>> {
        self.0.as_ref().map(AsFd::as_fd)
    }

    pub fn changes(&self) -> Changes {
        let mut changes = Changes::default();
        let mut message = [0; 8192];
        while let Some(socket) = &self.0
            && let Ok(length) = socket::recv(socket.as_raw_fd(), &mut message, MsgFlags::empty())
        {
            for field in message
                .get(..length)
                .unwrap_or_default()
                .split(|&byte| byte == 0)
            {
                changes.displays |= field == b"SUBSYSTEM=drm";
                changes.inputs |= field == b"SUBSYSTEM=input";
            }
        }
        changes
    }
}
