//! The companion beside the other signals.

use super::*;
use signals::simulated::worn;

/// Plays both devices, a second at a time.
fn play_both(watch: &mut Watch, own: &[Reading], other: &[Reading]) -> Vec<Finding> {
    let seconds = |readings: &[Reading]| -> Vec<Vec<Reading>> {
        readings
            .chunk_by(|a, b| a.t_s.floor() == b.t_s.floor())
            .map(Vec::from)
            .collect()
    };
    let mut findings = Vec::new();
    for (own, readings) in seconds(own).into_iter().zip(seconds(other)) {
        let arrived_s = own[0].t_s + 1.0;
        watch.felt(&own, arrived_s);
        findings.extend(own.iter().filter_map(|reading| watch.reading(reading)));
        findings.extend(watch.heard(&Heard {
            readings,
            arrived_s,
            waited_s: 1.0,
        }));
    }
    findings
}

#[test]
fn being_together_says_nothing_and_parting_challenges_until_the_password() {
    let [own, near, far] =
        [(1, 0), (1, 1), (2, 1)].map(|(person, place)| worn(person, 0, place, 40.0));
    assert_eq!(
        play_both(&mut watching(Profile::default()), &own, &near),
        []
    );
    let mut watch = watching(Profile::default());
    assert_eq!(
        play_both(&mut watch, &own, &far),
        [Finding::Medium(Reason::Parted)]
    );
    watch.password_verified();
    assert_eq!(watch.risk(), 0.0);
    assert_eq!(play_both(&mut watch, &own, &far), []);
}

#[test]
fn a_thief_who_takes_both_devices_is_caught_no_later() {
    let thief: Vec<_> = other().take(5 * 50).collect();
    let (mut alone, mut with_both) = (watching(KNOWN.clone()), watching(KNOWN.clone()));
    play(&mut alone, thief.iter().copied(), 5);
    play_both(&mut with_both, &thief, &thief);
    assert!(alone.risk() > 0.0 && with_both.risk() >= alone.risk());
}
