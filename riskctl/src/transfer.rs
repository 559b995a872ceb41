//! `riskctl export` and `riskctl import`: a profile's way to another device.

use crate::daemon;
use crate::progress::during;
use crate::terminal::{ask_secret, say};
use anyhow::{Context, ensure};
use protocol::Secret;
use riskd::disk;
use riskd::transfer::{Export, Sealed};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

/// Whoever finds the file can guess without limit.
const SHORTEST_PASSPHRASE: usize = 12;

#[derive(clap::Args)]
pub struct ExportOptions {
    /// Whose profile
    user: String,
    /// The file to create
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct ImportOptions {
    /// What `riskctl export` wrote
    file: PathBuf,
    /// Their name on this device [default: the one in the file]
    #[arg(long)]
    user: Option<String>,
    /// Overwrite what this device has learnt about them
    #[arg(long)]
    replace: bool,
}

pub async fn export(ExportOptions { user, file }: ExportOptions) -> anyhow::Result<()> {
    ensure!(!file.exists(), "{} exists already", file.display());
    let unwritable = || format!("cannot write {}", file.display());
    let folder = std::path::absolute(&file)?.with_file_name("");
    let mut draft = tempfile::NamedTempFile::new_in(folder).with_context(unwritable)?;

    let passphrase = new_passphrase()?;
    let (user, profile) = daemon::call(async |riskd| riskd.export_profile(&user).await).await?;
    let export = Export { user, profile };
    let sealed = during("Encrypting", || export.seal(&passphrase))?;
    draft
        .write_all(&sealed)
        .and_then(|()| draft.as_file().sync_all())
        .and_then(|()| Ok(draft.persist_noclobber(&file)?))
        .with_context(unwritable)?;
    say!(
        "Wrote {}'s profile to {}. It stays on this device too, until `riskctl forget`.",
        export.user,
        file.display()
    )
}

pub async fn import(options: ImportOptions) -> anyhow::Result<()> {
    let export = open(&options.file)?;
    let user = options.user.unwrap_or(export.user);
    daemon::call(async |riskd| {
        riskd
            .import_profile(&user, &export.profile, options.replace)
            .await
    })
    .await?;
    say!("Imported {user}'s profile. The rhythm of their password is learnt on each device.")
}

fn open(file: &Path) -> anyhow::Result<Export> {
    let name = || file.display().to_string();
    let bytes = disk::read(file, Export::MAX_BYTES)?
        .with_context(|| format!("{} does not exist", name()))?;
    let sealed = Sealed::parse(&bytes).with_context(name)?;
    let passphrase = ask_secret("Passphrase:")?;
    during("Decrypting", || sealed.open(&passphrase)).with_context(name)
}

fn new_passphrase() -> anyhow::Result<Secret> {
    let passphrase = ask_secret("Passphrase for the file:")?;
    let length = str::from_utf8(passphrase.expose())?.chars().count();
    ensure!(
        length >= SHORTEST_PASSPHRASE,
        "a passphrase needs at least {SHORTEST_PASSPHRASE} characters"
    );
    ensure!(
        !io::stdin().is_terminal() || ask_secret("Again:")? == passphrase,
        "the two passphrases differ"
    );
    Ok(passphrase)
}
