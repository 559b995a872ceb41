//! `evaluate --signal password`.

use super::Desk;
use serde_json::{Value, json};
use signals::keys::Touch;
use signals::recording::write_entries;
use signals::simulated;
use std::fs::{self, File};

/// Three people, each with so many recordings of so many entries.
fn desk(recordings: u64, entries: u64, touch: Option<Touch>) -> Desk {
    let desk = Desk::new();
    for (person, day) in (1..=3).flat_map(|person| (0..recordings).map(move |day| (person, day))) {
        let mut entries: Vec<_> = (day * entries..(day + 1) * entries)
            .map(|take| simulated::password(person, take))
            .collect();
        entries
            .iter_mut()
            .flatten()
            .for_each(|stroke| stroke.touch = touch);
        fs::create_dir_all(desk.path(&format!("set/{person}"))).unwrap();
        let file = File::create(desk.path(&format!("set/{person}/{day}.csv"))).unwrap();
        write_entries(file, &entries).unwrap();
    }
    desk
}

/// The owners' and the impostors' entries of each protocol that ran.
fn counts(desk: &Desk, options: &str) -> Value {
    let output = desk.run(format!("evaluate --signal password set --json {options}").trim());
    let report: Value = serde_json::from_str(&output).unwrap();
    let protocols = report["figures"].as_object().unwrap().iter();
    let counts = protocols.map(|(name, methods)| {
        assert!(
            methods["scaled Manhattan"]["eer"]["value"]
                .as_f64()
                .unwrap()
                < 0.1
        );
        let eer = &methods["riskauth"]["eer"];
        assert!(eer["value"].as_f64().unwrap() < 0.05);
        let count = |what: &str| eer["counts"][what].as_f64().unwrap() as u64;
        (
            name,
            json!([count("owner_entries"), count("impostor_entries")]),
        )
    });
    counts.collect()
}

#[test]
fn eight_long_days_allow_the_three_keyboard_protocols() {
    let expected = json!({"standard": [600, 30], "practised": [600, 30], "sparse": [105, 210]});
    assert_eq!(counts(&desk(8, 50, None), ""), expected);
}

#[test]
fn touches_are_tested_on_the_recordings_after_the_thirtieth_entry() {
    let touch = Touch {
        x: 500.0,
        y: 200.0,
        area: None,
        pressure: None,
    };
    let expected = json!({"touch": [60, 30]});
    assert_eq!(counts(&desk(3, 20, Some(touch)), ""), expected);
}

#[test]
fn a_small_folder_is_split() {
    let small = desk(4, 6, None);
    assert_eq!(counts(&small, ""), json!({"split": [36, 72]}));
    assert_eq!(counts(&small, "--enroll 0,1,2"), json!({"split": [18, 36]}));
    assert_eq!(counts(&desk(1, 20, None), ""), json!({"split": [30, 60]}));
    desk(1, 1, None).refuses("evaluate --signal password set", "too few entries");
}
