//! The rows signal, on simulated people.
#![cfg(test)]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use signals::rows::{Detectors, Row, SAMPLE_EVERY, Template, risk, sample};
use signals::simulated::seated;
use signals::{Profile, Reading, Surroundings};

fn rows(person: u64, take: u64, seconds: usize) -> Vec<Row> {
    sample(seated(person, take).take(50 * seconds), SAMPLE_EVERY)
}

fn owners() -> Template {
    let mut template = Template::default();
    template
        .learn(&rows(1, 0, 400), &Detectors::default())
        .unwrap();
    template
}

#[test]
fn a_row_joins_the_latest_of_sensors_that_deliver_apart() {
    let apart = seated(1, 0).take(50 * 29).flat_map(|reading| {
        let air = Reading {
            motion: None,
            t_s: reading.t_s - 0.2,
            ..reading
        };
        [
            Some(Reading {
                surroundings: None,
                ..reading
            }),
            (reading.t_s < 5.0).then_some(air),
        ]
    });
    let rows = sample(apart.flatten(), SAMPLE_EVERY);
    let measured = |row: usize| rows[row].0.iter().flatten().count();
    assert_eq!((rows.len(), measured(1), measured(14)), (15, 6, 3));
}

#[test]
fn it_judges_by_whichever_columns_both_have() {
    let keeping = |columns: std::ops::Range<usize>, person| {
        let cut = |row: Row| {
            Row(std::array::from_fn(|at| {
                row.0[at].filter(|_| columns.contains(&at))
            }))
        };
        rows(person, 1, 120)
            .into_iter()
            .map(cut)
            .collect::<Vec<_>>()
    };
    let risk_of = |rows: Vec<Row>| risk(&owners().margins(&rows).unwrap(), 1.0);
    assert!(risk_of(keeping(0..3, 1)) < 0.1 && risk_of(keeping(0..3, 2)) == 1.0);
    assert!(risk_of(keeping(3..6, 2)) < 0.1, "they share the weather");
    assert_eq!(owners().margins(&keeping(0..0, 1)), None);
}

#[test]
fn the_largest_template_fits_in_a_profile_and_comes_back_whole() {
    let all = detectors::novelty::Kind::NAMES
        .iter()
        .filter(|name| **name != "deep-svdd");
    let all: Detectors = all.copied().collect::<Vec<_>>().join("+").parse().unwrap();
    let mut profile = Profile::default();
    let many = sample(seated(1, 0).take(6000), std::time::Duration::ZERO);
    profile.rows.learn(&many, &all).unwrap();
    assert_eq!(profile.rows.count(), Template::MAX_ROWS);
    assert!(profile.to_bytes().len() < Profile::MAX_BYTES / 2);
    assert_eq!(
        Profile::from_bytes(&profile.to_bytes()).as_ref(),
        Ok(&profile)
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

    #[test]
    fn any_readings_give_a_risk_or_none(values in prop::collection::vec((prop::num::f64::ANY, prop::num::f32::ANY), 0..40)) {
        let readings = values.into_iter().map(|(t_s, hpa)| Reading {
            t_s,
            motion: None,
            surroundings: Some(Surroundings { pressure_hpa: Some(hpa), ..Default::default() }),
        });
        let (rows, mut template) = (sample(readings, SAMPLE_EVERY), Template::default());
        prop_assert_eq!(template.learn(&rows, &Detectors::default()).is_ok(), !rows.is_empty());
        prop_assert_eq!(risk(&template.margins(&rows).unwrap_or_default(), 0.9) <= 0.9, true);
    }
}
