//! The real libpam, module, riskd, riskctl and slapd, together.

#![cfg(test)]

// Tests start in the order of their names, so the others run while this module's slow one waits.
mod account_state;

mod bad_sensor;
mod configuration;
mod device_setup;
mod directory;
mod doctor;
mod failover;
mod faults;
mod groups;
mod guessing;
mod levels;
mod lock_screen;
mod module;
mod offline;
mod password_policy;
mod preset;
mod profile;
mod records;
mod rhythm;
mod setup;
mod story;
mod users;

use anyhow::Result;
use protocol::status::SignalState;
use protocol::{Level, Reason};
use sandbox::motion::{self, OWNER};
use sandbox::slapd::{self, BASE, Options};
use sandbox::{Code, Outcome, Sandbox, eventually, password_of};
use serde_json::Value;

const OFFICER: &str = "officer1";
/// The officer's entry, below the base.
const ENTRY: &str = "uid=officer1";
const UID: u32 = slapd::OFFICERS[0].1;
const LOW: (Level, Option<Reason>) = (Level::Low, None);
const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

/// A directory with these entries too.
fn holding(ldif: &[String]) -> Options {
    Options {
        ldif: ldif.concat(),
        ..Options::default()
    }
}

/// A directory whose default password policy has these attributes.
fn policy(attributes: &str) -> Options {
    Options {
        global: "moduleload ppolicy.so".into(),
        database: format!("overlay ppolicy\nppolicy_default cn=policy,{BASE}\nppolicy_use_lockout"),
        ..holding(&[format!(
            "dn: cn=policy,{BASE}\nobjectClass: device\nobjectClass: pwdPolicy\ncn: policy\n\
             pwdAttribute: userPassword\n{attributes}\n\n"
        )])
    }
}

/// The LDIF of one more account.
fn account(name: &str, uid: u32) -> String {
    slapd::account(name, uid, format!("/home/{name}").as_ref())
}

/// A moment in the past, as LDAP writes it.
fn ago(seconds: i64) -> String {
    let then = jiff::Timestamp::now() - jiff::SignedDuration::from_secs(seconds);
    then.strftime("%Y%m%d%H%M%SZ").to_string()
}

/// Asserts a stage's code, and words that the person saw.
#[track_caller]
fn assert_told(outcome: &Outcome, code: Code, words: &str) {
    assert!(
        outcome.code == code && outcome.says(words),
        "wanted {code:?} and {words:?}: {outcome:?}"
    );
}

/// Asserts that a text holds all of these.
#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    assert!(
        words.iter().all(|words| text.contains(words)),
        "wanted {words:?}:\n{text}"
    );
}

/// The auth stage of a login on the device.
fn try_password(sandbox: &Sandbox, user: &str, password: &str) -> Result<Outcome> {
    sandbox.pam("login", user)?.authenticate(&[password])
}

/// The same, with the officer's own password.
fn officer_login(sandbox: &Sandbox) -> Result<Outcome> {
    try_password(sandbox, OFFICER, &password_of(OFFICER))
}

/// A login by SSH key, which runs the account stage alone.
fn key_login(sandbox: &Sandbox, user: &str) -> Result<Outcome> {
    sandbox.pam("sshd", user)?.from_host("192.0.2.7")?.account()
}

/// What the disk holds of a user's password.
fn verifier(sandbox: &Sandbox, uid: u32) -> Result<Option<Value>> {
    let Ok(text) = std::fs::read(sandbox.path(&format!("var/lib/riskauth/directory/{uid}.user")))
    else {
        return Ok(None);
    };
    let file: Value = serde_json::from_slice(&text)?;
    Ok(Some(file["data"]["verifier"].clone()).filter(Value::is_object))
}

/// Waits until a password is on disk, or gone from it: riskd hashes in the background.
fn await_cached(sandbox: &Sandbox, uid: u32, cached: bool) -> Result<()> {
    eventually("the password cache", || {
        Ok((verifier(sandbox, uid)?.is_some() == cached).then_some(()))
    })
}

/// Has the directory accept the officer's password, and waits until the device has kept it.
fn cache_password(sandbox: &Sandbox) -> Result<()> {
    assert_eq!(right_password(sandbox, OFFICER)?, Code::Success);
    await_cached(sandbox, UID, true)
}

/// Waits until `riskctl status` says this of the directory.
fn await_directory(sandbox: &Sandbox, words: &str) -> Result<()> {
    let line = format!("Directory   {words}");
    eventually(&line, || {
        Ok(sandbox.riskctl(&["status"])?.contains(&line).then_some(()))
    })
}

/// Waits until a session is locked, and gives the reason.
fn lock_reason(sandbox: &Sandbox, session: &str) -> Result<Option<Reason>> {
    sandbox.await_lock(session, true)?;
    Ok(sandbox.user(OFFICER)?.reason)
}

/// What the module makes of a login with the right password.
fn right_password(sandbox: &Sandbox, user: &str) -> Result<Code> {
    Ok(try_password(sandbox, user, &password_of(user))?.code)
}

fn standing(sandbox: &Sandbox, user: &str) -> Result<(Level, Option<Reason>)> {
    let user = sandbox.user(user)?;
    Ok((user.level, user.reason))
}

fn motion_state(sandbox: &Sandbox) -> Result<SignalState> {
    let user = sandbox.await_user(OFFICER, |user| user.watch.is_some())?;
    Ok(user.watch.unwrap().signals[0].state)
}

/// Logs the officer in, and walks until teaching is over. Gives the session.
fn enrol(sandbox: &Sandbox) -> Result<String> {
    let session = sandbox.log_in(OFFICER)?.session;
    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 0, 240))?, 240);
    assert_eq!(motion_state(sandbox)?, SignalState::Active);
    Ok(session)
}

/// Locks a user who is logged in, and guesses until they are held.
fn hold(sandbox: &Sandbox, user: &str) -> Result<()> {
    sandbox.riskctl(&["lock", user])?;
    for _ in 0..sandbox.user(user)?.tries_left.unwrap() {
        assert_ne!(sandbox.unlock(user, "wrong")?.code, Code::Success);
    }
    Ok(())
}

/// The audit log, once it has a record with this reason: riskd writes it in the background.
fn audit_until(sandbox: &Sandbox, reason: &str) -> Result<Vec<Value>> {
    eventually(&format!("{reason} in the audit log"), || {
        let log = sandbox.riskctl(&["log", "--json"])?;
        let log: Vec<Value> = log
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<_, _>>()?;
        Ok(log
            .iter()
            .any(|record| record["reason"] == reason)
            .then_some(log))
    })
}

/// Every regular file below a folder.
fn files(folder: &std::path::Path) -> Result<Vec<std::path::PathBuf>> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            found.extend(files(&entry.path())?);
        } else if entry.file_type()?.is_file() {
            found.push(entry.path());
        }
    }
    Ok(found)
}
