//! Writes a simulated recording.

use clap::Parser;
use sandbox::motion;

/// Writes a recording of a simulated walk, typing or heartbeat to standard output.
#[derive(Parser)]
struct Arguments {
    /// Any number: it fixes the person's habits.
    person: u64,
    /// Any number: it varies them a little.
    take: u64,
    /// The recording's length, in seconds or keys.
    length: u32,
    /// Type instead of walking.
    #[arg(long)]
    typing: bool,
    /// An electrocardiogram instead, at 360 Hz.
    #[arg(long)]
    heart: bool,
    /// Walk as a device at this place on the body feels it. Any number will do.
    #[arg(long, value_name = "PLACE")]
    worn: Option<u64>,
}

fn main() -> anyhow::Result<()> {
    let Arguments {
        person,
        take,
        length,
        typing,
        heart,
        worn,
    } = Arguments::parse();
    let output = std::io::stdout().lock();
    if typing {
        let keys = signals::simulated::typing(person, take).take(length as usize);
        return Ok(signals::recording::write_keys(output, keys)?);
    }
    if heart {
        let trace = signals::simulated::heart(person, take, 360.0, length.into());
        return Ok(signals::recording::write_heart(output, &trace)?);
    }
    if let Some(place) = worn {
        return motion::write(
            output,
            signals::simulated::worn(person, take, place, length.into()),
        );
    }
    motion::write(output, motion::walk(person, take, length))
}
