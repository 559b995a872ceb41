use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SHIPPED: &str = include_str!("../../../packaging/riskauth.toml");

#[test]
fn an_empty_file_and_the_shipped_one_are_the_defaults() {
    assert_eq!(Config::parse(""), Ok(Config::default()));
    assert_eq!(Config::parse(SHIPPED), Ok(Config::default()));
}

#[test]
fn the_values_that_the_shipped_file_shows_are_the_defaults() {
    let settings = SHIPPED.lines().filter_map(|line| line.strip_prefix('#'));
    let settings: Vec<_> = settings.filter(|line| !line.starts_with(' ')).collect();
    let settings = settings.join("\n").replace("preset = \"paper\"", "");
    let shown = Config::parse(&settings).unwrap();
    let least = "[directory]\nuris = ['ldaps://ldap.example.org']\nbase = 'dc=example,dc=org'";
    let mut expected = Config::parse(least).unwrap();

    // These have no default, so the file shows examples.
    expected.sensors.recording = shown.sensors.recording.clone();
    expected.lock.rotation = shown.lock.rotation;
    expected.learning.population = shown.learning.population.clone();
    let (mut access, example) = (Access::default(), shown.access.clone().unwrap());
    access.resources.insert("*".into(), Resource::default());
    expected.access = Some(Access {
        resources: access.resources,
        bands: access.bands,
        inference: access.inference,
        ..example
    });
    expected.heart.port = shown.heart.port.clone();
    expected.groups = shown.groups.clone();
    expected.users = shown.users.clone();
    let (directory, example) = (expected.directory.as_mut(), shown.directory.clone());
    let (directory, example) = (directory.unwrap(), example.unwrap());
    directory.ca_file = example.ca_file;
    directory.bind_dn = example.bind_dn;
    directory.local_groups = example.local_groups;
    assert_eq!(shown, expected);
}

