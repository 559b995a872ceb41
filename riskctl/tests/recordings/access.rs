//! `riskctl access` and `riskctl train`.

use crate::*;

const HOSPITAL: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../packaging/examples/hospital.toml"
);
const FACTORS: &str = "--context 0.7 --sensitivity 0.4 --severity 0.2 --history 0.2";

fn json(desk: &Desk, arguments: &str) -> Value {
    serde_json::from_str(&desk.run(&format!("{arguments} --json --root ."))).unwrap()
}

#[test]
fn four_factors_give_a_risk_a_band_and_the_rules_that_fired() {
    let desk = Desk::new();
    let answer = json(&desk, &format!("access {FACTORS}"));
    assert_eq!(
        (&answer["band"], answer["rules"].as_array().unwrap().len()),
        (&"high".into(), 16)
    );
    assert_ne!(
        json(&desk, &format!("access {FACTORS} --inference mamdani"))["risk"],
        answer["risk"]
    );
    assert!(
        desk.run(&format!("access {FACTORS}"))
            .contains("Risk         0.552: high")
    );
    assert_eq!(
        desk.attempt(&format!("access {}", FACTORS.replace("0.7", "70")))
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_supposed_request_is_judged_by_its_hour_and_place() {
    let desk = Desk::new();
    fs::copy(HOSPITAL, desk.path("c")).unwrap();
    let asking = "access --config c --group doctors --resource patient-record --action read";
    for (at, from, band, response) in [
        ("2027-01-06T12:00", "10.20.0.1", "low", "allow"),
        ("2027-01-06T23:00", "10.20.0.1", "moderate", "allow"),
        ("2027-01-06T23:00", "203.0.113.9", "high", "refuse"),
    ] {
        let answer = json(&desk, &format!("{asking} --at {at} --from {from}"));
        assert_eq!(
            (answer["band"].as_str(), answer["response"].as_str()),
            (Some(band), Some(response))
        );
    }
    desk.refuses(&format!("{asking} --at teatime"), "is not a time");
}

#[test]
fn a_trained_network_follows_the_rules_and_the_corrections_and_can_be_used() {
    let desk = Desk::new();
    fs::write(
        desk.path("cases.csv"),
        "Context;Sensitivity;Severity;History;Risk\n0,7;0,4;0,2;0,2;0,25\n",
    )
    .unwrap();
    let report = json(
        &desk,
        "train --trainer lm,cgf,scg --neurons 20 --rows 4000 --epochs 60 --cases cases.csv --output m",
    );
    assert_eq!(report["written"], "lm");
    assert!(
        report["trainers"][0]["test"]["r"].as_f64().unwrap() > 0.98,
        "{report}"
    );
    assert!(
        report["monotone"]["falling"].as_u64().unwrap() > 0,
        "the correction is a dip"
    );

    fs::write(
        desk.path("c"),
        format!("access.model = {:?}", desk.path("m")),
    )
    .unwrap();
    let answer = json(&desk, &format!("access {FACTORS} --config c"));
    assert!(
        answer["inference"] == "network" && answer["risk"].as_f64().unwrap() < 0.45,
        "{answer}"
    );
}

#[test]
fn bad_cases_rules_and_models_are_refused_with_their_cause() {
    let desk = Desk::new();
    fs::write(
        desk.path("bad"),
        "context,sensitivity,severity,history,risk\n0.1,0.2,0.3,0.4,55\n",
    )
    .unwrap();
    desk.refuses(
        "train --cases bad --output m --root .",
        "line 2: factors and risks run from 0 to 1",
    );
    desk.refuses(
        "train --output missing/m --root .",
        "cannot write missing/m",
    );
    for (setting, cause) in [
        ("rules", "bad, line 1"),
        ("model", "not a whole access model"),
    ] {
        fs::write(
            desk.path("c"),
            format!("access.{setting} = {:?}", desk.path("bad")),
        )
        .unwrap();
        desk.refuses(&format!("access {FACTORS} --config c"), cause);
    }
}
