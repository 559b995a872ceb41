//! A device's health as scripts see it: a word in JSON, and an exit code.

use std::process::ExitCode;

/// How `doctor` and `status` answer.
#[derive(clap::Args, Clone, Copy)]
pub struct Output {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    /// Exit with the health: 0 healthy, 1 faults or unprotected, 3 protection off, 4 riskd unreachable
    #[arg(long)]
    pub check: bool,
}

/// From best to worst, each with its exit code. 2 is for a mistake on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Health {
    Healthy = 0,
    Faulty = 1,
    Off = 3,
    Unreachable = 4,
}

#[derive(Debug, thiserror::Error)]
#[error("{cause}")]
struct Unwell {
    health: Health,
    cause: String,
}

impl Health {
    /// Unless it is healthy, an error that ends riskctl with its code.
    pub fn ensure_sound(self, cause: String) -> anyhow::Result<()> {
        match self {
            Self::Healthy => Ok(()),
            health => Err(Unwell { health, cause }.into()),
        }
    }
}

pub fn exit_code(error: &anyhow::Error) -> ExitCode {
    let unwell = error.downcast_ref::<Unwell>();
    unwell.map_or(ExitCode::FAILURE, |unwell| (unwell.health as u8).into())
}
