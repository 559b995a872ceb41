//! The lock itself: a virtual terminal of our own, from which the kernel refuses to switch.
//!
//! riskd seizes it, and the warden gives it back. The kernel keeps it locked if both die.

use crate::ffi::vt::{self, Control};
use crate::{Paths, disk};
use nix::libc::O_NOCTTY;
use nix::sys::termios::{FlushArg, tcflush};
use protocol::Uid;
use protocol::lock::Screen;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Above those that gettys and display managers take, and beyond the function keys.
pub const LOCK_VT: u16 = 40;

/// How long the current terminal's owner gets to let go of it.
const COURTESY: Duration = Duration::from_millis(40);
const TRIES: u32 = 50;
/// After this many, the owner is refusing and not merely slow.
const PATIENT_TRIES: u32 = 5;

/// What riskd wants of the warden. It is a file in `/run`, so that it outlives either.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orders {
    /// What to show. `None` is the order to open.
    pub screen: Option<Screen>,
    /// Whose session is covered.
    pub uid: Uid,
    /// That session's unit.
    pub scope: String,
    /// The terminal to go to afterwards.
    pub return_vt: u16,
    /// Whether to go to the display manager's greeter instead, if there is one.
    pub to_login: bool,
}

impl Orders {
    fn path(paths: &Paths) -> PathBuf {
        paths.at("/run/riskauth/lock.json")
    }

    /// The orders in force.
    pub fn read(paths: &Paths) -> io::Result<Self> {
        Ok(serde_json::from_slice(&fs::read(Self::path(paths))?)?)
    }

    pub(crate) fn issue(&self, paths: &Paths) -> io::Result<()> {
        if Self::read(paths).is_ok_and(|old| old == *self) {
            return Ok(());
        }
        disk::write_derived(&Self::path(paths), &serde_json::to_vec(self)?, 0o600)
    }

    /// Removes them, which opens the lock.
    pub fn withdraw(paths: &Paths) -> anyhow::Result<()> {
        disk::remove(&Self::path(paths))
    }
}

fn terminal(paths: &Paths, number: u16) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).custom_flags(O_NOCTTY);
    options.open(paths.at(&format!("/dev/tty{number}")))
}

/// Shows our terminal and forbids switching, and says whether another had been showing.
pub(crate) fn seize(paths: &Paths) -> io::Result<bool> {
    let ours = terminal(paths, LOCK_VT)?;
    for attempt in 0..TRIES {
        vt::control(&ours, Control::LockSwitching)?;
        let showing = vt::active(&ours)?;
        if showing == LOCK_VT {
            return Ok(attempt > 0);
        }
        // logind lets go within the courtesy. A user's own terminal can be set never to.
        if attempt > 0 {
            overrule(&terminal(paths, showing)?, showing, attempt)?;
        }
        // The kernel switches later, and drops the request if it finds switching locked by then.
        vt::control(&ours, Control::UnlockSwitching)?;
        vt::control(&ours, Control::Activate(LOCK_VT))?;
        let start = Instant::now();
        while vt::active(&ours)? != LOCK_VT && start.elapsed() < COURTESY {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    Err(io::Error::other("the kernel does not switch to it"))
}

/// First answers for a terminal's owner; then takes away their say.
///
/// That is a last resort: the kernel clears a compositor's picture only on leaving graphics mode.
fn overrule(theirs: &File, number: u16, attempt: u32) -> io::Result<()> {
    // The answer also fails when the switch has just gone through.
    let is_stuck =
        vt::control(theirs, Control::AllowPendingSwitch).is_err() && vt::active(theirs)? == number;
    if is_stuck && attempt > PATIENT_TRIES {
        vt::stop_asking(theirs)?;
        vt::control(theirs, Control::Graphics(false))?;
    }
    Ok(())
}

/// Opens our terminal, blank, for a program that draws by itself or one that prints.
pub fn prepare(paths: &Paths, graphical: bool) -> io::Result<File> {
    let mut ours = terminal(paths, LOCK_VT)?;
    // Reset, then hide the cursor.
    ours.write_all(if graphical {
        b"\x1bc\x1b[?25l"
    } else {
        b"\x1bc"
    })?;
    vt::control(&ours, Control::Keyboard(!graphical))?;
    vt::control(&ours, Control::Graphics(graphical))?;
    Ok(ours)
}

/// Allows switching again, and says whether our terminal is still showing.
pub fn release(paths: &Paths) -> io::Result<bool> {
    let ours = prepare(paths, false)?;
    vt::control(&ours, Control::UnlockSwitching)?;
    Ok(vt::active(&ours)? == LOCK_VT)
}

/// Shows a terminal.
pub fn switch_to(paths: &Paths, number: u16) -> io::Result<()> {
    vt::control(&terminal(paths, LOCK_VT)?, Control::Activate(number.max(1)))
}

/// Whether a compositor or an X server has taken a terminal.
pub(crate) fn is_graphical(paths: &Paths, number: u16) -> bool {
    terminal(paths, number)
        .and_then(|terminal| vt::is_graphical(&terminal))
        .unwrap_or(false)
}

/// Drops what was typed at a terminal while its programs were frozen.
pub(crate) fn discard_input(paths: &Paths, number: u16) -> io::Result<()> {
    Ok(tcflush(terminal(paths, number)?, FlushArg::TCIFLUSH)?)
}
