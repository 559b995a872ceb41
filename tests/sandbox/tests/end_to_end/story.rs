//! The demo checks each step of the main story itself.

use crate::*;
use sandbox::motion::THIEF;
use std::fs::{self, File};
use std::process::{Command, Output};

const DEMO: &str = env!("CARGO_BIN_EXE_demo");

fn demo_of_recordings(thief: u64) -> Result<Output> {
    let folder = tempfile::tempdir()?;
    let mut demo = Command::new(DEMO);
    for (role, person, take, seconds) in [("owner", OWNER, 0, 240), ("thief", thief, 1, 60)] {
        let folder = folder.path().join(role);
        fs::create_dir(&folder)?;
        motion::write(
            File::create(folder.join("1.csv"))?,
            motion::walk(person, take, seconds),
        )?;
        demo.arg(format!("--{role}")).arg(folder);
    }
    Ok(demo.output()?)
}

#[test]
fn the_demo_tells_the_story_and_admits_what_is_simulated() -> Result<()> {
    let output = Command::new(DEMO).output()?;
    let story = String::from_utf8(output.stdout)?;
    assert!(
        output.status.success(),
        "{story}{}",
        String::from_utf8(output.stderr)?
    );
    for words in [
        "simulated",
        "logind",
        "learning",
        "not been disturbed",
        "Access denied",
    ] {
        assert!(story.contains(words), "{words:?} is not in:\n{story}");
    }
    Ok(())
}

#[test]
fn the_demo_plays_recordings() -> Result<()> {
    let output = demo_of_recordings(THIEF)?;
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8(output.stderr)?
    );
    Ok(())
}

#[test]
fn the_demo_fails_when_nobody_is_caught() -> Result<()> {
    let output = demo_of_recordings(OWNER)?;
    assert!(!output.status.success());
    assert!(String::from_utf8(output.stderr)?.contains("went unnoticed"));
    Ok(())
}
