//! The motion signal.

use crate::*;

#[test]
fn three_seconds_tell_the_owner_from_a_stranger_and_rest_says_nothing() {
    let desk = Desk::enrolled();
    desk.save("a,b.csv", simulated::walk(1, 2), 3.0);
    desk.save("25hz.csv", simulated::walk(1, 2).step_by(2), 3.0);
    desk.save("=1+1", simulated::walk(2, 0), 3.0);
    desk.save("007", simulated::rest(0), 10.0);
    let csv = desk.run("score --profile p a,b.csv 25hz.csv =1+1 007");
    let rows = csv.lines().map(|line| line.rsplit_once(',').unwrap());
    let (names, cells): (Vec<_>, Vec<_>) = rows.unzip();
    assert_eq!(
        names,
        ["file", "\"a,b.csv\"", "25hz.csv", "./=1+1", "./007"]
    );
    let [owner, slower, stranger, rest] =
        [1, 2, 3, 4].map(|row| cells[row].parse::<f64>().unwrap());
    assert!(
        owner > 0.0 && slower > 0.0 && stranger < 0.0 && rest == 0.0,
        "{csv}"
    );
}

#[test]
fn a_profile_is_private_grows_and_survives_a_failed_enrolment() {
    let desk = Desk::enrolled();
    let before = fs::read(desk.path("p")).unwrap();
    desk.refuses(
        "enroll --signal motion --profile p first.csv absent.csv",
        "absent.csv",
    );
    assert_eq!(fs::read(desk.path("p")).unwrap(), before);
    desk.run("enroll --signal motion --profile p first.csv");
    let after = desk.path("p").metadata().unwrap();
    assert!(after.len() > before.len() as u64);
    assert_eq!(after.permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_young_profile_scores_with_a_warning() {
    let desk = Desk::new();
    desk.save("a.csv", simulated::walk(1, 0), 20.0);
    let enrolled = desk.run("enroll --signal motion --profile p a.csv");
    assert!(enrolled.contains("needs more movement"), "{enrolled}");
    let output = desk.attempt("score --profile p a.csv");
    assert!(output.status.success() && output.stdout.starts_with(b"file,evidence\na.csv,"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("too little movement"));
}

#[test]
fn each_mistake_is_named() {
    let desk = Desk::enrolled();
    desk.save("slow.csv", simulated::walk(1, 2).step_by(5), 10.0);
    desk.save("short.csv", simulated::walk(1, 2), 2.0);
    desk.save("one/only/rest.csv", simulated::rest(0), 10.0);
    for (arguments, cause) in [
        (
            "score --profile p slow.csv",
            "slow.csv: line 12: rows are 0.100 s",
        ),
        ("replay --profile p slow.csv", "needs 20 Hz"),
        ("score --profile p first.csv short.csv", "needs 3 s"),
        ("score --profile absent first.csv", "riskctl enroll"),
        ("score --profile p --population p first.csv", "riskctl fit"),
        (
            "enroll --signal motion --profile short.csv first.csv",
            "not a riskauth profile",
        ),
        (
            "enroll --signal motion --profile q one/only/rest.csv",
            "at rest",
        ),
        ("evaluate --signal motion one/only", "PERSON/RECORDING.csv"),
        ("evaluate --signal motion one", "impostor"),
        ("fit --signal motion one --output m", "people"),
    ] {
        desk.refuses(arguments, cause);
    }
}

#[test]
fn replay_times_a_takeover_from_the_start_and_leaves_the_profile_alone() {
    let desk = Desk::enrolled();
    let before = fs::read(desk.path("p")).unwrap();
    desk.save("<thief>.csv", simulated::walk(2, 0), 60.0);
    assert_eq!(desk.run("replay --profile p --json first.csv"), "");
    let lines = desk.run("replay --profile p --json --plot plot.html first.csv <thief>.csv");
    let changes: Vec<Value> = lines.lines().map(|l| l.parse().unwrap()).collect();
    let [challenge, passed] = changes.as_slice() else {
        panic!("{lines}");
    };
    assert!(challenge["level"] == "medium" && challenge["reason"] == "motion");
    assert!((93.0..150.0).contains(&challenge["t_s"].as_f64().unwrap()));
    assert!(passed["level"] == "low" && passed["t_s"] == challenge["t_s"]);
    assert_eq!(fs::read(desk.path("p")).unwrap(), before);
    let plot = fs::read_to_string(desk.path("plot.html")).unwrap();
    assert!(plot.contains("<svg") && plot.contains("&lt;thief&gt;") && !plot.contains("<thief>"));
}

#[test]
fn folds_keep_impostors_apart_and_a_fixed_model_meets_everyone() {
    let desk = Desk::with_people(8);
    let folded = desk.evaluate("");
    assert!(folded["method"].to_string().contains("Four folds"));
    // Each has two test recordings of 40 windows, and one impostor.
    assert_eq!(count(&folded, "eer_overall", "owner_windows"), 640.0);
    assert_eq!(count(&folded, "eer_overall", "impostor_windows"), 640.0);
    assert_eq!(count(&folded, "caught_in_60_s_moving", "takeovers"), 16.0);
    assert!(folded["figures"]["eer_overall"]["value"].as_f64().unwrap() < 0.2);
    assert!(folded["figures"]["eer_still"]["value"].is_null());
    let report = fs::read_to_string(desk.path("riskauth-report.html")).unwrap();
    assert_eq!(report.matches("<svg").count(), 1 + 8);
    assert!(report.contains("&lt;i&gt;1") && !report.contains("<i>"));

    desk.run("fit --signal motion set --output model");
    let fixed = desk.evaluate("--population model --enroll 0,1,2");
    assert_eq!(
        count(&fixed, "eer_overall", "impostor_windows"),
        8.0 * 7.0 * 40.0
    );
}

#[test]
fn a_small_set_falls_back_and_the_variations_are_seeded() {
    let desk = Desk::with_people(2);
    let text = desk.run("evaluate --signal motion set");
    assert!(
        text.contains("2 people are too few") && text.contains("shipped"),
        "{text}"
    );
    let options = "--turn --minutes 1 --add swell,limp";
    let varied = desk.evaluate(options);
    assert_eq!(varied, desk.evaluate(options));
    assert!(varied["method"].to_string().contains("(120 windows)"));
    assert_eq!(
        count(&varied, "challenges_per_simulated_limp", "changes"),
        2.0
    );
    desk.refuses(
        "evaluate --signal motion set --enroll x",
        "0 recordings to enrol on",
    );
}

#[test]
fn an_impostor_whose_recordings_end_first_is_missed() {
    let desk = Desk::with_people(2);
    for person in 1..=2 {
        desk.save(
            &format!("set/<i>{person}/3.csv"),
            simulated::walk(person, 3),
            3.0,
        );
    }
    let report = desk.evaluate("--enroll 0,1,2");
    assert_eq!(
        count(&report, "median_delay_s_overall", "never_caught"),
        2.0
    );
    assert_eq!(report["figures"]["caught_in_60_s_overall"]["value"], 0.0);
}
