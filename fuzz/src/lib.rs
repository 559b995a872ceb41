//! A fuzz target for each of riskauth's parsers. `docs/fuzzing.md` says how to run them.
//!
//! A target's `run` parses an input and puts it to its first use. An error is a refusal, and a
//! panic is a finding. Its `seeds` are inputs that it accepts.

pub mod companion;
pub mod configuration;
pub mod ppolicy;
pub mod profiles;
pub mod recordings;
pub mod serial;
pub mod socket;
pub mod starttls;
pub mod varlink;

use anyhow::{Result, bail};
use policy::{Config, Watch};
use signals::Profile;
use signals::motion::Population;
use std::path::Path;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// Inputs to start from.
pub type Seeds = Result<Vec<Vec<u8>>>;

/// Writes the seeds into the folder that `FUZZ_SEEDS` names, if it is set.
pub fn sow(seeds: fn() -> Seeds) {
    let Some(folder) = std::env::var_os("FUZZ_SEEDS") else {
        return;
    };
    let write = || -> Result<()> {
        for (number, seed) in seeds()?.iter().enumerate() {
            std::fs::write(Path::new(&folder).join(format!("seed-{number}")), seed)?;
        }
        Ok(())
    };
    let outcome = write();
    assert!(outcome.is_ok(), "no seeds: {outcome:?}");
}

/// An input whose first byte says what the rest is.
fn tagged(tag: u8, rest: impl AsRef<[u8]>) -> Vec<u8> {
    [&[tag], rest.as_ref()].concat()
}

/// The outcome of reading from memory, which needs no runtime.
fn at_once<T>(future: impl Future<Output = T>) -> Result<T> {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => Ok(outcome),
        Poll::Pending => bail!("it waits"),
    }
}

fn watch(profile: Profile, config: &Config) -> Watch {
    Watch::new(
        profile,
        Population::shipped(),
        config.watch_for("officer", &[]),
    )
}

/// A risk that is not a number would never reach a threshold.
#[track_caller]
fn check_risk(risk: f64) {
    assert!((0.0..=1.0).contains(&risk), "the risk is {risk}");
}

#[cfg(test)]
mod tests {
    macro_rules! seeds_are_accepted {
        ($($target:ident),*) => {$(
            #[test]
            fn $target() {
                let seeds = crate::$target::seeds().unwrap();
                assert!(!seeds.is_empty());
                for (number, seed) in seeds.iter().enumerate() {
                    let outcome = crate::$target::run(seed);
                    assert!(outcome.is_ok(), "seed {number}: {outcome:?}");
                }
            }
        )*};
    }

    seeds_are_accepted!(
        socket,
        varlink,
        ppolicy,
        starttls,
        configuration,
        recordings,
        profiles,
        serial,
        companion
    );
}
