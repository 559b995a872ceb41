//! Each directory server, and one user's entry. It asks afresh, so no cache can hide a fault.

use super::Report;
use crate::progress::waiting_for;
use policy::config;
use riskd::directory::{Bar, Directory, Fault, Key};
use riskd::local::Accounts;
use riskd::realm::Identity;

pub async fn check(
    report: &mut Report,
    settings: &config::Directory,
    user: Option<&str>,
    local: &Accounts,
) -> anyhow::Result<()> {
    let mut working = None;
    for server in &settings.uris {
        let directory = Directory::new(config::Directory {
            uris: vec![server.clone()],
            ..settings.clone()
        });
        match waiting_for(&server.to_string(), directory.survey()).await {
            Err(fault) => report.fault(&fault.cause, fault.fix)?,
            Ok(survey) => {
                report.ok(format!(
                    "{server} has a trusted certificate, and users under {}",
                    settings.base
                ))?;
                if let Some((tries, _)) = survey
                    .lockout
                    .filter(|&(tries, _)| tries.max(2) < settings.lockout_tries)
                {
                    report.fault(
                        format!("{server} locks an account after {tries} wrong passwords, fewer than `lockout_tries`"),
                        format!("Set `lockout_tries = {}`.", tries.max(2)),
                    )?;
                }
                working.get_or_insert(directory);
            }
        }
    }
    for group in settings
        .local_groups
        .values()
        .flatten()
        .filter(|&name| local.groups.iter().all(|group| group.name != *name))
    {
        report.note(format!(
            "[directory.local_groups] grants {group}, which is no local group"
        ))?;
    }
    let Some((directory, name)) = working.zip(user) else {
        return Ok(());
    };
    match waiting_for("the directory", diagnose(&directory, name, local)).await {
        Ok(Ok(Identity { user, groups, .. })) => report.ok(format!(
            "{} is {}: uid {}, groups: {}",
            user.name,
            user.dn,
            user.uid,
            groups.join(", ")
        )),
        Ok(Err((cause, fix))) => report.fault(cause, fix),
        Err(fault) => report.fault(&fault.cause, fault.fix),
    }
}

/// The user, or the cause and the fix of their not being able to log in.
async fn diagnose(
    directory: &Directory,
    name: &str,
    local: &Accounts,
) -> Result<Result<Identity, (String, String)>, Fault> {
    const ADD: &str = "Add the missing attributes, and let the search account read them.";
    let trouble = |cause: String, fix: &str| Ok(Err((cause, fix.into())));
    let user = match directory.users(&[Key::Name(name.into())]).await?.as_slice() {
        [Ok(user)] => user.clone(),
        [Err(incomplete)] => return trouble(incomplete.to_string(), ADD),
        [] => {
            return match directory.entries_named(name).await?.first() {
                Some(dn) => trouble(
                    format!(
                        "{dn} is no posixAccount: it needs uidNumber, gidNumber and homeDirectory"
                    ),
                    ADD,
                ),
                None => trouble(
                    format!("there is no user {name} under {}", directory.settings.base),
                    "Check the name, and `base`.",
                ),
            };
        }
        _ => {
            return trouble(
                format!("several entries are named {name}"),
                "Rename all but one, or narrow `base`.",
            );
        }
    };
    let identity = match Identity::admit(
        &user,
        &directory.groups_of(&user).await?,
        local,
        &directory.settings,
    ) {
        Ok(identity) => identity,
        Err(conflict) => {
            return trouble(
                format!("{} cannot exist on this device: {conflict}", user.dn),
                conflict.fix(),
            );
        }
    };
    match identity.bar() {
        None => Ok(Ok(identity)),
        Some(bar @ Bar::NotAllowed) => trouble(
            format!("{name}: {bar}"),
            "Add them to one of `allowed_groups`.",
        ),
        Some(bar) => trouble(
            format!("{name}: {bar}"),
            "Change the account's state in the directory.",
        ),
    }
}
