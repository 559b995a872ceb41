//! Keeps the package's man pages and shell completions equal to the options.
//!
//! They are committed, since a build for another architecture cannot run riskctl to make them.

use crate::Arguments;
use clap::CommandFactory;
use clap_complete::Shell;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

/// riskctl's files in `man/` and `completions/`.
fn files(packaging: &Path) -> BTreeMap<String, String> {
    let entries = ["man", "completions"].map(|folder| fs::read_dir(packaging.join(folder)));
    let paths = entries.into_iter().flatten().flatten().flatten();
    paths
        .map(|entry| entry.path())
        .filter_map(|path| {
            let name = path.strip_prefix(packaging).ok()?.to_str()?.to_owned();
            name.contains("riskctl")
                .then_some((name, fs::read_to_string(path).ok()?))
        })
        .collect()
}

#[test]
fn the_man_pages_and_completions_are_current() -> anyhow::Result<()> {
    let made = tempfile::tempdir()?;
    let (man, completions) = (made.path().join("man"), made.path().join("completions"));
    [&man, &completions]
        .into_iter()
        .try_for_each(fs::create_dir)?;
    let mut command = Arguments::command().disable_help_subcommand(true);
    clap_mangen::generate_to(command.clone(), man)?;
    for shell in [Shell::Bash, Shell::Fish, Shell::Zsh] {
        clap_complete::generate_to(shell, &mut command, "riskctl", &completions)?;
    }

    let packaging = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("packaging");
    let (wanted, found) = (files(made.path()), files(&packaging));
    if wanted != found {
        for name in found.keys() {
            fs::remove_file(packaging.join(name))?;
        }
        for (name, text) in &wanted {
            riskd::disk::write(&packaging.join(name), text.as_bytes(), 0o644)?;
        }
    }
    assert!(
        wanted == found,
        "they were out of date: commit the new ones"
    );
    Ok(())
}
