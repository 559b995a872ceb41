//! The riskauth service.

use clap::Parser;

/// Checks passwords, and keeps checking who holds the device.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    paths: riskd::Paths,
}

fn main() -> anyhow::Result<()> {
    riskd::run(Arguments::parse().paths)
}
