//! What `riskctl setup` changes on a Raspberry Pi.

use crate::*;
use std::fs;

const FILES: [(&str, &str); 3] = [
    (
        "boot/firmware/config.txt",
        "#dtparam=i2c_arm=on\n[cm4]\notg_mode=1\n",
    ),
    ("etc/lightdm/lightdm.conf", "[Seat:*]\nautologin-user=pi\n"),
    (
        "etc/sudoers.d/010_pi-nopasswd",
        "pi ALL=(ALL) NOPASSWD: ALL\n",
    ),
];

/// A stock system whose one administrator has this password field.
fn stock(hash: &str) -> Result<Sandbox> {
    let sandbox = Sandbox::installed("", &Options::default())?;
    let shadow = format!("root:*:::::::\npi:{hash}:::::::\n");
    let accounts = [
        ("etc/passwd", "root:x:0:0:::\npi:x:1234:1234:::\n"),
        ("etc/group", "sudo:x:27:pi\n"),
        ("etc/shadow", &shadow),
    ];
    for (name, text) in FILES.into_iter().chain(accounts) {
        fs::create_dir_all(sandbox.path(name).parent().unwrap())?;
        fs::write(sandbox.path(name), text)?;
    }
    Ok(sandbox)
}

fn texts(sandbox: &Sandbox) -> [String; 3] {
    FILES.map(|(name, _)| fs::read_to_string(sandbox.path(name)).unwrap())
}

#[test]
fn setup_turns_i2c_on_and_the_ways_round_the_lock_off_once() -> Result<()> {
    let sandbox = stock("$6$salt$hash")?;
    assert_mentions(
        &sandbox.riskctl(&["setup", "--yes"])?,
        &["I2C on", "off: autologin", "off: passwordless sudo"],
    );
    assert_mentions(&sandbox.riskctl(&["status"])?, &["Protection  on"]);
    let changed = texts(&sandbox);
    assert!(changed[0].ends_with("[all]\ndtparam=i2c_arm=on\n"));
    assert!(changed[2].ends_with("\npi ALL=(ALL) PASSWD: ALL\n"));
    sandbox.riskctl(&["setup", "--yes"])?;
    assert_eq!(texts(&sandbox), changed);
    Ok(())
}

#[test]
fn what_is_kept_shows_as_unprotected() -> Result<()> {
    let sandbox = stock("$6$salt$hash")?;
    sandbox.riskctl(&["setup", "--yes", "--keep-autologin"])?;
    assert_eq!(sandbox.status()?.unprotected.len(), 1);
    assert_mentions(&sandbox.riskctl(&["status"])?, &["unprotected: autologin"]);
    Ok(())
}

#[test]
fn nothing_is_closed_until_an_administrator_has_a_password() -> Result<()> {
    let sandbox = stock("!")?;
    assert_mentions(
        &sandbox.riskctl(&["setup", "--yes"])?,
        &["no administrator has a password"],
    );
    assert_eq!(texts(&sandbox)[1..], [FILES[1].1, FILES[2].1]);
    assert_eq!(sandbox.status()?.unprotected.len(), 2);
    Ok(())
}
