use super::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const UID: Uid = 20001;
const SUSPICION: Event = Event::Finding(Finding::Medium(Reason::Motion));
const CERTAINTY: Event = Event::Finding(Finding::High(Reason::SignalsAgree));

fn minutes(count: u64) -> Duration {
    Duration::from_secs(60 * count)
}

#[derive(Default)]
struct Device {
    engine: Engine,
    config: Config,
    now: Moment,
}

impl Device {
    fn send(&mut self, event: Event) -> Option<(Level, Reason)> {
        let mode = self.config.mode;
        let decision = self.engine.handle(UID, event, mode, &self.config, self.now);
        decision.map(|decision| (decision.level, decision.reason))
    }

    fn level(&self) -> Level {
        let restriction = self.engine.restriction(UID);
        restriction.map_or(Level::Low, Restriction::level)
    }

    fn wait(&self) -> Option<Duration> {
        self.engine.restriction(UID)?.wait(self.now)
    }
}

#[test]
fn the_fifth_wrong_password_holds_and_the_wait_leads_back_to_a_challenge() {
    let mut device = Device::default();
    assert_eq!(
        device.send(SUSPICION),
        Some((Level::Medium, Reason::Motion))
    );
    for _ in 0..4 {
        assert_eq!(device.send(Event::WrongPassword), None);
    }
    let held = device.send(Event::WrongPassword);
    assert_eq!(held, Some((Level::High, Reason::WrongPasswords)));
    assert_eq!(device.send(Event::RightPassword), None);

    device.now = minutes(5) - Duration::from_millis(1);
    assert_eq!(device.send(Event::Tick), None);
    device.now = minutes(5);
    let over = device.send(Event::Tick);
    assert_eq!(over, Some((Level::Medium, Reason::WaitOver)));
    let passed = device.send(Event::RightPassword);
    assert_eq!(passed, Some((Level::Low, Reason::Password)));
}

#[test]
fn waits_double_to_an_hour_and_start_again_after_a_quiet_day() {
    let mut device = Device::default();
    for expected in [5, 10, 20, 40, 60, 60] {
        device.send(CERTAINTY);
        assert_eq!(device.wait(), Some(minutes(expected)));
        device.now += minutes(expected);
        device.send(Event::Tick);
        device.send(Event::RightPassword);
    }
    device.now += minutes(24 * 60);
    device.send(CERTAINTY);
    assert_eq!(device.wait(), Some(minutes(5)));
}

#[test]
fn a_release_leaves_a_challenge_and_does_not_end_one() {
    let mut device = Device::default();
    device.send(CERTAINTY);
    let released = device.send(Event::Release);
    assert_eq!(released, Some((Level::Medium, Reason::Released)));
    assert_eq!(device.send(Event::Release), None);
}

#[test]
fn an_hour_of_use_without_evidence_or_password_challenges() {
    let mut device = Device::default();
    for confirmation in [Event::Finding(Finding::Owner), Event::RightPassword] {
        assert_eq!(device.send(Event::Used(minutes(59))), None);
        device.send(confirmation);
    }
    assert_eq!(device.send(Event::Used(minutes(59))), None);
    let due = device.send(Event::Used(minutes(1)));
    assert_eq!(due, Some((Level::Medium, Reason::Unconfirmed)));
}

#[test]
fn evidence_for_the_owner_does_not_put_off_the_overall_limit() {
    let mut device = Device::default();
    for _ in 0..23 {
        assert_eq!(device.send(Event::Used(minutes(30))), None);
        device.send(Event::Finding(Finding::Owner));
    }
    let due = device.send(Event::Used(minutes(30)));
    assert_eq!(due, Some((Level::Medium, Reason::TimeLimit)));
}

#[test]
fn a_lock_on_request_outranks_a_routine_one_and_keeps_its_count() {
    let mut device = Device::default();
    device.send(Event::Doubt(Reason::Idle));
    device.send(Event::WrongPassword);
    assert_eq!(
        device.send(Event::Lock(Reason::Requested)),
        Some((Level::Medium, Reason::Requested))
    );
    assert_eq!(
        device
            .engine
            .restriction(UID)
            .unwrap()
            .tries_left(&device.config),
        Some(4)
    );
    assert_eq!(device.send(Event::Lock(Reason::SwitchedUser)), None);
}

#[test]
fn report_mode_tells_what_would_happen_and_locks_only_on_request() {
    let mut device = Device::default();
    device.config.mode = Mode::Report;
    for event in [
        SUSPICION,
        CERTAINTY,
        Event::Doubt(Reason::SensorLost),
        Event::Used(minutes(60)),
    ] {
        assert!(device.send(event).is_some());
        assert_eq!(device.engine, Engine::default());
    }
    device.send(Event::Lock(Reason::Requested));
    assert_eq!(device.level(), Level::Medium);
}

fn steps() -> impl Strategy<Value = Vec<(Event, Duration)>> {
    let event = prop::sample::select(vec![
        Event::Finding(Finding::Owner),
        SUSPICION,
        CERTAINTY,
        Event::Doubt(Reason::SensorLost),
        Event::Used(minutes(25)),
        Event::Lock(Reason::Requested),
        Event::RightPassword,
        Event::WrongPassword,
        Event::WrongPassword,
        Event::WrongPassword,
        Event::Release,
        Event::Tick,
    ]);
    prop::collection::vec((event, (0..4u64).prop_map(minutes)), 0..120)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_level_falls_only_by_the_ways_back(steps in steps(), report in any::<bool>()) {
        let mut device = Device::default();
        device.config.mode = if report { Mode::Report } else { Mode::Enforce };
        for (event, elapsed) in steps {
            device.now += elapsed;
            let (before, wait) = (device.level(), device.wait());
            device.send(event);
            match (before, device.level()) {
                (Level::Medium, Level::Low) => prop_assert_eq!(event, Event::RightPassword),
                (Level::High, Level::High) => prop_assert_eq!(device.wait(), wait),
                (Level::High, after) => {
                    prop_assert_eq!(after, Level::Medium);
                    prop_assert!(event == Event::Release || wait == Some(Duration::ZERO));
                }
                _ => {}
            }
        }
    }

    #[test]
    fn a_challenge_never_takes_more_than_five_guesses(steps in steps()) {
        let mut device = Device::default();
        let mut guesses = 0;
        for (event, elapsed) in steps {
            device.now += elapsed;
            guesses = match device.level() {
                Level::Medium => guesses + u32::from(event == Event::WrongPassword),
                _ => 0,
            };
            prop_assert!(guesses <= 5);
            device.send(event);
        }
    }

    #[test]
    fn a_restart_after_every_event_changes_nothing(steps in steps()) {
        let (mut steady, mut restarted) = (Device::default(), Device::default());
        for (event, elapsed) in steps {
            steady.now += elapsed;
            restarted.now += elapsed;
            prop_assert_eq!(steady.send(event), restarted.send(event));
            let stored = serde_json::to_string(&restarted.engine).unwrap();
            restarted.engine = serde_json::from_str(&stored).unwrap();
        }
    }
}
