//! Everything that is tried on one owner's device.

use super::{Setting, Subject};
use crate::recordings::playback::{Alarm, Playback, Timeline};
use crate::recordings::recording::Recording;
use detectors::metrics::Trial;
use signals::motion::{Judge, Population};
use signals::{MOTION_RATE_HZ, Profile, Reading, simulated};
use std::sync::Arc;

pub const SNATCH_WITHIN_S: f64 = 2.0;

/// A trial, and whether its actor was moving.
pub type Probe = (Trial, bool);

/// Delays are in seconds, and infinite where no alarm came.
#[derive(Default)]
pub struct Outcome {
    pub is_ready: bool,
    /// Each test window's evidence.
    pub evidence: Vec<Probe>,
    /// The length of the owner's test recordings.
    pub hours: f64,
    /// The alarms on them.
    pub alarms: Vec<Alarm>,
    pub takeover_delays: Vec<Probe>,
    pub snatch_delays: Vec<f64>,
    /// The alarms after each change of setting.
    pub disturbed: Vec<usize>,
    pub timelines: Vec<(String, Timeline)>,
}

pub(super) fn run(
    owner: &Subject,
    impostors: &[&Subject],
    population: Arc<Population>,
    settings: &[Setting],
) -> Outcome {
    let probe = |actor: &Subject, value, is_moving| {
        let (owner, actor) = (owner.number, actor.number);
        (
            Trial {
                owner,
                actor,
                value,
            },
            is_moving,
        )
    };
    let mut profile = Profile::default();
    let mut judge = Judge::new(profile.motion, Arc::clone(&population));
    owner.enrolment.iter().for_each(|each| judge.enroll(each));
    profile.motion = judge.template();
    let mut outcome = Outcome {
        is_ready: judge.is_ready(),
        hours: owner.tests.iter().map(Recording::measured_s).sum::<f64>() / 3600.0,
        ..Outcome::default()
    };
    for actor in impostors.iter().chain([&owner]) {
        let windows = actor.tests.iter().flat_map(|test| &test.windows);
        let probes = windows.map(|each| probe(actor, judge.evidence(each), each.is_moving()));
        outcome.evidence.extend(probes);
    }

    let mut device = Playback::new(profile, population, &policy::Config::default());
    for (index, test) in owner.tests.iter().enumerate() {
        device.play(&test.name, &test.readings);
        for impostor in impostors {
            if let Some(theirs @ [first, ..]) = impostor.tests.get(index..) {
                let delay_s = take_over(&mut device.fork(), theirs);
                let takeover = probe(impostor, delay_s, first.is_moving());
                outcome.takeover_delays.push(takeover);
            }
        }
        let take = (owner.number as u64) << 32 | index as u64;
        outcome
            .snatch_delays
            .push(snatch(device.fork(), test, take));
    }
    let disturbed = |setting: &Setting| disturb(device.fork(), &owner.tests, *setting);
    outcome.disturbed = settings.iter().map(disturbed).collect();
    outcome.alarms.clone_from(&device.timeline.alarms);
    outcome.timelines = illustrate(device, owner, impostors).into_iter().collect();
    outcome
}

fn take_over(device: &mut Playback, recordings: &[Recording]) -> f64 {
    let mut recordings = recordings.iter();
    let alarm_s = recordings.find_map(|each| device.play_to_alarm(&each.name, &each.readings));
    alarm_s.unwrap_or(f64::INFINITY)
}

/// The simulated snatch follows the owner's recording without a gap.
fn snatch(mut device: Playback, after: &Recording, take: u64) -> f64 {
    let start_s = after.readings.last().map_or(0.0, |last| last.t_s) + 1.0 / MOTION_RATE_HZ;
    let readings: Vec<_> = simulated::snatch(take)
        .take_while(|reading| reading.t_s <= SNATCH_WITHIN_S)
        .map(|reading| Reading {
            t_s: start_s + reading.t_s,
            ..reading
        })
        .collect();
    let alarm_s = device.play_to_alarm("snatch", &readings);
    let last = device.timeline.alarms.last();
    let alarm_s =
        alarm_s.filter(|_| last.is_some_and(|alarm| alarm.reason == protocol::Reason::Snatch));
    // Summing the steps may overshoot the limit by a rounding error.
    alarm_s.map_or(f64::INFINITY, |t_s| t_s.min(SNATCH_WITHIN_S))
}

fn disturb(mut device: Playback, recordings: &[Recording], setting: Setting) -> usize {
    let (_, disturbance) = setting.simulated();
    for recording in recordings {
        let readings = disturbance.added_to(recording.readings.iter().copied());
        device.play(&recording.name, &readings.collect::<Vec<_>>());
    }
    device.timeline.alarms.len()
}

/// The owner's whole test, and then the first impostor's until they are caught.
fn illustrate(
    mut device: Playback,
    owner: &Subject,
    impostors: &[&Subject],
) -> Option<(String, Timeline)> {
    let (impostor, start_s) = (impostors.first()?, device.timeline.end_s);
    take_over(&mut device, &impostor.tests);
    let caption = format!("{}, then {} from {start_s:.0} s", owner.name, impostor.name);
    Some((caption, device.timeline))
}
