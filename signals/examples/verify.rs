//! Prints the seconds that it takes to verify a simulated heartbeat, as the median of many runs.

use signals::heart::{Beats, NoHeartbeat, PROBE_S, Template};
use signals::simulated;
use std::hint::black_box;
use std::time::Instant;

const RUNS: usize = 501;

fn main() -> Result<(), NoHeartbeat> {
    let trace = |take| simulated::heart(1, take, 360.0, PROBE_S);
    // A full template is the slowest.
    let mut template = Template::default();
    for take in 1..=210 {
        template.enroll(&Beats::find(&trace(take))?);
    }
    let (probe, mut seconds) = (trace(0), Vec::new());
    for _ in 0..RUNS {
        let start = Instant::now();
        let beats = Beats::find(black_box(&probe))?;
        black_box((template.evidence(&beats), template.is_replay(&beats)));
        seconds.push(start.elapsed().as_secs_f64());
    }
    let median = detectors::metrics::quantile(&mut seconds, 0.5);
    println!("{:.6}", median.unwrap_or(f64::INFINITY));
    Ok(())
}
