//! PLACEHOLDER

use super::report::Report;

pub fn evaluate(_options: &super::Options) -> anyhow::Result<Report> {
    Ok(Report::default())
}
