//! Settings of the system that open a way round the lock.

use crate::Paths;
use std::fmt;
use std::path::{Path, PathBuf};

/// One such setting, and the file that has it.
#[derive(Clone, Debug, PartialEq)]
pub enum Exposure {
    /// A session starts without a password.
    Autologin(PathBuf),
    /// Whoever holds an unlocked session can become root, and stop riskd.
    PasswordlessSudo(PathBuf),
}

impl Exposure {
    /// What to do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Autologin(_) => "Remove the autologin setting from that file.",
            Self::PasswordlessSudo(_) => {
                "Give the account a password, then remove NOPASSWD with `visudo -f`."
            }
        }
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Autologin(file) => write!(formatter, "autologin is on in {}", file.display()),
            Self::PasswordlessSudo(file) => {
                write!(formatter, "passwordless sudo is on in {}", file.display())
            }
        }
    }
}

/// Every exposure of this system.
pub fn find(paths: &Paths) -> Vec<Exposure> {
    let inside = |folder: &Path| {
        std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path())
    };
    let has =
        |file: &PathBuf, test: fn(&str) -> bool| settings_in(file).iter().any(|line| test(line));

    let gettys = inside(&paths.at("/etc/systemd/system"));
    let gettys = gettys.filter(|unit| {
        unit.file_name()
            .is_some_and(|name| name.to_string_lossy().contains("getty"))
    });
    let drop_ins = gettys
        .chain([paths.at("/etc/lightdm/lightdm.conf.d")])
        .flat_map(|folder| inside(&folder));
    let logins = drop_ins.filter(|file| {
        file.extension()
            .is_some_and(|extension| extension == "conf")
    });
    let logins = logins.chain([
        paths.at("/etc/lightdm/lightdm.conf"),
        paths.at("/etc/gdm3/daemon.conf"),
    ]);

    // sudo passes over names with a dot, and editors' backups.
    let is_read = |file: &PathBuf| {
        file.file_name()
            .is_some_and(|name| !name.to_string_lossy().contains(['.', '~']))
    };
    let sudoers = inside(&paths.at("/etc/sudoers.d"))
        .filter(is_read)
        .chain([paths.at("/etc/sudoers")]);

    let autologins = logins
        .filter(|file| has(file, is_autologin))
        .map(Exposure::Autologin);
    autologins
        .chain(
            sudoers
                .filter(|file| has(file, is_passwordless))
                .map(Exposure::PasswordlessSudo),
        )
        .collect()
}

/// A file's lines, without comments.
pub fn settings_in(file: &Path) -> Vec<String> {
    let bytes = std::fs::read(file).unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    text.lines()
        .map(str::trim)
        .filter(|line| !line.starts_with(['#', ';']))
        .map(String::from)
        .collect()
}

fn is_autologin(line: &str) -> bool {
    match line
        .split_once('=')
        .map(|(key, value)| (key.trim(), value.trim()))
    {
        Some(("autologin-user", user)) => !user.is_empty(),
        Some(("AutomaticLoginEnable", value)) => value.eq_ignore_ascii_case("true"),
        Some(("ExecStart", command)) => command
            .split_whitespace()
            .any(|word| word == "-a" || word.starts_with("--autologin")),
        _ => false,
    }
}

/// A rule for one fixed command is an administrator's own choice, and opens no shell.
fn is_passwordless(line: &str) -> bool {
    let commands = line
        .split_once("NOPASSWD")
        .map_or("", |(_, commands)| commands);
    !line.starts_with("root")
        && commands
            .split([':', ',', ' ', '\t'])
            .any(|word| word == "ALL")
        || line.starts_with("Defaults") && line.contains("!authenticate")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_raspberry_pi_os_ships_is_found_and_what_is_off_is_not() {
        let root = tempfile::tempdir().unwrap();
        let paths = Paths {
            root: root.path().into(),
        };
        let write = |file: &str, text: &str| {
            crate::disk::write(&paths.at(file), text.as_bytes(), 0o644).unwrap();
            paths.at(file)
        };
        write(
            "/etc/lightdm/lightdm.conf.d/a.conf",
            "#autologin-user=pi\nautologin-user=\nautologin-user-timeout=0",
        );
        write(
            "/etc/sudoers",
            "%sudo ALL=(ALL:ALL) ALL\npi ALL=(ALL) NOPASSWD: /sbin/poweroff",
        );
        write("/etc/sudoers.d/old.bak", "pi ALL=(ALL) NOPASSWD: ALL");
        assert_eq!(find(&paths), []);

        let getty = "ExecStart=\nExecStart=-/sbin/agetty --autologin pi --noclear %I $TERM";
        let expected = [
            Exposure::Autologin(write(
                "/etc/systemd/system/getty@tty1.service.d/autologin.conf",
                getty,
            )),
            Exposure::Autologin(write(
                "/etc/lightdm/lightdm.conf",
                "[Seat:*]\nautologin-user = pi",
            )),
            Exposure::PasswordlessSudo(write(
                "/etc/sudoers.d/010_pi-nopasswd",
                "pi ALL=(ALL) NOPASSWD: ALL",
            )),
        ];
        assert_eq!(find(&paths), expected);
    }
}
