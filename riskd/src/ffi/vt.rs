//! The virtual terminal's ioctls, from `linux/vt.h` and `linux/kd.h`.

use nix::errno::Errno;
use nix::libc::{Ioctl, c_int, c_ulong, ioctl};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

const VT_SETMODE: Ioctl = 0x5602;
const VT_GETSTATE: Ioctl = 0x5603;
const KDGETMODE: Ioctl = 0x4B3B;
const KD_GRAPHICS: c_int = 1;

/// The requests that take a number, not a pointer.
#[derive(Clone, Copy)]
pub enum Control {
    Activate(u16),
    /// Agrees, in its owner's place, to a switch away from this terminal.
    AllowPendingSwitch,
    LockSwitching,
    UnlockSwitching,
    Graphics(bool),
    /// Whether the kernel acts on keys here.
    Keyboard(bool),
}

pub fn control(terminal: &File, control: Control) -> io::Result<()> {
    let (request, argument): (Ioctl, c_ulong) = match control {
        Control::Activate(number) => (0x5606, number.into()),
        Control::AllowPendingSwitch => (0x5605, 1),
        Control::LockSwitching => (0x560B, 0),
        Control::UnlockSwitching => (0x560C, 0),
        Control::Graphics(on) => (0x4B3A, on.into()),
        // K_UNICODE or K_OFF.
        Control::Keyboard(on) => (0x4B45, if on { 3 } else { 4 }),
    };
    // SAFETY: none of these requests reads or writes our memory.
    Errno::result(unsafe { ioctl(terminal.as_raw_fd(), request, argument) })?;
    Ok(())
}

/// Has the kernel switch away from this terminal without asking its owner.
pub fn stop_asking(terminal: &File) -> io::Result<()> {
    let automatic = [0u16; 4];
    // SAFETY: the kernel reads a `vt_mode`, which has this size, and in which zero is VT_AUTO.
    Errno::result(unsafe { ioctl(terminal.as_raw_fd(), VT_SETMODE, automatic.as_ptr()) })?;
    Ok(())
}

/// The number of the terminal that is showing.
pub fn active(terminal: &File) -> io::Result<u16> {
    let mut state = [0u16; 3];
    // SAFETY: the kernel writes a `vt_stat`, which is three such numbers.
    Errno::result(unsafe { ioctl(terminal.as_raw_fd(), VT_GETSTATE, state.as_mut_ptr()) })?;
    Ok(state[0])
}

pub fn is_graphical(terminal: &File) -> io::Result<bool> {
    let mut mode: c_int = 0;
    // SAFETY: the kernel writes one int.
    Errno::result(unsafe { ioctl(terminal.as_raw_fd(), KDGETMODE, &mut mode) })?;
    Ok(mode == KD_GRAPHICS)
}
