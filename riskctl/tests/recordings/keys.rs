//! The password and typing signals.

use crate::*;
use signals::recording::{write_entries, write_keys};

fn desk() -> Desk {
    let desk = Desk::new();
    for (person, day) in (1..=3).flat_map(|person| [(person, 0), (person, 1)]) {
        let create = |set: &str| {
            fs::create_dir_all(desk.path(&format!("{set}/{person}"))).unwrap();
            File::create(desk.path(&format!("{set}/{person}/{day}.csv"))).unwrap()
        };
        let entries: Vec<_> = (0..12)
            .map(|take| simulated::password(person, 12 * day + take))
            .collect();
        write_entries(create("password"), &entries).unwrap();
        write_keys(create("typing"), simulated::typing(person, day).take(1500)).unwrap();
    }
    desk.run("enroll --signal password --profile p password/1/0.csv");
    desk.run("enroll --signal typing --profile p typing/1/0.csv");
    desk
}

fn scores(desk: &Desk, files: &str) -> Vec<f64> {
    let scores = desk.run(&format!("score --profile p {files}"));
    scores
        .lines()
        .skip(1)
        .map(|line| line.rsplit(',').next().unwrap().parse().unwrap())
        .collect()
}

#[test]
fn one_profile_scores_each_file_by_what_it_holds() {
    let scores = scores(
        &desk(),
        "password/1/1.csv typing/1/1.csv password/2/1.csv typing/2/1.csv",
    );
    assert_eq!(
        scores.iter().map(|score| *score > 0.0).collect::<Vec<_>>(),
        [true, true, false, false]
    );
}

#[test]
fn a_replay_leaves_the_owner_alone_and_challenges_a_new_typist() {
    let desk = desk();
    assert_eq!(
        desk.run("replay --profile p --json password/1/1.csv typing/1/1.csv"),
        ""
    );
    let changes = desk.run("replay --profile p --json typing/1/1.csv typing/2/1.csv");
    assert!(
        changes
            .lines()
            .next()
            .unwrap()
            .contains(r#""medium","reason":"typing""#),
        "{changes}"
    );
}

#[test]
fn a_file_as_a_spreadsheet_saves_it_scores_the_same() {
    let desk = desk();
    let clean = fs::read_to_string(desk.path("password/1/1.csv")).unwrap();
    let saved = clean
        .to_uppercase()
        .replace(',', ";")
        .replace('.', ",")
        .replace('\n', "\r\n;;;\r\n");
    fs::write(
        desk.path("saved.csv"),
        format!("\u{feff}Key timings\r\n\r\n{saved}"),
    )
    .unwrap();
    let scores = scores(&desk, "password/1/1.csv saved.csv");
    assert_eq!(scores[0], scores[1]);
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let desk = Desk::new();
    for (text, cause) in [
        ("key,down_ms\na,0", "no up_ms column"),
        ("key,down_ms,up_ms", "no rows"),
        (
            "key,down_ms,up_ms\na,0,80\nb,x,200",
            "line 3: down_ms is \"x\"",
        ),
        ("key,down_ms,up_ms\na,90,80", "released before"),
        ("key,down,up\na,0,0.08", "in milliseconds"),
        ("key,down_ms,up_ms\n65,0,80\n66,100,180", "Linux's names"),
    ] {
        fs::write(desk.path("bad.csv"), text).unwrap();
        desk.refuses("enroll --signal password --profile p bad.csv", cause);
    }
}

#[test]
fn the_papers_classifiers_tell_known_people_apart() {
    let report = desk().run("evaluate --signal password --closed-set password --json");
    let report: Value = serde_json::from_str(&report).unwrap();
    for method in ["mlp", "random-tree", "random-forest"] {
        let figures = &report["figures"]["timing"][method];
        assert!(
            figures["accuracy"]["value"].as_f64().unwrap() > 0.8,
            "{figures}"
        );
        assert!(
            figures["eer"]["value"].as_f64().unwrap() < 0.15,
            "{figures}"
        );
    }
}
