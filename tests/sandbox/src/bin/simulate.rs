//! Writes a simulated recording.

use clap::Parser;
use sandbox::motion;

/// Writes a recording of a simulated walk to standard output.
#[derive(Parser)]
struct Arguments {
    /// Any number: it fixes the gait.
    person: u64,
    /// Any number: it varies the gait a little.
    take: u64,
    /// The recording's length.
    seconds: u32,
}

fn main() -> anyhow::Result<()> {
    let Arguments {
        person,
        take,
        seconds,
    } = Arguments::parse();
    motion::write(
        std::io::stdout().lock(),
        motion::walk(person, take, seconds),
    )
}