#[test]
fn a_mistake_names_its_line_and_the_remedy() {
    for (text, line, remedy) in [
        ("\n\nmod = 'report'", 3, "expected one of `preset`, `mode`"),
        ("mode = 'off'", 1, "expected `enforce` or `report`"),
        ("[risk]\nmedium = 60", 2, "above 0 and below 1"),
        ("[risk]\nmedium = nan", 2, "above 0 and below 1"),
        ("\n[risk]\nmedium = 0.95", 2, "`medium` is above `high`"),
        ("[hold]\n\nwait = 5", 3, r#"such as "90s""#),
        ("[hold]\nwait = '2h'", 1, "longer than `longest_wait`"),
        ("[challenge]\ntries = 0", 2, "from 1 to 100"),
        (
            "preset = 'paper'\n[rows]\ndetector = 'svm'",
            3,
            "one of ocsvm, lof",
        ),
        ("[access]\nduty = ['Mon-Fri 9-5']", 2, "Mon-Fri 08:00-16:00"),
        (
            "[access]\ntime_zone = 'Europe/Atlantis'",
            2,
            "Europe/Lisbon",
        ),
        ("[access]\nnetworks.a = ['10.0.0.0/33']", 2, "10.1.0.0/16"),
        (
            "[access]\n[groups.a]\nnetworks = ['pier']",
            3,
            "no \"pier\"",
        ),
        ("\ngroups.a.duty = []", 2, "an [access] table"),
        ("[rows]\nsample_every = '5m'", 1, "at least `sample_every`"),
        ("[directory]\nbase = 'a'\nuris = 'ldaps://a'", 3, "a list"),
        (
            "[directory]\nbase = 'a'\nuris = ['ldapi://a']",
            3,
            "ldaps://",
        ),
        (
            "[directory]\nbase = 'a'\nuris = ['ldaps:///']",
            3,
            "ldaps://",
        ),
        ("\n[directory]\nuris = ['ldaps://a']", 2, "`base`"),
    ] {
        let error = Config::parse(text).unwrap_err();
        assert_eq!(error.line, line, "{text}: {error}");
        assert!(error.remedy.contains(remedy), "{text}: {error}");
    }
}

#[test]
fn a_preset_lies_under_the_files_own_settings() {
    let config =
        Config::parse("preset = 'paper'\nrisk.medium = 0.3\nrows.detector = 'LOF'").unwrap();
    assert_eq!(
        (config.signals, config.challenge.tries),
        (vec![Signal::Rows], 1)
    );
    assert_eq!((config.risk.medium, config.risk.signals_to_hold), (0.3, 1));
    assert_eq!(config.rows.detector.to_string(), "lof");
    assert_eq!(
        (config.rows.estimate_every.as_secs(), config.rows.accuracy),
        (120, 0.997)
    );
}

fn merged(texts: &[&str]) -> Result<Config, Mistake> {
    Layers::merge(texts)?.config()
}

#[test]
fn tables_merge_and_other_values_replace() {
    let texts = [
        "supervisors = ['a']\n[directory]\nuris = ['ldaps://a']\n[risk]\nmedium = 0.95",
        "\u{feff}supervisors = ['b']\r\ndirectory = { base = 'dc=b' }\r\n",
        "",
        "preset = 'paper'\nrisk.high = 0.99",
    ];
    let whole = Config::parse(
        "preset = 'paper'\nsupervisors = ['b']\nrisk = { medium = 0.95, high = 0.99 }
         directory = { uris = ['ldaps://a'], base = 'dc=b' }",
    );
    assert_eq!(merged(&texts).unwrap(), whole.clone().unwrap());
    let text = Layers::merge(&texts).unwrap().text().unwrap();
    assert_eq!(Config::parse(&text), whole);
}

#[test]
fn a_mistake_names_its_own_layer_and_line() {
    for (texts, layer, line) in [
        (["\n[risk]\nmedium = 7", "[risk]\nhigh = 0.8", ""], 0, 3),
        (["risk.high = 0.7", "\n[risk]\nmedium = 0.8", ""], 1, 2),
        (["", "", "mod = 1"], 2, 1),
        (["mode = 'report'", "\n\n[risk", "mode = 'report'"], 1, 3),
        (["", "signals = [\n'motion',\n'smell']", "\n"], 1, 3),
        (["", "\nusers.a.duty = []\n# duty", "# duty"], 1, 2),
        (["[hold]", "\n", "\n[directory]\nbase = 'a'"], 2, 2),
    ] {
        let mistake = merged(&texts).unwrap_err();
        assert_eq!(
            (mistake.layer, mistake.error.line),
            (layer, line),
            "{texts:?}"
        );
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let saved = Config::parse("\u{feff}[hold]\r\nwait = \"10M\"\r\n").unwrap();
    assert_eq!(saved, Config::parse("hold.wait = '10 min'").unwrap());
}

#[test]
fn a_users_setting_wins_and_groups_err_on_the_strict_side() {
    let config = Config::parse(
        "groups.Trainees = { mode = 'report', signals = [] }
         groups.officers = { mode = 'enforce', signals = ['motion'] }
         users.kiosk = { mode = 'report' }",
    )
    .unwrap();
    let groups = ["trainees".to_owned(), "officers".to_owned()];
    assert_eq!(config.mode_for("a", &[]), Mode::Enforce);
    assert_eq!(config.mode_for("a", &groups[..1]), Mode::Report);
    assert_eq!(config.mode_for("a", &groups), Mode::Enforce);
    assert_eq!(config.mode_for("kiosk", &groups), Mode::Report);
    assert_eq!(config.watch_for("a", &groups[..1]).signals, []);
    assert_eq!(config.watch_for("kiosk", &groups).signals, [Signal::Motion]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_is_a_sound_configuration_or_an_error_inside_it(
        text in r"((risk\.(medium|high)|hold\.(longest_)?wait|\PC{0,4}) = (0\.[0-9]|'[0-9]{1,22}[mhdy]'|\PC{0,4})\n){0,3}",
    ) {
        match Config::parse(&text) {
            Ok(Config { risk, hold, .. }) => {
                prop_assert!(0.0 < risk.medium && risk.medium <= risk.high && risk.high < 1.0);
                prop_assert!(!hold.wait.is_zero() && hold.wait <= hold.longest_wait);
            }
            Err(error) => prop_assert!(error.line <= text.lines().count() + 1),
        }
    }
}
