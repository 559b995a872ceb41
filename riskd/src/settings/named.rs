//! The files that a configuration names.

use crate::{Paths, disk};
use anyhow::{Context, ensure};
use policy::Config;
use policy::config::Directory;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use std::fs::File;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use zeroize::Zeroizing;

/// A configuration names files as the booted system sees them. A path that is under the root stays.
pub(super) fn under_root(mut config: Config, paths: &Paths) -> Config {
    let root = std::path::absolute(&paths.root).unwrap_or_else(|_| paths.root.clone());
    let mut files = vec![
        config.learning.population.as_mut(),
        config.sensors.recording.as_mut(),
    ];
    if let Some(access) = &mut config.access {
        files.extend([access.rules.as_mut(), access.model.as_mut()]);
    }
    if let Some(directory) = &mut config.directory {
        files.push(directory.ca_file.as_mut());
        files.push(Some(&mut directory.bind_password_file));
    }
    for file in files.into_iter().flatten() {
        if let (false, Ok(inside)) = (file.starts_with(&root), file.strip_prefix("/")) {
            *file = root.join(inside);
        }
    }
    config
}

/// Loads the rules and models, without which riskd refuses a configuration.
pub fn check_models(config: &Config) -> anyhow::Result<()> {
    super::population(config)?;
    super::estimator(config.access.as_ref()).map(drop)
}

/// Loads what riskd needs to reach the directory. It asks no server.
pub fn check_credentials(directory: &Directory) -> anyhow::Result<()> {
    if let Some(path) = &directory.ca_file {
        ensure_whole(path)?;
        authorities(path)?;
    }
    if directory.bind_dn.is_none() {
        return Ok(());
    }
    let path = &directory.bind_password_file;
    ensure_whole(path)?;
    match File::open(path) {
        // As it should be, for anyone but root.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        _ => read_password(path).map(drop),
    }
}

/// riskd does not run in the folder in which a command does.
pub(super) fn ensure_whole(path: &Path) -> anyhow::Result<()> {
    ensure!(
        path.is_absolute(),
        "write the whole path of {}, from /",
        path.display()
    );
    Ok(())
}

/// The certificates of a PEM file.
pub(crate) fn authorities(path: &Path) -> anyhow::Result<RootCertStore> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(path)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read {}", path.display()))?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    ensure!(
        !roots.is_empty(),
        "{} holds no PEM certificate",
        path.display()
    );
    Ok(roots)
}

/// The one line of a password file that nobody else can read.
pub(crate) fn read_password(path: &Path) -> anyhow::Result<Zeroizing<String>> {
    let name = path.display();
    let bytes =
        Zeroizing::new(disk::read(path, 4096)?.with_context(|| format!("{name} is missing"))?);
    ensure!(
        path.metadata()?.mode() & 0o077 == 0,
        "{name} can be read by other users"
    );
    let text = str::from_utf8(&bytes).with_context(|| format!("{name} must be saved as UTF-8"))?;
    let password = text
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n']);
    // An empty password would make an anonymous bind that looks like success.
    ensure!(!password.is_empty(), "{name} is empty");
    Ok(Zeroizing::new(password.to_owned()))
}
