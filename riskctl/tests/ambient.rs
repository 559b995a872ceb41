//! `riskctl evaluate --signal ambient`, on simulated traces.
#![cfg(test)]

use fastrand::Rng;
use serde_json::Value;
use std::fs;
use std::process::{Command, Output};

const CLASSIFIERS: [&str; 6] = [
    "svm",
    "naive_bayes",
    "decision_tree",
    "random_forest",
    "logistic",
    "mlp",
];

/// The traces of the terminal, the genuine device and perhaps the relayed one.
type Scene = fn(&mut Rng) -> Vec<Vec<f64>>;

fn noisy(trace: &[f64], noise: f64, rng: &mut Rng) -> Vec<f64> {
    trace
        .iter()
        .map(|value| value + noise * (rng.f64() - 0.5))
        .collect()
}

fn surroundings(rng: &mut Rng) -> Vec<f64> {
    noisy(&[10.0; 50], 1.0, rng)
}

fn shared(noise: f64, rng: &mut Rng) -> Vec<Vec<f64>> {
    let terminal = surroundings(rng);
    let near = noisy(&terminal, noise, rng);
    vec![terminal, near, noisy(&surroundings(rng), noise, rng)]
}

/// Of which the first half are for training.
fn table(sensor: &str, transactions: usize, seed: u64, scene: Scene) -> String {
    let bins: String = (1..=50).map(|bin| format!(",v{bin}0")).collect();
    let mut table = format!("sensor,txn,order,split,device{bins}\n");
    let mut rng = Rng::with_seed(seed);
    for order in 0..transactions {
        let split = if order < transactions / 2 {
            "dev"
        } else {
            "test"
        };
        for (device, trace) in ["terminal", "near", "far"].iter().zip(scene(&mut rng)) {
            let values: String = trace.iter().map(|value| format!(",{value:.3}")).collect();
            table += &format!("{sensor},t{order},{order},{split},{device}{values}\n");
        }
    }
    table
}

/// Runs on one file, or on a folder of several.
fn attempt(tables: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    for (number, table) in tables.iter().enumerate() {
        fs::write(folder.path().join(format!("{number}.csv")), table).unwrap();
    }
    fs::write(folder.path().join("LICENSE"), "no table").unwrap();
    let path = if tables.len() == 1 { "0.csv" } else { "." };
    let mut command = Command::new(env!("CARGO_BIN_EXE_riskctl"));
    command.args(["evaluate", "--signal", "ambient", "--json", path]);
    command.current_dir(&folder).output().unwrap()
}

fn figures(tables: &[&str]) -> Value {
    let output = attempt(tables);
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice::<Value>(&output.stdout).unwrap()["figures"].take()
}

fn eer(line: &Value, condition: &str) -> f64 {
    line[condition]["value"].as_f64().unwrap()
}

#[test]
fn every_method_finds_shared_surroundings_and_only_with_the_right_terminal() {
    let figures = figures(&[&table("Air", 120, 1, |rng| shared(0.1, rng))]);
    for method in CLASSIFIERS.into_iter().chain(["mae", "pearson"]) {
        let line = &figures[method]["Air"];
        assert!(
            eer(line, "attack").max(eer(line, "replay")) < 0.2,
            "{method}: {line}"
        );
        assert!(
            eer(line, "wrong_terminal").min(eer(line, "no_terminal")) > 0.35,
            "{method}: {line}"
        );
        assert_eq!(line["attack"]["counts"]["tested"], 60.0);
    }
}

#[test]
fn the_controls_expose_a_classifier_that_only_recognises_the_device() {
    let figures = figures(&[&table("Air", 120, 1, |rng| {
        vec![
            surroundings(rng),
            surroundings(rng),
            noisy(&[13.0; 50], 1.0, rng),
        ]
    })]);
    for method in CLASSIFIERS {
        let line = &figures[method]["Air"];
        for condition in ["attack", "wrong_terminal", "no_terminal"] {
            assert!(eer(line, condition) < 0.05, "{method}: {line}");
        }
        assert!(eer(line, "replay") > 0.35, "{method}: {line}");
    }
}

#[test]
fn sensors_that_share_transactions_are_fused_and_one_without_a_relay_stands_alone() {
    let weak = [("A", 1), ("B", 2), ("C", 3)]
        .map(|(name, seed)| table(name, 80, seed, |rng| shared(4.0, rng)));
    let sound = table("Sound", 20, 4, |rng| shared(0.1, rng)[..2].to_vec());
    let figures = figures(&[&weak[0], &weak[1], &weak[2], &sound]);
    let attack = |name| eer(&figures["pearson"][name], "attack");
    assert!(
        ["A", "B", "C"]
            .into_iter()
            .all(|name| attack("3 fused") < attack(name)),
        "{}",
        figures["pearson"]
    );
    assert_eq!(attack("Sound"), 0.0);
    assert_eq!(
        figures["mae"]["Sound"]["note"],
        "10 trained, 10 tested, no relay"
    );
}

#[test]
fn a_spreadsheets_copy_in_another_order_gives_the_same_figures() {
    let clean = table("Air", 24, 1, |rng| shared(4.0, rng));
    let (header, rows) = clean.split_once('\n').unwrap();
    let rows: Vec<_> = rows.lines().rev().collect();
    let saved = format!(
        "\u{feff}Traces\r\n{}\r\n{}",
        header.to_uppercase(),
        rows.join("\r\n")
    );
    let saved = saved
        .replace(',', ";")
        .replace('.', ",")
        .replace("near", "Near");
    assert_eq!(figures(&[&saved]), figures(&[&clean]));
}

#[test]
fn traces_without_samples_are_at_chance_or_unmeasured() {
    let figures = figures(&[&table("Dark", 6, 1, |_| vec![vec![0.0; 50]; 3])]);
    assert_eq!(eer(&figures["mae"]["Dark"], "attack"), 0.5);
    for method in CLASSIFIERS {
        let value = &figures[method]["Dark"]["attack"]["value"];
        assert!(value.is_null() || *value == 0.5, "{method}: {value}");
    }
}

#[test]
fn bad_tables_are_refused_with_the_cause() {
    let flat: Scene = |_| vec![vec![1.0; 50]; 3];
    let good = table("Air", 6, 1, flat);
    let with = |from, to| good.replacen(from, to, 1);
    let cases = [
        (with(",v500", ""), "line 1: the header has no v500 column"),
        (with("1.000", "high"), "line 2: v10 is \"high\""),
        (with(",1.000\n", "\n"), "line 2: v500 has no value"),
        (with("1.000", "1e300"), "line 2: a value is beyond 1e12"),
        (with("near", "phone"), "line 3: device must be"),
        (with("near", "far"), "line 4: an earlier row has the same"),
        (with("dev,near", "test,near"), "another order or split"),
        (
            with("t0,0,dev,far", "t9,9,dev,far"),
            "Air has no far row for transaction t0",
        ),
        (
            good.replace(",dev,", ",train,"),
            "0 transactions whose split is dev",
        ),
        (table("Air", 0, 1, flat), "has no traces"),
        (table("Air", 2001, 1, flat), "more than 2,000 transactions"),
    ];
    for (table, cause) in cases {
        let output = attempt(&[&table]);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{cause}: {message}");
        assert!(message.contains(cause), "{cause}: {message}");
    }
}
