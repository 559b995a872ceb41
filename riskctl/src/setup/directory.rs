//! Fills in `[directory]` from the options, the server and the administrator, and tries it.

use super::{Draft, Options};
use crate::progress::waiting_for;
use crate::terminal::{ask, ask_secret, duration, say};
use anyhow::{Context, anyhow, bail, ensure};
use protocol::Secret;
use riskd::directory::{Directory, Fault, Lack, Survey};
use riskd::{disk, settings};
use std::path::Path;
use toml_edit::Value;

const MAX_FILE_LEN: u64 = 4 << 20;
/// Stands for a directory that never forgets a failure.
const YEAR_S: u64 = 365 * 86_400;

pub async fn settle(options: &Options, draft: &mut Draft) -> anyhow::Result<()> {
    if !options.uri.is_empty() {
        draft.set(
            "uris",
            Value::from_iter(options.uri.iter().map(ToString::to_string)),
        )?;
    }
    if options.base.is_some() || !draft.has("base") {
        draft.set("base", options.base.as_deref().unwrap_or_default())?;
    }
    if let Some(path) = &options.ca_file {
        trust(draft, path)?;
    }
    if let Some(dn) = &options.bind_dn {
        draft.set("bind_dn", dn)?;
    }
    match &options.bind_password_file {
        Some(path) => keep_password(draft, &path.to_string_lossy(), read(path)?)?,
        None if options.bind_dn.is_none() => {}
        None if options.yes => ensure!(
            draft.has("bind_password_file"),
            "--bind-dn needs --bind-password-file"
        ),
        None => ask_password(draft)?,
    }
    if options.no_verify {
        return check_offline(draft);
    }
    loop {
        let error = match examine(options, draft).await {
            Ok(survey) => return adopt(draft, &survey),
            Err(error) => error,
        };
        let Fault {
            cause, fix, lack, ..
        } = error.downcast()?;
        let Some(lack) = lack.filter(|_| !options.yes) else {
            bail!("{}. {fix}", draft.with_origins(&cause));
        };
        say!("{}.", draft.with_origins(&cause))?;
        supply(draft, lack)?;
    }
}

fn check_offline(draft: &Draft) -> anyhow::Result<()> {
    let directory = draft.config()?.directory.context("no directory")?;
    ensure!(
        !directory.base.is_empty(),
        "--no-verify asks no server for the base: give --base too"
    );
    settings::check_credentials(&directory)
        .map_err(|error| anyhow!(draft.with_origins(&format!("{error:#}"))))
}

async fn examine(options: &Options, draft: &mut Draft) -> anyhow::Result<Survey> {
    let connect = |draft: &Draft| {
        anyhow::Ok(Directory::new(
            draft.config()?.directory.context("no directory")?,
        ))
    };
    let mut directory = connect(draft)?;
    say!("Trying the directory...")?;
    if directory.settings.base.is_empty() {
        let base = match waiting_for("the directory", directory.bases())
            .await?
            .as_slice()
        {
            [only] => only.clone(),
            offered if options.yes => bail!("give --base: the server offers {offered:?}"),
            offered => ask(&format!("Base (the server offers {offered:?}):"))?,
        };
        draft.set("base", base)?;
        directory = connect(draft)?;
    }
    let survey = waiting_for("the directory", directory.survey()).await?;
    say!(
        "Found {} users under {}.",
        if survey.active_directory {
            "Active Directory"
        } else {
            "POSIX"
        },
        directory.settings.base
    )?;
    Ok(survey)
}

/// Takes over the server's lockout limits, unless the administrator has set their own.
fn adopt(draft: &mut Draft, survey: &Survey) -> anyhow::Result<()> {
    if let Some((tries, window)) = survey
        .lockout
        .filter(|_| !draft.has("lockout_tries") && !draft.has("lockout_window"))
    {
        let seconds = window.map_or(YEAR_S, |window| window.as_secs().min(YEAR_S));
        let tries = i64::from(tries.clamp(2, 1000));
        let window = match seconds {
            YEAR_S => "365d".into(),
            _ => duration(seconds).to_string(),
        };
        // Alone in the main file, they would be a mistake once the drop-in is removed.
        if !draft.has_own_directory() {
            return say!(
                "To follow the server's lockout, add `lockout_tries = {tries}` and `lockout_window = {window:?}` to [directory] in conf.d."
            );
        }
        draft.set("lockout_tries", tries)?;
        draft.set("lockout_window", window)?;
    }
    Ok(())
}

fn supply(draft: &mut Draft, lack: Lack) -> anyhow::Result<()> {
    let needed = |question| {
        Some(ask(question))
            .transpose()?
            .filter(|answer| !answer.is_empty())
            .ok_or(anyhow!("no answer"))
    };
    match lack {
        Lack::Authority => trust(
            draft,
            Path::new(&needed("File with the CA's certificate:")?),
        ),
        Lack::Account => {
            draft.set("bind_dn", needed("DN of an account that may search:")?)?;
            ask_password(draft)
        }
    }
}

fn trust(draft: &mut Draft, path: &Path) -> anyhow::Result<()> {
    draft.attach(
        "ca_file",
        "ca.pem",
        0o644,
        &path.to_string_lossy(),
        read(path)?,
    )
}

fn ask_password(draft: &mut Draft) -> anyhow::Result<()> {
    keep_password(draft, "the password", ask_secret("Its password:")?)
}

fn keep_password(draft: &mut Draft, origin: &str, password: Secret) -> anyhow::Result<()> {
    draft.attach(
        "bind_password_file",
        "bind-password",
        0o600,
        origin,
        password,
    )
}

fn read(path: &Path) -> anyhow::Result<Secret> {
    Ok(disk::read(path, MAX_FILE_LEN)?
        .with_context(|| format!("{} does not exist", path.display()))?
        .into())
}
