use super::*;

const HOSPITAL: &str = include_str!("../../../packaging/examples/hospital.toml");
/// A Wednesday.
const NOON: &str = "2027-01-06T12:00Z";
const NIGHT: &str = "2027-01-06T23:00Z";
const INSIDE: &str = "10.20.3.4";
const OUTSIDE: &str = "203.0.113.9";

fn situation(group: &str, time: &str, address: &str) -> Situation {
    Situation {
        groups: vec![group.into()],
        time: time.parse().ok(),
        origins: vec![vec![address.parse().unwrap()]],
        ..Situation::default()
    }
}

fn assess(situation: &Situation, action: Action, config: &str) -> Assessment {
    let config = Config::parse(config).unwrap();
    situation.assess(
        "patient-record",
        Some(action),
        &config,
        &Estimator::default(),
    )
}

#[test]
fn the_fifteen_rows_of_the_papers_table_10_fall_in_its_bands() {
    let reading = [
        (0.277, Band::Low),
        (0.353, Band::Moderate),
        (0.533, Band::High),
    ];
    let writing = [
        (0.338, Band::Moderate),
        (0.412, Band::Moderate),
        (0.581, Band::High),
    ];
    for (group, action, severity, expected) in [
        ("doctors", Action::View, 0.2, reading),
        ("doctors", Action::Modify, 0.4, writing),
        ("nurses", Action::View, 0.2, reading),
        ("social-workers", Action::View, 0.2, reading),
        ("police", Action::View, 0.2, reading),
    ] {
        let cases = [
            (NOON, INSIDE, 0.2),
            (NIGHT, INSIDE, 0.4),
            (NIGHT, OUTSIDE, 0.7),
        ];
        for ((time, address, context), (risk, band)) in cases.into_iter().zip(expected) {
            let found = assess(&situation(group, time, address), action, HOSPITAL);
            assert_eq!(
                (found.factors, found.band),
                ([context, 0.4, severity, 0.2].into(), band)
            );
            assert!((found.risk - risk).abs() < 0.025, "{found:?}");
            assert_eq!(found.response == Response::Refuse, band == Band::High);
        }
    }
}

#[test]
fn with_nothing_configured_nothing_is_refused() {
    let worst = Situation {
        live_risk: 0.59,
        history: 1.0,
        ..situation("", "", OUTSIDE)
    };
    let found = assess(&worst, Action::Delete, "");
    assert_eq!((found.band, found.response), (Band::High, Response::Allow));
}

#[test]
fn an_unsynchronised_clock_is_neither_on_duty_nor_off() {
    let found = assess(&situation("doctors", "", INSIDE), Action::View, HOSPITAL);
    assert!(found.duty == Duty::Unknown && (found.factors.context - 0.3).abs() < 1e-9);
    assert!(found.reason().contains("not synchronised"));
}

#[test]
fn a_doubt_about_the_session_asks_for_the_password_and_never_softens_a_refusal() {
    for (time, address, response) in [
        (NOON, INSIDE, Response::Ask),
        (NIGHT, OUTSIDE, Response::Refuse),
    ] {
        let doubted = Situation {
            live_risk: 0.8,
            ..situation("doctors", time, address)
        };
        assert_eq!(
            assess(&doubted, Action::Modify, HOSPITAL).response,
            response
        );
    }
}

#[test]
fn a_request_is_inside_only_if_every_place_that_it_may_come_from_is() {
    let config = "access.networks = { a = ['10.20.0.0/16'], b = ['203.0.113.9'] }\ngroups.own.networks = ['a']";
    let is_inside = |group, origins: &[&str]| {
        let origins = origins
            .iter()
            .map(|text| text.parse().into_iter().collect())
            .collect();
        assess(
            &Situation {
                origins,
                ..situation(group, NOON, INSIDE)
            },
            Action::View,
            config,
        )
        .inside
    };
    assert!(is_inside("any", &[INSIDE, OUTSIDE]) && is_inside("own", &["::ffff:10.20.3.4"]));
    assert!(!is_inside("own", &[INSIDE, OUTSIDE]) && !is_inside("any", &["a.host.name"]));
}

#[test]
fn a_device_that_booted_offline_asks_for_the_password_and_jobs_still_run() {
    let config =
        "[access]\nduty = []\nnetworks.post = [\"10.1.0.0/16\"]\nresources.su.high = \"allow\"";
    let config = Config::parse(config).unwrap();
    let response = |time, service| {
        situation("", time, OUTSIDE)
            .assess(service, None, &config, &Estimator::default())
            .response
    };
    assert_eq!(response("", "login"), Response::Ask);
    assert_eq!(response(NOON, "login"), Response::Refuse);
    for service in ["cron", "lightdm-greeter", "gdm-launch-environment", "su-l"] {
        assert_eq!(response(NOON, service), Response::Allow, "{service}");
    }
}
