//! Two devices that were worn together.

use super::report::Report;

#[derive(clap::Args)]
#[group(id = "companion")]
pub struct Options {}

pub fn evaluate(_: &super::Options) -> anyhow::Result<Report> {
    anyhow::bail!("this evaluation is not built yet")
}
