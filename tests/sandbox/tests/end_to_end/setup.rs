//! `riskctl setup`.

use crate::configuration::{assert_fails, drop_in};
use crate::*;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

const SEARCHER: &str = "uid=officer2,dc=example,dc=org";

/// A device whose directory shows strangers nothing.
fn behind_an_account() -> Result<Sandbox> {
    let database = "access to * by anonymous auth by * break".into();
    Sandbox::installed(
        "",
        &Options {
            database,
            ..Options::default()
        },
    )
}

fn set_up(sandbox: &Sandbox, more: &[&str]) -> Result<String> {
    let (uri, ca_file) = (sandbox.slapd.ldaps_uri(), sandbox.slapd.ca_file());
    let arguments = [
        "setup",
        "--yes",
        "--uri",
        &uri,
        "--ca-file",
        ca_file.to_str().unwrap(),
    ];
    sandbox.riskctl(&[&arguments, more].concat())
}

fn set_up_with_account(sandbox: &Sandbox, password_file: &str) -> Result<String> {
    let path = sandbox.path("secret");
    fs::write(&path, password_file)?;
    set_up(
        sandbox,
        &[
            "--bind-dn",
            SEARCHER,
            "--bind-password-file",
            path.to_str().unwrap(),
        ],
    )
}

fn written(sandbox: &Sandbox) -> Result<BTreeMap<PathBuf, String>> {
    let files = files(&sandbox.path("etc/riskauth"))?.into_iter();
    files
        .map(|file| Ok((file.clone(), fs::read_to_string(file)?)))
        .collect()
}

#[test]
fn the_server_supplies_the_base_and_the_lockout_limits() -> Result<()> {
    let lockout = policy("pwdLockout: TRUE\npwdMaxFailure: 4\npwdFailureCountInterval: 600");
    let sandbox = Sandbox::installed("", &lockout)?;
    assert_mentions(&set_up(&sandbox, &[])?, &[BASE, "Protection is on"]);
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    let text = fs::read_to_string(sandbox.path("etc/riskauth/riskauth.toml"))?;
    assert_mentions(&text, &["lockout_tries = 4", "lockout_window = \"10m\""]);
    Ok(())
}

#[test]
fn a_search_account_works_however_its_password_file_was_saved() -> Result<()> {
    let password = password_of("officer2");
    for (start, end) in [("", ""), ("", "\n"), ("", "\r\n"), ("\u{feff}", "\r\n")] {
        let sandbox = behind_an_account()?;
        set_up_with_account(&sandbox, &format!("{start}{password}{end}"))?;
        assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
        assert_eq!(sandbox.groups_of(OFFICER)?, ["officers"]);
        assert_eq!(
            sandbox
                .path("etc/riskauth/bind-password")
                .metadata()?
                .mode()
                & 0o777,
            0o600
        );
    }
    Ok(())
}

#[test]
fn setup_asks_for_what_is_missing() -> Result<()> {
    let sandbox = behind_an_account()?;
    let (uri, ca_file) = (sandbox.slapd.ldaps_uri(), sandbox.slapd.ca_file());
    let password = password_of("officer2");
    let mut answers = [&uri, ca_file.to_str().unwrap(), SEARCHER, &password, "n"];
    let before = written(&sandbox)?;
    let declined = sandbox
        .riskctl_answering(&["setup"], &answers)
        .unwrap_err()
        .to_string();
    assert_mentions(&declined, &["Turn protection on?", "nothing was changed"]);
    assert_eq!(written(&sandbox)?, before);

    answers[4] = "";
    let said = sandbox.riskctl_answering(&["setup"], &answers)?;
    assert_mentions(
        &said,
        &["not trusted", "DN of an account", "Protection is on"],
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    Ok(())
}

#[test]
fn a_second_setup_changes_nothing() -> Result<()> {
    let sandbox = Sandbox::new("# A comment.\n[challenge]\ntries = 3")?;
    cache_password(&sandbox)?;
    let before = written(&sandbox)?;
    assert_mentions(&set_up(&sandbox, &[])?, &["Nothing changed."]);
    assert_mentions(
        &sandbox.riskctl(&["setup", "--yes"])?,
        &["Nothing changed."],
    );
    assert_eq!(written(&sandbox)?, before);
    assert!(
        before
            .values()
            .any(|text| text.contains("# A comment.\n[challenge]\ntries = 3"))
    );
    assert!(verifier(&sandbox, UID)?.is_some());
    Ok(())
}

#[test]
fn a_failed_setup_says_why_and_writes_nothing() -> Result<()> {
    let mut sandbox = behind_an_account()?;
    let before = written(&sandbox)?;
    let mut failures = vec![
        (set_up(&sandbox, &[]), "account that may"),
        (
            set_up(&sandbox, &["--bind-dn", SEARCHER]),
            "--bind-password-file",
        ),
        (
            set_up(&sandbox, &["--base", "dc=other"]),
            "base does not exist",
        ),
        (
            set_up_with_account(&sandbox, "wrong"),
            "password was refused",
        ),
        (set_up_with_account(&sandbox, "\r\n"), "is empty"),
    ];
    sandbox.slapd.stop();
    failures.push((set_up(&sandbox, &[]), "Connection refused"));
    for (result, cause) in failures {
        assert_mentions(
            &result.unwrap_err().to_string(),
            &["nothing was changed", cause],
        );
    }
    assert_eq!(written(&sandbox)?, before);
    assert!(!sandbox.status()?.enabled);
    Ok(())
}

#[test]
fn setup_heeds_a_directory_in_a_drop_in() -> Result<()> {
    let lockout = policy("pwdLockout: TRUE\npwdMaxFailure: 4");
    let sandbox = Sandbox::installed("", &lockout)?;
    let table = format!(
        "[directory]\nuris = ['{}']\nbase = '{BASE}'\nca_file = '/etc/riskauth/ca.pem'",
        sandbox.slapd.ldaps_uri()
    );
    drop_in(&sandbox, "site.toml", &table)?;
    let said = set_up(&sandbox, &[])?;
    assert_mentions(
        &said,
        &["Wrote", "add `lockout_tries = 4`", "directory users"],
    );
    assert_eq!(right_password(&sandbox, OFFICER)?, Code::Success);
    assert!(!fs::read_to_string(sandbox.path("etc/riskauth/riskauth.toml"))?.contains("directory"));
    let other = ["setup", "--yes", "--base", "dc=other"];
    assert_fails(
        &sandbox,
        &other,
        1,
        "site.toml sets `base`, and would override",
    );
    Ok(())
}
