//! `riskauth.toml`, and files of access rules.

use crate::{Seeds, check_risk, watch};
use anyhow::Result;
use policy::config::Layers;
use policy::fuzzy::{Estimator, Inference, System};
use policy::request::Situation;
use policy::{Config, Engine, Event, Finding, Moment};
use protocol::Reason;
use signals::{Profile, simulated};
use std::sync::LazyLock;

static SHIPPED: LazyLock<Estimator> = LazyLock::new(Estimator::default);

/// Reads the text as each of the two.
pub fn run(input: &[u8]) -> Result<()> {
    let text = str::from_utf8(input)?;
    rules(text, Inference::Monotone)
        .or_else(|_| rules(text, Inference::Mamdani))
        .or(settings(text))
}

fn settings(text: &str) -> Result<()> {
    // A NUL parts the main file from its drop-ins.
    let files = Vec::from_iter(text.split('\0'));
    let layers = Layers::merge(&files).map_err(|mistake| mistake.error)?;
    let config = layers.config().map_err(|mistake| mistake.error)?;
    // The last good configuration is stored as one text.
    let stored = layers.text().ok().map(|text| Config::parse(&text));
    assert_eq!(stored, Some(Ok(config.clone())));
    let situation = Situation {
        user: "officer".into(),
        groups: vec!["officers".into()],
        time: Some("2025-03-30T01:30:00Z".parse()?),
        origins: vec![vec!["10.1.2.3".parse()?, "2001:db8::1".parse()?]],
        ..Situation::default()
    };
    let assessment = situation.assess("sudo", None, &config, &SHIPPED);
    check_risk(assessment.risk);

    let mut watch = watch(Profile::default(), &config);
    watch.password_verified();
    for reading in simulated::seated(1, 1).step_by(50).take(3) {
        watch.reading(&reading);
    }
    check_risk(watch.risk());

    let (mut engine, mode) = (
        Engine::default(),
        config.mode_for("officer", &situation.groups),
    );
    for finding in [
        Finding::Medium(Reason::Snatch),
        Finding::High(Reason::Snatch),
    ] {
        engine.handle(1000, Event::Finding(finding), mode, &config, Moment::ZERO);
    }
    Ok(())
}

fn rules(text: &str, inference: Inference) -> Result<()> {
    let system = System::parse(text, inference)?;
    for value in [0.0, 0.3, 0.5, 1.0] {
        check_risk(system.risk([value, 1.0 - value, value, 0.2].into(), inference));
    }
    Ok(())
}

/// The files that ship, and each table of the default one with its settings switched on.
pub fn seeds() -> Seeds {
    let shipped = include_str!("../../packaging/riskauth.toml");
    let lines = shipped.lines().filter_map(|line| line.strip_prefix('#'));
    let all = Vec::from_iter(lines.filter(|line| !line.starts_with(' '))).join("\n");
    let tables = all.replace("\n[", "\0[");
    let tables = tables
        .split('\0')
        .filter(|text| Config::parse(text).is_ok());
    let files = [
        include_str!("../../packaging/examples/hospital.toml"),
        include_str!("../../policy/presets/paper.toml"),
        include_str!("../../policy/presets/access-rules.toml"),
        all.find("[directory]")
            .and_then(|at| all.get(at..))
            .unwrap_or_default(),
        "[access]\n[users.officer]\nmode = 'report'\n[groups.officers]\nsignals = ['rows']\n",
        "preset = 'paper'\n[risk]\nmedium = 0.5\n\0risk.high = 0.7\n\0[audit]\nkeep = '9d'\n",
    ];
    Ok(files.into_iter().chain(tables).map(Vec::from).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_file_and_deep_nesting_are_refused() {
        let error = riskd::settings::read("/dev/zero".as_ref()).unwrap_err();
        assert!(error.to_string().contains("1048576 bytes"), "{error}");
        for level in ["[", "{a="] {
            assert!(run(format!("signals = {}", level.repeat(100_000)).as_bytes()).is_err());
        }
        assert!(run(format!("{}a = 1", "a.".repeat(100_000)).as_bytes()).is_err());
    }
}
