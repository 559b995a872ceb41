//! The commands that work on files, run on simulated people.
#![cfg(test)]

mod access;
mod companion;
mod heart;
mod keys;
mod motion;
mod password_protocols;
mod rows;

use serde_json::Value;
use signals::recording::Writer;
use signals::{Reading, simulated};
use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With person 1 in the profile `p`.
    fn enrolled() -> Self {
        let desk = Self::new();
        desk.save("first.csv", simulated::walk(1, 0), 90.0);
        desk.save("second.csv", simulated::walk(1, 1), 90.0);
        desk.run("enroll --signal motion --profile p first.csv second.csv");
        desk
    }

    /// With four recordings of each person in the folder `set`.
    fn with_people(people: u64) -> Self {
        let desk = Self::new();
        for (person, take) in (1..=people).flat_map(|person| (0..4).map(move |t| (person, t))) {
            let name = format!("set/<i>{person}/{take}.csv");
            desk.save(&name, simulated::walk(person, take), 42.0);
        }
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn save(&self, name: &str, readings: impl Iterator<Item = Reading>, seconds: f64) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        let mut writer = Writer::new(File::create(self.path(name)).unwrap()).unwrap();
        for reading in readings.take_while(|reading| reading.t_s < seconds) {
            writer.write(&reading).unwrap();
        }
    }

    fn attempt(&self, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_riskctl"));
        command.current_dir(&self.0).args(arguments.split(' '));
        command.output().unwrap()
    }

    fn run(&self, arguments: &str) -> String {
        let output = self.attempt(arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn refuses(&self, arguments: &str, cause: &str) {
        let output = self.attempt(arguments);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
        assert!(
            message.contains(cause) && output.stdout.is_empty(),
            "{message}"
        );
    }

    fn evaluate(&self, options: &str) -> Value {
        let arguments = format!("evaluate --signal motion set --json {options}");
        serde_json::from_str(&self.run(arguments.trim())).unwrap()
    }
}

fn count(report: &Value, figure: &str, what: &str) -> f64 {
    report["figures"][figure]["counts"][what].as_f64().unwrap()
}
