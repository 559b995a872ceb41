//! Readies the device itself: I2C on, and no way round the lock.

use super::{Changes, Options};
use crate::terminal::say;
use anyhow::{Context, ensure};
use riskd::exposure::{self, Exposure, settings_in};
use riskd::local::Local;
use riskd::{Paths, disk};
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

/// Turns off autologin and passwordless sudo, unless that would leave nobody able to get in.
pub fn close_exposures(
    options: &Options,
    paths: &Paths,
    changes: &mut Changes,
) -> anyhow::Result<()> {
    let local = Local::new(paths.clone());
    let accounts = local.accounts();
    let has_password = accounts
        .users
        .iter()
        .any(|user| accounts.is_administrator(user) && local.has_password(&user.name));
    for exposure in exposure::find(paths) {
        let is_kept = match exposure {
            Exposure::Autologin(_) => options.keep_autologin,
            Exposure::PasswordlessSudo(_) => options.keep_passwordless_sudo,
        };
        if is_kept {
            say!("Unprotected: {exposure}, as you asked.")?;
        } else if !has_password {
            say!(
                "Unprotected: {exposure}, because no administrator has a password. Set one with `passwd`, and run setup again."
            )?;
        } else {
            close(&exposure, paths)
                .with_context(|| format!("{exposure}, and cannot be turned off"))?;
            let what = exposure.to_string().replace(" is on ", " ");
            changes.tell(&format!("Turned off: {what}."))?;
        }
    }
    Ok(())
}

fn close(exposure: &Exposure, paths: &Paths) -> anyhow::Result<()> {
    let file = fs::canonicalize(exposure.file())?;
    ensure!(
        file.starts_with(fs::canonicalize(&paths.root)?),
        "it is a link out of {}",
        paths.root.display()
    );
    let text = exposure.removed_from(&fs::read_to_string(&file)?);
    if let Exposure::PasswordlessSudo(_) = exposure {
        check_sudoers(&text)?;
    }
    replace(&file, &text)
}

/// A sudoers file with a mistake would take sudo from everyone.
fn check_sudoers(text: &str) -> anyhow::Result<()> {
    let mut visudo = Command::new("/usr/sbin/visudo");
    // Without visudo there is no sudo to break.
    let Ok(mut child) = visudo
        .args(["--check", "--quiet", "--file=-"])
        .stdin(Stdio::piped())
        .spawn()
    else {
        return Ok(());
    };
    child
        .stdin
        .take()
        .context("no pipe to visudo")?
        .write_all(text.as_bytes())?;
    ensure!(child.wait()?.success(), "visudo refuses the result");
    Ok(())
}

/// On a Raspberry Pi, makes the two changes that `raspi-config` would.
pub fn enable_i2c(paths: &Paths, changes: &mut Changes) -> anyhow::Result<()> {
    let firmware = paths.at("/boot/firmware/config.txt");
    if !firmware.exists() {
        return Ok(());
    }
    let modules = paths.at("/etc/modules-load.d/riskauth.conf");
    if !modules.exists() {
        changes.write(&modules, b"i2c-dev\n", 0o644)?;
    }
    let last = settings_in(&firmware)
        .into_iter()
        .rfind(|line| line.starts_with("dtparam=") && line.contains("i2c_arm"));
    if last.is_none_or(|line| line.contains("i2c_arm=off")) {
        // Under [all], since the file may end in a section for another model.
        replace(
            &firmware,
            &format!(
                "{}\n[all]\ndtparam=i2c_arm=on\n",
                fs::read_to_string(&firmware)?
            ),
        )?;
        changes.tell(&format!(
            "Turned I2C on in {}. The Sense HAT works after a reboot.",
            firmware.display()
        ))?;
    }
    Ok(())
}

fn replace(file: &Path, text: &str) -> anyhow::Result<()> {
    disk::write(
        file,
        text.as_bytes(),
        file.metadata()?.permissions().mode() & 0o777,
    )
}
