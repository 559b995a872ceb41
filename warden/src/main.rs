//! The lock screen's root half. riskd starts it once the console is seized.
//!
//! It keeps `risklock` running under a system uid, runs PAM for it, and gives the console back
//! when riskd's orders say so. Nothing that `risklock` sends opens the lock without a password.

#![forbid(unsafe_code)]

mod face;
mod intents;
mod processes;
mod watch;

use riskd::Paths;
use riskd::console::{self, Orders};
use std::process::Command;
use watch::Watch;

fn main() -> anyhow::Result<()> {
    let paths = Paths { root: "/".into() };
    let mut watch = Watch::new(paths.clone());
    while watch.is_on() {
        if let Some(intent) = watch.next_intent() {
            intents::carry_out(&mut watch, intent);
        }
    }
    open(&paths, &watch.finish())
}

/// `risklock` has gone by now, so the display is free for its next owner.
fn open(paths: &Paths, orders: &Orders) -> anyhow::Result<()> {
    processes::resume_remote_desktops();
    if !console::release(paths)? {
        return Ok(());
    }
    if orders.to_login {
        if show_greeter() {
            return Ok(());
        }
    } else if orders.by_password {
        processes::dismiss_lockers(orders.uid);
    }
    Ok(console::switch_to(paths, orders.return_vt)?)
}

/// lightdm's way, which others share. Without a display manager there is a text login.
fn show_greeter() -> bool {
    const MANAGER: &str = "org.freedesktop.DisplayManager";
    let call = Command::new("busctl")
        .args(["--auto-start=no", "--timeout=10", "call", MANAGER])
        .args([
            "/org/freedesktop/DisplayManager/Seat0",
            &format!("{MANAGER}.Seat"),
            "SwitchToGreeter",
        ])
        .status();
    call.is_ok_and(|status| status.success())
}
