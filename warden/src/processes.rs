//! Other programs that the lock concerns.

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use protocol::Uid;
use std::fs;
use std::os::unix::fs::MetadataExt;

/// They reach a desktop without its console. Names are cut to 15 bytes, as the kernel cuts them.
const REMOTE_DESKTOPS: [&str; 8] = [
    "wayvnc",
    "x11vnc",
    "vncserver-x11-c",
    "X0tigervnc",
    "gnome-remote-de",
    "krfb",
    "rustdesk",
    "sunshine",
];

/// They ignore logind's Unlock, and unlock at SIGUSR1.
const LOCKERS: [&str; 2] = ["swaylock", "hyprlock"];

pub fn pause_remote_desktops() {
    send(Signal::SIGSTOP, named(&REMOTE_DESKTOPS));
}

pub fn resume_remote_desktops() {
    send(Signal::SIGCONT, named(&REMOTE_DESKTOPS));
}

/// Ends a user's own lockers, so that nobody types the password twice.
pub fn dismiss_lockers(uid: Uid) {
    let is_theirs =
        |pid: &Pid| fs::metadata(format!("/proc/{pid}")).is_ok_and(|folder| folder.uid() == uid);
    // The signal would kill a locker's helper process, and leave the compositor locked for good.
    let handles_it = |pid: &Pid| {
        catches(
            &fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default(),
            Signal::SIGUSR1,
        )
    };
    send(
        Signal::SIGUSR1,
        named(&LOCKERS).filter(is_theirs).filter(handles_it),
    );
}

fn send(signal: Signal, processes: impl Iterator<Item = Pid>) {
    for pid in processes {
        let _ = kill(pid, signal);
    }
}

fn named(names: &[&str]) -> impl Iterator<Item = Pid> {
    fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| {
            let pid = entry.file_name().to_str()?.parse().ok()?;
            let name = fs::read_to_string(entry.path().join("comm")).ok()?;
            names.contains(&name.trim_end()).then(|| Pid::from_raw(pid))
        })
}

fn catches(status: &str, signal: Signal) -> bool {
    let mask = status.lines().find_map(|line| line.strip_prefix("SigCgt:"));
    let mask = mask.and_then(|mask| u64::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (signal as u32 - 1) & 1 == 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_caught_signal_counts() {
        let status = "SigIgn:\t0000000000000800\nSigCgt:\t0000000000000200\n";
        assert!(catches(status, Signal::SIGUSR1));
        assert!(!catches(status, Signal::SIGUSR2));
    }
}
