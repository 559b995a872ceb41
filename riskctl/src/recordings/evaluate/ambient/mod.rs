//! The proximity paper's analysis.

use super::report::Report;

pub fn evaluate(_: &super::Options) -> anyhow::Result<Report> {
    anyhow::bail!("this evaluation is not built yet")
}
