//! The rows signal.

use crate::*;
use detectors::novelty::Kind;

fn desk() -> Desk {
    let desk = Desk::new();
    for (person, take) in (1..=3).flat_map(|person| [(person, 0), (person, 1)]) {
        let readings = simulated::seated(person, take).step_by(50);
        desk.save(&format!("set/{person}/{take}.csv"), readings, 250.0);
    }
    desk
}

#[test]
fn every_detector_and_an_ensemble_enrols_and_scores() {
    let desk = desk();
    for name in Kind::NAMES.iter().chain(&["LOF+bgmm+mcd"]) {
        desk.run(&format!(
            "enroll --signal rows --detector {name} --profile {name} set/1/0.csv"
        ));
        let scores = desk.run(&format!("score --profile {name} set/1/1.csv set/2/1.csv"));
        let evidence = |line: &str| line.rsplit(',').next().unwrap().parse::<f64>().unwrap();
        let scores: Vec<_> = scores.lines().skip(1).map(evidence).collect();
        assert!(
            scores[0] > 0.0 && scores[0] > scores[1],
            "{name}: {scores:?}"
        );
    }
}

#[test]
fn a_replay_follows_the_papers_preset_or_a_given_configuration() {
    let desk = desk();
    desk.run("enroll --signal rows --profile p set/1/0.csv");
    let changes = desk.run("replay --profile p --json set/2/0.csv");
    assert!(
        changes.starts_with(r#"{"t_s":120.0,"level":"high","reason":"rows"}"#),
        "{changes}"
    );
    fs::write(
        desk.path("c"),
        "signals = ['rows']\nrows.estimate_every = '10s'",
    )
    .unwrap();
    let changes = desk.run("replay --profile p --config c --json set/2/0.csv");
    assert!(
        changes.starts_with(r#"{"t_s":10.0,"level":"medium""#),
        "{changes}"
    );
}

#[test]
fn a_slow_log_with_angles_to_360_and_a_spreadsheets_dates_is_judged_like_any_other() {
    let desk = desk();
    desk.run("enroll --signal rows --profile p set/1/0.csv");
    for (person, alarms) in [(1, 0), (2, 1)] {
        let rows = simulated::seated(person, 2)
            .step_by(500)
            .take(30)
            .map(|reading| {
                let [a, b, c] = reading
                    .motion
                    .unwrap()
                    .orientation_deg
                    .unwrap()
                    .map(|angle| angle.rem_euclid(360.0));
                format!("{},{a},{b},{c}\n", 45_000.0 + reading.t_s / 86_400.0)
            });
        fs::write(
            desk.path("log.csv"),
            format!("time,roll,pitch,yaw\n{}", rows.collect::<String>()),
        )
        .unwrap();
        assert_eq!(
            desk.run("replay --profile p --json log.csv")
                .matches("high")
                .count(),
            alarms
        );
    }
}

#[test]
fn both_protocols_give_every_column_of_the_papers_table() {
    let report = desk().run("evaluate --signal rows set --detector bgmm --detector knn+lof --json");
    let figures = &serde_json::from_str::<Value>(&report).unwrap()["figures"];
    for line in [&figures["paper"]["bgmm"], &figures["across"]["lof+knn"]] {
        for key in [
            "auc",
            "accuracy",
            "precision_normal",
            "recall_normal",
            "f1_abnormal",
        ] {
            assert!(line[key]["value"].as_f64().unwrap() > 0.9, "{key}: {line}");
        }
    }
    assert_eq!(
        figures["paper"]["bgmm"]["auc"]["counts"]["normal_rows"],
        150.0
    );
}

#[test]
fn what_cannot_be_judged_is_refused_with_its_cause() {
    let desk = desk();
    desk.save("walk.csv", simulated::walk(1, 0), 5.0);
    desk.refuses(
        "enroll --signal rows --profile p walk.csv",
        "walk.csv: rows need orientation",
    );
    desk.refuses(
        "enroll --signal motion --detector lof --profile p walk.csv",
        "--signal rows",
    );
    desk.refuses(
        "evaluate --signal rows set --sample-every 1m",
        "needs 13 rows",
    );
    assert!(!desk.path("p").exists());
}
