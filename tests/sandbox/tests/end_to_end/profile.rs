//! What riskd learns, keeps and forgets.

use crate::*;
use sandbox::motion::THIEF;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

fn profiles(sandbox: &Sandbox) -> Result<Vec<PathBuf>> {
    let mut files = files(&sandbox.path("var/lib/riskauth"))?;
    files.retain(|path| path.extension().is_some_and(|kind| kind == "profile"));
    Ok(files)
}

#[test]
fn status_says_learning_until_the_owner_has_moved_enough() -> Result<()> {
    let sandbox = Sandbox::new("")?;
    sandbox.log_in(OFFICER)?;
    sandbox.play(OFFICER, motion::walk(OWNER, 0, 10))?;
    assert!(sandbox.riskctl(&["status"])?.contains("learning"));
    sandbox.play(
        OFFICER,
        motion::walk(OWNER, 0, 130).skip(motion::samples(10)),
    )?;
    assert!(!sandbox.riskctl(&["status"])?.contains("learning"));
    let status: protocol::status::Status =
        serde_json::from_str(&sandbox.riskctl(&["status", "--json"])?)?;
    assert_eq!(
        status.users[0].watch.as_ref().unwrap().signals[0].state,
        SignalState::Active
    );
    Ok(())
}

#[test]
fn the_profile_is_private_and_still_judges_after_a_restart() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    enrol(&sandbox)?;
    sandbox.stop_riskd()?;
    let [profile] = &profiles(&sandbox)?[..] else {
        panic!("one user should have one profile");
    };
    assert_eq!(profile.metadata()?.permissions().mode() & 0o777, 0o600);

    sandbox.start_riskd()?;
    assert_eq!(motion_state(&sandbox)?, SignalState::Active);
    assert_eq!(sandbox.play(OFFICER, motion::walk(OWNER, 1, 30))?, 30);
    sandbox.play(OFFICER, motion::walk(THIEF, 0, 60))?;
    assert_eq!(
        standing(&sandbox, OFFICER)?,
        (Level::Medium, Some(Reason::Motion))
    );
    Ok(())
}

#[test]
fn an_exported_profile_judges_on_a_device_that_has_never_seen_its_officer() -> Result<()> {
    const PASSPHRASE: &[&str] = &["a long enough passphrase"];
    let old = Sandbox::new("")?;
    let file = old.path("carried");
    let file = file.to_str().unwrap();
    let export = |answers| old.riskctl_answering(&["export", OFFICER, file], answers);
    let complaint = |result: Result<String>| result.unwrap_err().to_string();
    enrol(&old)?;
    eventually("the profile to be stored", || Ok(profiles(&old)?.pop()))?;
    assert_mentions(&complaint(export(&["short"])), &["at least 12"]);
    export(PASSPHRASE)?;
    assert_mentions(&complaint(export(PASSPHRASE)), &["exists already"]);
    assert_eq!(std::fs::metadata(file)?.permissions().mode() & 0o777, 0o600);
    assert!(signals::Profile::from_bytes(&std::fs::read(file)?).is_err());

    let new = Sandbox::new("")?;
    let import = |more: &[&str], answers| {
        new.riskctl_answering(&[&["import", file], more].concat(), answers)
    };
    assert_mentions(
        &complaint(import(&[], &["other"])),
        &["passphrase is wrong"],
    );
    let stranger = import(&["--user", "nobody-here"], PASSPHRASE);
    assert_mentions(&complaint(stranger), &["knows no user"]);
    import(&[], PASSPHRASE)?;
    new.log_in(OFFICER)?;
    assert_mentions(&complaint(import(&[], PASSPHRASE)), &["--replace"]);
    import(&["--replace"], PASSPHRASE)?;

    assert_eq!(motion_state(&new)?, SignalState::Active);
    assert_eq!(new.play(OFFICER, motion::walk(OWNER, 1, 30))?, 30);
    new.play(OFFICER, motion::walk(THIEF, 0, 60))?;
    let challenged = (Level::Medium, Some(Reason::Motion));
    assert_eq!(standing(&new, OFFICER)?, challenged);
    for (device, what) in [(&old, "exported"), (&new, "imported")] {
        assert_mentions(&device.riskctl(&["log", "--kind", what])?, &[OFFICER]);
    }
    Ok(())
}

#[test]
fn forget_erases_the_profile_for_good() -> Result<()> {
    let mut sandbox = Sandbox::new("")?;
    enrol(&sandbox)?;
    eventually("the profile to be stored", || Ok(profiles(&sandbox)?.pop()))?;
    sandbox.riskctl(&["forget", OFFICER])?;
    assert_eq!(motion_state(&sandbox)?, SignalState::Learning);
    sandbox.stop_riskd()?;
    assert_eq!(profiles(&sandbox)?, [] as [PathBuf; 0]);
    Ok(())
}
