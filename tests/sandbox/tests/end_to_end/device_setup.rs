//! What `riskctl setup` changes on a Raspberry Pi or in an image, and what `wipe` erases.

use crate::configuration::assert_fails;
use crate::*;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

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

/// Each file below a folder, and its inode, which every write of ours replaces.
fn inodes(folder: &Path) -> Result<BTreeMap<String, u64>> {
    let inode = |file: PathBuf| {
        let name = file.strip_prefix(folder)?.display().to_string();
        Ok((name, file.metadata()?.ino()))
    };
    files(folder)?.into_iter().map(inode).collect()
}

/// Sets up a folder that is no running system, for the sandbox's directory.
fn set_up_image(sandbox: &Sandbox, more: &[&str]) -> Result<String> {
    let (image, uri) = (sandbox.path("image"), sandbox.slapd.ldaps_uri());
    fs::create_dir_all(&image)?;
    let arguments = [
        "setup",
        "--no-verify",
        "--yes",
        "--uri",
        &uri,
        "--root",
        image.to_str().unwrap(),
    ];
    sandbox.riskctl(&[&arguments, more].concat())
}

#[test]
fn an_image_is_set_up_once_with_no_server_and_holds_no_secret() -> Result<()> {
    let mut sandbox = Sandbox::installed("", &Options::default())?;
    sandbox.stop_riskd()?;
    sandbox.slapd.stop();
    let (ca, junk) = (sandbox.slapd.ca_file(), sandbox.path("etc/passwd"));
    let (ca, junk) = (ca.to_str().unwrap(), junk.to_str().unwrap());
    for (more, cause) in [
        (&["--ca-file", ca][..], "give --base"),
        (
            &["--base", BASE, "--ca-file", junk],
            "etc/passwd holds no PEM",
        ),
    ] {
        let complaint = set_up_image(&sandbox, more).unwrap_err().to_string();
        assert_mentions(&complaint, &["nothing was changed", cause]);
    }
    let (image, options) = (sandbox.path("image"), ["--base", BASE, "--ca-file", ca]);
    assert_eq!(fs::read_dir(&image)?.count(), 0);

    let said = set_up_image(&sandbox, &options)?;
    assert_mentions(
        &said,
        &["Wrote", "Set directory.uris", "Turned protection on"],
    );
    let text = fs::read_to_string(image.join("etc/riskauth/riskauth.toml"))?;
    assert_mentions(&text, &["ca_file = \"/etc/riskauth/ca.pem\""]);
    let written = inodes(&image)?;
    assert_eq!(
        Vec::from_iter(written.keys()),
        [
            "etc/riskauth/ca.pem",
            "etc/riskauth/enabled",
            "etc/riskauth/riskauth.toml"
        ]
    );
    assert!(set_up_image(&sandbox, &options)?.starts_with("Nothing changed.\n"));
    assert_eq!(inodes(&image)?, written);
    Ok(())
}

#[test]
fn clones_of_an_image_make_their_own_salts() -> Result<()> {
    let site = Sandbox::installed("", &Options::default())?;
    let ca = site.slapd.ca_file();
    set_up_image(&site, &["--base", BASE, "--ca-file", ca.to_str().unwrap()])?;
    let first_salt = || {
        let mut clone = Sandbox::installed("", &Options::default())?;
        clone.stop_riskd()?;
        for name in inodes(&site.path("image"))?.keys() {
            fs::copy(site.path("image").join(name), clone.path(name))?;
        }
        clone.start_riskd()?;
        cache_password(&clone)?;
        anyhow::Ok(verifier(&clone, UID)?.unwrap()["salt"].clone())
    };
    assert_ne!(first_salt()?, first_salt()?);
    Ok(())
}

#[test]
fn wipe_erases_the_state_and_nothing_else() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    await_cached(&sandbox, UID, true)?;
    eventually("the user's record", || {
        Ok(sandbox
            .path("etc/userdb/officer1.user")
            .exists()
            .then_some(()))
    })?;
    assert_fails(&sandbox, &["wipe", "--yes"], 1, "riskd is running");
    sandbox.riskctl(&["lock", OFFICER])?;
    assert_fails(&sandbox, &["wipe", "--yes"], 1, "officer1 is locked");
    sandbox.stop_riskd()?;

    let foreign = ["etc/userdb/other.user", "home/kept"];
    for name in foreign
        .into_iter()
        .chain(["var/lib/riskauth-companion/handhelds.json"])
    {
        fs::create_dir_all(sandbox.path(name).parent().unwrap())?;
        fs::write(sandbox.path(name), r#"{"service":"other"}"#)?;
    }
    symlink(sandbox.path("home"), sandbox.path("var/lib/riskauth/out"))?;
    symlink(
        sandbox.path("home"),
        sandbox.path("var/lib/riskauth/directory/out"),
    )?;
    let configuration = inodes(&sandbox.path("etc/riskauth"))?;
    assert!(sandbox.riskctl_answering(&["wipe"], &[""]).is_err());
    assert!(verifier(&sandbox, UID)?.is_some());

    let said = sandbox.riskctl(&["wipe", "--yes"])?;
    assert_mentions(
        &said,
        &["ledger.json", "handhelds.json", "etc/userdb", "machine-id"],
    );
    for (folder, left) in [
        ("var/lib/riskauth", 0),
        ("var/lib/riskauth-companion", 0),
        ("var/log/riskauth", 0),
        ("run/riskauth", 0),
        ("etc/userdb", 1),
    ] {
        assert_eq!(
            fs::read_dir(sandbox.path(folder))?.count(),
            left,
            "{folder}"
        );
    }
    assert!(foreign.iter().all(|name| sandbox.path(name).exists()));
    assert_eq!(inodes(&sandbox.path("etc/riskauth"))?, configuration);
    assert_mentions(
        &sandbox.riskctl(&["wipe", "--yes"])?,
        &["Nothing to erase."],
    );

    let companion = sandbox.path("var/lib/riskauth-companion");
    fs::remove_dir(&companion)?;
    symlink(sandbox.path("home"), &companion)?;
    assert_fails(&sandbox, &["wipe", "--yes"], 1, "is a link");
    fs::remove_file(companion)?;

    sandbox.start_riskd()?;
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}
