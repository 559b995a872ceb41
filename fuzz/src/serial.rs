//! Bytes from the ECG sensor. The first says how fast the rest come, and [`PAUSE`] is a silence.

use crate::{Seeds, tagged};
use anyhow::{Context, Result};
use riskd::electrodes::Take;
use signals::heart::{Beats, PROBE_S, Template};
use signals::simulated;

/// After this byte, nothing comes for over a second.
pub const PAUSE: u8 = 0xfe;
const RATE_HZ: f64 = 125.0;

/// Records a heartbeat, and judges it.
pub fn run(input: &[u8]) -> Result<()> {
    let (&pace, bytes) = input.split_first().context("empty")?;
    let timed = bytes.iter().scan(0.0, |at_s, &byte| {
        let timed = (byte, *at_s);
        *at_s += if byte == PAUSE {
            1.1
        } else {
            f64::from(pace) / 10_000.0
        };
        Some(timed)
    });
    let is_bounded = |take: &Take| assert!(take.so_far().seconds() <= 2.0 * PROBE_S);
    let trace = Take::new(RATE_HZ, PROBE_S).listen(timed, is_bounded)?;
    let beats = Beats::find(&trace.context("it fell silent")?)?;
    let mut template = Template::default();
    template.enroll(&beats);
    assert!(template.evidence(&beats).is_finite());
    template.is_replay(&beats);
    Ok(())
}

/// A simulated heart, after a moment with the leads off. Four bytes of 2 ms make a sample.
pub fn seeds() -> Seeds {
    let trace = simulated::heart(1, 1, RATE_HZ, PROBE_S + 1.5);
    let lines = trace
        .samples
        .iter()
        .map(|mv| format!("{:03.0}\n", 400.0 + 200.0 * mv));
    Ok(vec![tagged(
        20,
        "!\r\n".to_owned() + &String::from_iter(lines),
    )])
}
