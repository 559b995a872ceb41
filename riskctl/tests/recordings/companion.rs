//! Comparing two devices' recordings, and evaluating that.

use crate::{Desk, count};
use serde_json::Value;
use signals::Reading;
use signals::simulated::{rest, worn};
use std::fs;

fn wear(desk: &Desk, name: &str, [person, take, place]: [u64; 3], seconds: f64) {
    desk.save(
        name,
        worn(person, take, place, seconds).into_iter(),
        seconds,
    );
}

fn json(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&desk.run(&format!("{arguments} --json"))).unwrap()
}

#[test]
fn compare_tells_a_partner_from_a_stranger() {
    let desk = Desk::new();
    wear(&desk, "a", [1, 0, 0], 20.0);
    wear(&desk, "partner", [1, 0, 1], 20.0);
    wear(&desk, "stranger", [2, 0, 1], 20.0);
    desk.save("still", rest(1), 20.0);
    let dated = worn(1, 0, 1, 20.0)
        .into_iter()
        .skip(200)
        .map(|reading| Reading {
            t_s: reading.t_s + 5000.0,
            ..reading
        });
    desk.save("dated", dated, f64::INFINITY);
    let field = |files: &str, key: &str| {
        let printed = json(&desk, &format!("companion compare {files}"));
        printed[key].as_f64().unwrap()
    };
    assert!(field("a partner", "evidence") > 3.0 && field("a dated", "evidence") > 3.0);
    assert!(field("a stranger", "evidence") < -3.0 && field("still a", "evidence") < -3.0);
    assert!((field("a dated", "offset_s") - 5000.0).abs() < 0.05);
    assert_eq!(field("still still", "evidence"), 0.0);
    assert!(desk.run("companion compare a partner").contains("together"));
    assert!(desk.run("companion compare a stranger").contains("apart"));
}

#[test]
fn compare_names_the_file_at_fault() {
    let desk = Desk::new();
    wear(&desk, "a", [1, 0, 0], 10.0);
    wear(&desk, "brief", [1, 0, 1], 1.0);
    desk.refuses("companion compare a brief", "brief: it holds less than 3 s");
    desk.refuses("companion compare absent a", "absent: ");
}

#[test]
fn the_evaluation_pairs_two_folders_by_name() {
    let desk = Desk::new();
    for (person, take) in (1..=8).flat_map(|person| [(person, 0), (person, 1)]) {
        let seconds = if person == 1 { 25.0 } else { 9.0 };
        for (place, folder) in (0..).zip(["wrist", "pocket"]) {
            let name = format!("{folder}/{person}/{take}.csv");
            wear(&desk, &name, [person, take, place], seconds);
        }
    }
    let command = "evaluate --signal companion wrist --partner pocket";
    let report = json(&desk, command);
    assert!(report["method"][1].as_str().unwrap().contains("Four folds"));
    let figures = &report["figures"];
    for (key, apart) in [("eer_other_people", 32.0), ("eer_same_person", 16.0)] {
        let eer = &figures["scorers"]["companion"][key];
        assert!(eer["value"].as_f64().unwrap() < 0.1, "{eer}");
        assert_eq!(eer["counts"]["together"], 16.0);
        assert_eq!(eer["counts"]["apart"], apart);
        assert!(figures["scorers"]["correlation"][key]["value"].is_number());
    }
    assert_eq!(figures["challenged_together"]["value"], 0.0);
    assert_eq!(figures["caught_still"]["value"], 1.0);
    assert_eq!(count(&report, "caught_walking", "partings"), 7.0);

    desk.refuses("evaluate --signal companion wrist", "needs --partner");
    fs::remove_file(desk.path("pocket/3/1.csv")).unwrap();
    desk.refuses(command, "3/1.csv is in only one of the two folders");
}
