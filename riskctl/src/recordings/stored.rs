//! Profiles, population models and reports as files.

use anyhow::Context;
use riskd::disk;
use signals::Profile;
use signals::motion::Population;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// For biometric data.
pub const PRIVATE: u32 = 0o600;
pub const PUBLIC: u32 = 0o644;

#[derive(clap::Args)]
pub struct PopulationOption {
    /// A population model from `riskctl fit` [default: the one that ships]
    #[arg(long, value_name = "FILE")]
    pub population: Option<PathBuf>,
}

impl PopulationOption {
    pub fn load(&self) -> anyhow::Result<Arc<Population>> {
        self.population.as_deref().map_or_else(
            || Ok(Population::shipped()),
            riskd::settings::read_population,
        )
    }
}

/// What judges: a profile, against a population.
#[derive(clap::Args)]
pub struct Models {
    /// The profile file
    #[arg(long, value_name = "FILE")]
    pub profile: PathBuf,
    #[command(flatten)]
    pub population: PopulationOption,
}

impl Models {
    /// `None` if there is no such file.
    pub fn profile(&self) -> anyhow::Result<Option<Profile>> {
        let bytes = disk::read(&self.profile, Profile::MAX_BYTES as u64)?;
        let profile = bytes.as_deref().map(Profile::from_bytes).transpose();
        profile.with_context(|| self.profile.display().to_string())
    }

    /// Fails if there is no profile.
    pub fn load(&self) -> anyhow::Result<(Profile, Arc<Population>)> {
        let (path, population) = (self.profile.display(), self.population.load()?);
        let profile = self.profile()?;
        let profile =
            profile.with_context(|| format!("{path} does not exist; `riskctl enroll` makes it"))?;
        Ok((profile, population))
    }
}

/// Fails now if [`write`] would after long work.
pub fn check_writable(path: &Path) -> anyhow::Result<()> {
    let probe =
        || tempfile::tempfile_in(std::path::absolute(path)?.parent().unwrap_or(path)).map(drop);
    let is_device = path.exists() && !path.is_file() && !path.is_dir();
    anyhow::ensure!(!path.is_dir(), "{} is a folder", path.display());
    if is_device { Ok(()) } else { probe() }
        .with_context(|| format!("cannot write {}", path.display()))
}

/// Replaces a file whole or not at all.
///
/// riskd's own writer stages under a fixed name, which is unsafe in a folder that others write to.
pub fn write(path: &Path, content: &[u8], mode: u32) -> anyhow::Result<()> {
    let replace = || {
        // Renaming would put a file in the place of a device such as /dev/null.
        if path.exists() && !path.is_file() {
            return Ok(std::fs::write(path, content)?);
        }
        let mut staged = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(path.parent().unwrap_or(path))?;
        staged.write_all(content)?;
        staged.as_file().sync_all()?;
        staged.persist(path)?;
        anyhow::Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
