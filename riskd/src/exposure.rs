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
    /// What it is, without where.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Autologin(_) => "autologin is on",
            Self::PasswordlessSudo(_) => "passwordless sudo is on",
        }
    }

    /// The file that has it.
    pub fn file(&self) -> &Path {
        let (Self::Autologin(file) | Self::PasswordlessSudo(file)) = self;
        file
    }

    /// That file's text without it. Each changed line stays above as a comment.
    pub fn removed_from(&self, text: &str) -> String {
        let mend = |line: &str| {
            let setting = line.trim();
            let mended = match self {
                _ if setting.starts_with(['#', ';']) => None,
                Self::Autologin(_) => is_autologin(setting).then(|| without_autologin(setting)),
                Self::PasswordlessSudo(_) => is_passwordless(setting).then(|| {
                    line.replace("NOPASSWD", "PASSWD")
                        .replace("!authenticate", "authenticate")
                }),
            };
            match mended {
                Some(mended) => format!(
                    "# Before riskctl setup: {}\n{mended}\n",
                    setting.trim_end_matches('\\')
                ),
                None => format!("{line}\n"),
            }
        };
        text.lines().map(mend).collect()
    }

    /// What to do about it.
    pub fn fix(&self) -> &'static str {
        match self {
            Self::Autologin(_) => "Run `riskctl setup`, or remove the setting from that file.",
            Self::PasswordlessSudo(_) => {
                "Give an administrator a password, then run `riskctl setup`."
            }
        }
    }
}

impl fmt::Display for Exposure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} in {}", self.kind(), self.file().display())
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
        Some(("ExecStart", command)) => command.split_whitespace().any(|word| {
            // The last is login's own option for skipping the password.
            word == "-a"
                || word.starts_with("--autologin")
                || word.trim_matches(['\'', '"']) == "-f" && command.contains("-o")
        }),
        _ => false,
    }
}

/// A getty keeps its command, less the options that skip the password. A display manager needs no line.
fn without_autologin(line: &str) -> String {
    let mut words = line
        .split_whitespace()
        .filter(|_| line.starts_with("ExecStart"));
    let mut kept = Vec::new();
    while let Some(word) = words.next() {
        match word {
            "-a" | "--autologin" => drop(words.next()),
            "-n" | "--skip-login" => {}
            _ if word.starts_with("--autologin=") => {}
            // They often hold `-f`, which without autologin would let any typed name in.
            _ if word == "-o" || word.starts_with("--login-options") => {
                let mut quotes = 0;
                let attached = word.contains('=').then_some(word);
                attached.into_iter().chain(&mut words).find(|word| {
                    quotes += word.matches(['\'', '"']).count();
                    quotes % 2 == 0
                });
            }
            _ => kept.push(word),
        }
    }
    kept.join(" ")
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

        let getty = "ExecStart=\nExecStart=-/sbin/agetty -o '-p -f -- \\\\u' --autologin pi --noclear %I $TERM";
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

        let [getty, _, sudoers] = expected.map(|exposure| {
            let text = exposure.removed_from(&std::fs::read_to_string(exposure.file()).unwrap());
            std::fs::write(exposure.file(), text).unwrap();
            settings_in(exposure.file())
        });
        assert_eq!(find(&paths), []);
        assert_eq!(
            getty,
            ["ExecStart=", "ExecStart=-/sbin/agetty --noclear %I $TERM"]
        );
        assert_eq!(sudoers, ["pi ALL=(ALL) PASSWD: ALL"]);
    }
}
