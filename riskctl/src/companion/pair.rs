//! `riskctl companion pair` and `unpair`.

use super::{Port, listen};
use crate::daemon::{self, NotRunning};
use crate::progress::during;
use crate::terminal::{agrees, say};
use anyhow::{Context, ensure};
use riskd::Paths;
use riskd::companion::{Channel, Pairing, Pairings, pairing};

const NEEDS_ROOT: &str = "pairings are root's: run it with sudo";
const WAITING: &str = "Waiting for the other device";

pub fn with_handheld(port: Port, paths: &Paths) -> anyhow::Result<()> {
    ensure!(paths.are_ours(), NEEDS_ROOT);
    let mut handhelds = Pairings::of_handhelds(paths)?;
    let listener = listen(port.pairing())?;
    say!(
        "Now run `sudo riskctl companion pair ADDRESS` on the handheld, with this device's address."
    )?;
    // One try only, so that nobody can keep guessing at the code.
    let (stream, from) = during(WAITING, || listener.accept())?;
    drop(listener);
    let address = from.ip().to_canonical().to_string();
    let (mut channel, _) = during(WAITING, || Channel::accept(stream, [None]))
        .with_context(|| format!("cannot pair with {address}"))?;
    let key = during(WAITING, || pairing::answer(&mut channel, confirm))?;
    handhelds.all.push(Pairing {
        address: address.clone(),
        user: None,
        key,
    });
    handhelds.write()?;
    crate::setup::enable_i2c(paths, &mut Default::default())?;
    say!("Paired with {address}. `systemctl enable --now riskauth-companion` serves it.")
}

pub async fn with_companion(
    host: &str,
    user: Option<String>,
    port: Port,
    paths: &Paths,
) -> anyhow::Result<()> {
    ensure!(paths.are_ours(), NEEDS_ROOT);
    let mut companions = Pairings::of_companions(paths)?;
    let user = match user {
        Some(name) => Some(daemon::situation(&name).await?.user),
        None => None,
    };
    let channel = during(WAITING, || Channel::connect((host, port.pairing()), None));
    let mut channel = channel.with_context(|| {
        format!("cannot reach {host}: run `sudo riskctl companion pair` there first")
    })?;
    let key = during(WAITING, || pairing::offer(&mut channel, confirm))?;
    let address = if host.contains(':') {
        format!("[{host}]:{}", port.serving)
    } else {
        format!("{host}:{}", port.serving)
    };
    companions.all.retain(|old| old.user != user);
    companions.all.push(Pairing { address, user, key });
    companions.write()?;
    tell_riskd().await?;
    say!("Paired with {host}.")
}

pub async fn erase(which: Option<&str>, paths: &Paths) -> anyhow::Result<()> {
    ensure!(paths.are_ours(), NEEDS_ROOT);
    let is_meant = |pairing: &mut Pairing| {
        let host = pairing
            .address
            .rsplit_once(':')
            .map(|(host, _)| host.trim_matches(['[', ']']));
        which.is_none() || [pairing.user.as_deref(), Some(&pairing.address), host].contains(&which)
    };
    let mut erased = Vec::new();
    for mut stored in [
        Pairings::of_companions(paths)?,
        Pairings::of_handhelds(paths)?,
    ] {
        let gone: Vec<_> = stored
            .all
            .extract_if(.., is_meant)
            .map(|pairing| pairing.address)
            .collect();
        if !gone.is_empty() {
            stored.write()?;
        }
        erased.extend(gone);
    }
    ensure!(!erased.is_empty(), "this device has no such pairing");
    tell_riskd().await?;
    say!("Unpaired from {}.", erased.join(", "))
}

fn confirm(code: &str) -> anyhow::Result<bool> {
    let question = format!("The code is {code}. Does the other device show the same?");
    during("", || agrees(&question))
}

async fn tell_riskd() -> anyhow::Result<()> {
    match daemon::call(async |riskd| riskd.reload().await).await {
        Err(error) if error.is::<NotRunning>() => Ok(()),
        told => told,
    }
}
