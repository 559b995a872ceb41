use super::*;
use crate::config::Bands;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SHIPPED: &str = include_str!("../../presets/access-rules.toml");
const FIRST_RULE: &str = "low      low      low      low      => negligible";

fn edited(from: &str, to: &str, inference: Inference) -> Result<System, crate::config::Error> {
    assert!(SHIPPED.contains(from));
    System::parse(&SHIPPED.replacen(from, to, 1), inference)
}

#[test]
fn by_default_no_step_of_the_grid_falls_and_under_mamdani_some_do() {
    let system = System::parse(SHIPPED, Inference::Monotone).unwrap();
    let survey = Survey::of(
        |factors| system.risk(factors, Inference::Monotone),
        Bands::default(),
    );
    assert_eq!((survey.steps, survey.falling), (4 * 20 * 21 * 21 * 21, 0));
    let ends = [0.0, 1.0].map(|end| system.risk([end; 4].into(), Inference::Monotone));
    assert_eq!(ends, [0.0, 1.0]);
    let risk = |context, step: u8| {
        system.risk(
            [context, 0.4, 0.2, f64::from(step) / 20.0].into(),
            Inference::Mamdani,
        )
    };
    let falls = |context| (0..20).any(|step| risk(context, step + 1) < risk(context, step) - 1e-3);
    assert!([0.1, 0.3, 0.6, 0.9].into_iter().any(falls));
}

#[test]
fn mamdani_gives_the_centroid_of_the_one_rule_that_fires() {
    let (system, factors) = (System::default(), Factors::default());
    assert!((system.risk(factors, Inference::Mamdani) - 0.25 / 3.0).abs() < 1e-4);
    let only = Firing {
        when: ["low"; 4],
        then: "negligible",
        strength: 1.0,
    };
    assert_eq!(system.firings(factors, Inference::Mamdani), [only]);
}

#[test]
fn a_mistake_names_its_line_and_the_remedy() {
    for (from, to, line, remedy) in [
        ("version = 1", "version = 2", 2, "reads version 1"),
        (FIRST_RULE, "low low low => low", 6, "write four of"),
        (
            FIRST_RULE,
            "high high high high => low",
            94,
            "the same four",
        ),
        (
            &format!("\"{FIRST_RULE}\","),
            "",
            5,
            "add a rule for \"low low low low\"",
        ),
        (
            FIRST_RULE,
            "low low low low => high",
            7,
            "below that of the milder rule",
        ),
        ("low = [0, 0, 0.5]", "low = [0, 0.6, 0.5]", 99, "in order"),
        (
            "low = [0, 0, 0.5]",
            "lowest = [0, 0, 0.5]",
            98,
            "low, moderate, high",
        ),
        (
            "low = [0, 0, 0.5]",
            "low = [0, 0.1, 0.5]",
            98,
            "no set covers 0",
        ),
        (
            "high = [0.5, 1, 1]",
            "high = [0.5, 0.6, 0.7]",
            98,
            "a lower set gains",
        ),
    ] {
        let error = edited(from, to, Inference::Monotone).unwrap_err();
        assert!(
            error.line == line && error.remedy.contains(remedy),
            "{to}: {error}"
        );
    }
    assert!(edited(FIRST_RULE, "LOW, low, low, low => High", Inference::Mamdani).is_ok());
}

#[test]
fn a_model_is_stored_whole_and_a_damaged_one_is_refused() {
    let model = Model::new(5, &mut fastrand::Rng::with_seed(1));
    let bytes = model.to_bytes();
    assert_eq!(Model::from_bytes(&bytes), Ok(model));
    assert!((0..bytes.len()).all(|length| Model::from_bytes(&bytes[..length]).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_sets_are_accepted_keep_it_monotone(
        mut corners in prop::array::uniform5(0.01..0.99f64),
        factors in prop::array::uniform4(0.0..1.0f64),
        rise in 0.0..0.3,
    ) {
        corners[..3].sort_by(f64::total_cmp);
        let [start, peak, end, low_end, high_start] = corners;
        let sets = format!("low = [0, 0, {low_end}]\nmoderate = [{start}, {peak}, {end}]\nhigh = [{high_start}, 1, 1]");
        let shipped = "low = [0, 0, 0.5]\nmoderate = [0, 0.5, 1]\nhigh = [0.5, 1, 1]";
        if let Ok(system) = edited(shipped, &sets, Inference::Monotone) {
            let risk = |context| system.risk(Factors { context, ..factors.into() }, Inference::Monotone);
            prop_assert!(risk(factors[0] + rise) >= risk(factors[0]) - 1e-6);
        }
    }

    #[test]
    fn any_factors_give_a_risk(factors in prop::array::uniform4(prop::num::f64::ANY)) {
        static SYSTEM: std::sync::LazyLock<System> = std::sync::LazyLock::new(System::default);
        for inference in [Inference::Monotone, Inference::Mamdani] {
            prop_assert!((0.0..=1.0).contains(&SYSTEM.risk(factors.into(), inference)));
        }
    }
}

#[test]
fn rules_and_models_beyond_their_limits_are_refused() {
    let parse = |text: &str| System::parse(text, Inference::Monotone).unwrap_err();
    let comment = "#".repeat(crate::Config::MAX_LEN as usize + 1);
    assert!(parse(&comment).remedy.contains("at most 1048576 bytes"));
    assert_eq!(parse(&format!("rules = {}", "[".repeat(100_000))).line, 1);
    let stored = Model::new(30_000, &mut fastrand::Rng::with_seed(1)).to_bytes();
    assert!(stored.len() as u64 > Model::MAX_BYTES);
    assert_eq!(Model::from_bytes(&stored).err(), Some(ModelError));
}
