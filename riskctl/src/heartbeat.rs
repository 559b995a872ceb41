//! `riskctl heartbeat`: the ECG sensor, live.

use crate::terminal::say;
use crate::{daemon, progress};
use riskd::{Paths, electrodes, settings};
use signals::heart::{Beats, PROBE_S, Trace};

const ENROLMENT_S: f64 = 20.0;
const SHOWN_S: f64 = 3.0;
const COLUMNS: usize = 48;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Record a user's heartbeat for 20 seconds, so that it can help to end a hold
    Enroll {
        /// Who holds the electrodes
        user: String,
    },
    /// Show the trace and its quality for 10 seconds, and keep nothing
    Test,
}

pub async fn run(command: Command, paths: &Paths) -> anyhow::Result<()> {
    let Command::Enroll { user } = command else {
        return record(PROBE_S, paths).map(drop);
    };
    // A mistyped name is found before anyone has sat still.
    let user = daemon::situation(&user).await?.user;
    let Trace { rate_hz, samples } = record(ENROLMENT_S, paths)?;
    let samples: Vec<_> = samples.into_iter().map(f64::from).collect();
    daemon::call(async |riskd| riskd.enroll_heart(&user, rate_hz, &samples).await).await?;
    say!("Enrolled {user}. Another recording, on another day, makes the match surer.")
}

fn record(seconds: f64, paths: &Paths) -> anyhow::Result<Trace> {
    let sensor = settings::installed(paths)?.heart;
    say!("Hold both electrodes, and keep still for {seconds} seconds.")?;
    progress::show("Waiting for the sensor");
    let (mut lines, per_frame) = (0_u32, sensor.rate_hz / 10);
    let trace = electrodes::record(&sensor, seconds, |take| {
        if lines.is_multiple_of(per_frame) {
            progress::show(&frame(take.so_far(), seconds));
        }
        lines = lines.wrapping_add(1);
    });
    progress::show("");
    let trace = trace?;
    say!("{}", drawn(&trace))?;
    say!("{}", quality(&Beats::find(&trace)?))?;
    Ok(trace)
}

fn frame(trace: &Trace, seconds: f64) -> String {
    if trace.samples.is_empty() {
        return "Waiting for both hands".into();
    }
    let quality = Beats::find(&latest(trace, PROBE_S)).map(|beats| quality(&beats));
    format!(
        "{} {:2.0} s  {}",
        drawn(trace),
        (seconds - trace.seconds()).max(0.0),
        quality.unwrap_or_default()
    )
}

fn quality(beats: &Beats) -> String {
    format!(
        "pulse {:.0}, quality {:.0}%",
        beats.per_minute(),
        100.0 * beats.quality()
    )
}

fn latest(trace: &Trace, seconds: f64) -> Trace {
    trace.part((trace.seconds() - seconds).max(0.0), seconds)
}

/// The last seconds as a line of bars. Each is the swing of its samples, so that no R peak is lost.
fn drawn(trace: &Trace) -> String {
    let swing = |samples: &[f32]| {
        let extreme =
            |pick: fn(f32, f32) -> f32| samples.iter().copied().reduce(pick).unwrap_or_default();
        extreme(f32::max) - extreme(f32::min)
    };
    let (samples, per_bar) = (
        latest(trace, SHOWN_S).samples,
        (SHOWN_S * trace.rate_hz) as usize / COLUMNS + 1,
    );
    let whole = swing(&samples);
    let bar = |part| BARS.get((7.9 * swing(part) / whole) as usize);
    samples.chunks(per_bar).filter_map(bar).collect()
}
