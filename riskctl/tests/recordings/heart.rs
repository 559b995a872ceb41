//! The `heart` signal on files.

use super::{Desk, count};
use serde_json::Value;
use signals::heart::{THRESHOLD, Trace};
use signals::recording::write_heart;
use signals::simulated;
use std::fs::{self, File};

fn save(desk: &Desk, name: &str, trace: &Trace) {
    fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
    write_heart(File::create(desk.path(name)).unwrap(), trace).unwrap();
}

fn evaluate(desk: &Desk) -> Value {
    serde_json::from_str(&desk.run("evaluate --signal heart set --json")).unwrap()
}

fn flat() -> Trace {
    Trace {
        rate_hz: 250.0,
        samples: vec![0.0; 2500],
    }
}

#[test]
fn the_owner_outscores_a_stranger_and_a_flat_line_stops_nothing() {
    let desk = Desk::enrolled();
    save(&desk, "a.csv", &simulated::heart(1, 0, 500.0, 20.0));
    save(&desk, "own.csv", &simulated::heart(1, 1, 360.0, 10.0));
    save(&desk, "other.csv", &simulated::heart(2, 1, 360.0, 10.0));
    save(&desk, "flat.csv", &flat());
    desk.refuses(
        "enroll --signal heart --profile p flat.csv",
        "flat.csv: no heartbeat",
    );
    desk.refuses("score --profile p own.csv", "own.csv");
    assert!(
        desk.run("enroll --signal heart --profile p a.csv")
            .contains("20 s of heartbeat")
    );

    let output = desk.attempt("score --profile p own.csv other.csv flat.csv");
    assert!(String::from_utf8_lossy(&output.stderr).contains("flat.csv: no heartbeat"));
    let rows = String::from_utf8(output.stdout).unwrap();
    let evidence = |row: &str| row.split_once(',').unwrap().1.parse().unwrap();
    let scores: Vec<f64> = rows.lines().skip(1).map(evidence).collect();
    assert!(scores[0] > THRESHOLD && scores[1] < 0.0 && scores[2] == -100.0);
    desk.refuses("replay --profile p own.csv", "cannot be replayed");
}

#[test]
fn people_are_evaluated_by_day_and_a_refusal_is_a_rejection() {
    let desk = Desk::new();
    for person in 1..=12 {
        for (take, name) in (0..).zip(["2024-01-01_1", "2024-01-01_2", "2024-02-01_3"]) {
            let trace = simulated::heart(person, take, 250.0, 20.0);
            save(&desk, &format!("set/{person}/{name}.csv"), &trace);
        }
    }
    save(&desk, "set/1/2024-02-01_4.csv", &flat());
    let report = evaluate(&desk);
    assert!(report["method"][1].as_str().unwrap().contains("four folds"));
    assert_eq!(count(&report, "eer_same_day", "impostor_probes"), 24.0);
    assert_eq!(count(&report, "frr_other_day", "rejected"), 1.0);
    let figures = &report["figures"];
    let value = |figure: &Value| figure["value"].as_f64().unwrap();
    // It is half of one person's probes, among twelve people.
    assert!((value(&figures["frr_other_day"]) - 0.5 / 12.0).abs() < 1e-9);
    assert!(value(&figures["eer_same_day"]) < value(&figures["same_day"]["paper_network"]["eer"]));
    assert_eq!(value(&figures["probe_replays_caught"]), 1.0);
    assert!(
        desk.run("fit --signal heart set --output m")
            .contains("Fitted 12 people")
    );
}

#[test]
fn a_few_undated_people_test_the_shipped_model_and_fit_none() {
    let desk = Desk::new();
    for (person, take) in [(1, 0), (1, 1), (2, 0), (2, 1)] {
        let trace = simulated::heart(person, take, 250.0, 10.0);
        save(&desk, &format!("set/{person}/{take}.csv"), &trace);
    }
    assert_eq!(evaluate(&desk)["figures"]["eer_undated"]["value"], 0.0);
    desk.refuses("fit --signal heart set --output m", "needs 8 people");
}

#[test]
fn peaks_are_counted_against_annotated_beats() {
    let (desk, trace) = (Desk::new(), simulated::heart(1, 0, 360.0, 20.0));
    save(&desk, "set/a.csv", &trace);
    // Two peaks have no annotation, and one annotation has no peak.
    let times = trace.r_peaks_s().into_iter().skip(2).chain([99.0]);
    let rows: String = times.map(|t_s| format!("{}\n", t_s + 0.1)).collect();
    fs::write(desk.path("set/a-beats.csv"), format!("t_s\n{rows}")).unwrap();
    let report = evaluate(&desk);
    assert_eq!(count(&report, "sensitivity", "missed"), 1.0);
    assert_eq!(count(&report, "precision", "false"), 2.0);
}
