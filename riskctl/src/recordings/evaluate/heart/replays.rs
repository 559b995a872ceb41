//! Whether the bio-key catches a recording that is played again, and spares a fresh one.

use super::through_sensor;
use super::trials::mean;
use crate::progress;
use crate::recordings::dataset::Person;
use crate::recordings::evaluate::report::{Figure, Unit};
use signals::heart::{Beats, PROBE_S, Template, Trace};

/// How much later than a probe its replays start.
const SHIFTS_S: [f64; 4] = [0.0, 0.7, 1.9, 3.1];
/// Where the replays of an enrolled recording start.
const STARTS_S: [f64; 3] = [1.3, 5.1, 9.7];
const NOISE_MV: f32 = 0.035;

pub fn figures(people: &[Person<Trace>]) -> [Figure; 3] {
    let caught = |seen_s: f64, starts_s: &[f64]| {
        progress::map("Replaying", people, |person| {
            let replays = person
                .recordings
                .iter()
                .map(|trace| replay(trace, seen_s, starts_s));
            replays.flatten().collect()
        })
    };
    [
        (
            "probe_replays_caught",
            "Replays of a probe caught",
            caught(PROBE_S, &SHIFTS_S),
        ),
        (
            "enrolment_replays_caught",
            "Replays of an enrolment caught",
            caught(2.0 * PROBE_S, &STARTS_S),
        ),
        (
            "false_replays",
            "Fresh probes taken for replays",
            false_replays(people),
        ),
    ]
    .map(|(key, label, values)| mean(key, label, Unit::FineShare, values))
}

/// 1 for each replay that is caught and 0 for each that is not, of those that show a heartbeat.
fn replay(trace: &Trace, seen_s: f64, starts_s: &[f64]) -> Vec<f64> {
    let (mut template, mut rng) = (Template::default(), fastrand::Rng::with_seed(1));
    let Ok(seen) = Beats::find(&through_sensor(&trace.part(0.0, seen_s))) else {
        return Vec::new();
    };
    template.remember(&seen);
    let caught = starts_s.iter().filter_map(|from_s| {
        let mut again = trace.part(*from_s, PROBE_S);
        for sample in &mut again.samples {
            *sample += NOISE_MV * (2.0 * rng.f32() - 1.0);
        }
        let beats = Beats::find(&through_sensor(&again)).ok()?;
        Some(f64::from(template.is_replay(&beats)))
    });
    caught.collect()
}

/// Each probe meets all its person's other probes, and other people's to fill the memory.
fn false_replays(people: &[Person<Trace>]) -> Vec<Vec<f64>> {
    let probes = progress::map("Finding beats", people, |person| {
        let parts = person.recordings.iter().flat_map(|trace| {
            [0.0, PROBE_S].map(|from_s| Beats::find(&trace.part(from_s, PROBE_S)))
        });
        Vec::from_iter(parts.flatten())
    });
    let by_person = probes.iter().enumerate().map(|(owner, own)| {
        let mut full = Template::default();
        let others = probes.iter().cycle().skip(owner + 1).take(probes.len() - 1);
        others.flatten().for_each(|beats| full.remember(beats));
        let flagged = own.iter().enumerate().map(|(fresh, probe)| {
            let mut template = full.clone();
            let rest = own.iter().enumerate().filter(|(at, _)| *at != fresh);
            rest.for_each(|(_, beats)| template.remember(beats));
            f64::from(template.is_replay(probe))
        });
        flagged.collect()
    });
    by_person.collect()
}
