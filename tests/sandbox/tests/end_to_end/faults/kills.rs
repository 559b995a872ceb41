//! SIGKILL at random moments, while one user goes round the levels and another's profile is taught.

use super::*;
use anyhow::ensure;
use nix::sys::signal::{Signal, kill};
use sandbox::LOCAL_ACCOUNT;
use std::time::Duration;
use std::{fs, thread};

const WALKER: &str = LOCAL_ACCOUNT.0;
const TRIES: u32 = 5;
const SETTINGS: &str = "hold.wait = '1h'\nlearning.after_password = '1m'";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Standing {
    Free,
    Challenged { tries_left: u32 },
    Held,
    Released,
}

/// What must outlive a kill.
#[derive(Clone, Copy, Debug)]
struct State {
    standing: Standing,
    wrong_passwords: u64,
}

impl State {
    fn observe(sandbox: &Sandbox) -> Result<Self> {
        let user = sandbox.user(OFFICER)?;
        let standing = match (user.level, user.reason, user.tries_left) {
            (Level::High, ..) => Standing::Held,
            (_, Some(Reason::Released), _) => Standing::Released,
            (.., Some(tries_left)) => Standing::Challenged { tries_left },
            _ => Standing::Free,
        };
        let count = ledger(sandbox)?["guesses"][UID.to_string()]["device"]["count"].as_u64();
        Ok(Self {
            standing,
            wrong_passwords: count.unwrap_or_default(),
        })
    }

    /// The state after [`State::step`].
    fn next(self) -> Self {
        use Standing::{Challenged, Free, Held, Released};
        let one_more = self.wrong_passwords + 1;
        let (standing, wrong_passwords) = match self.standing {
            Free => (Challenged { tries_left: TRIES }, self.wrong_passwords),
            Challenged { tries_left: 1 } => (Held, one_more),
            Challenged { tries_left } => {
                let tries_left = tries_left - 1;
                (Challenged { tries_left }, one_more)
            }
            Held => (Released, 0),
            Released => (Free, 0),
        };
        Self {
            standing,
            wrong_passwords,
        }
    }

    /// Fails unless riskd answers.
    fn step(self, sandbox: &Sandbox) -> Result<()> {
        match self.standing {
            Standing::Free => drop(sandbox.call(async |riskd| riskd.lock(OFFICER).await)?),
            Standing::Challenged { .. } => {
                ensure!(sandbox.unlock(OFFICER, "wrong")?.code == Code::AuthErr)
            }
            Standing::Held => sandbox.call(async |riskd| riskd.release(OFFICER).await)?,
            Standing::Released => {
                ensure!(right_password(sandbox, OFFICER)? == Code::Success);
                // An unlock does not wait for the card, and the status does.
                sandbox.status()?;
            }
        }
        Ok(())
    }
}

/// Gives a password and a walk, and returns as riskd begins to rewrite the profile.
fn teach(sandbox: &Sandbox, take: u64) -> Result<()> {
    let touched = || fs::metadata(sandbox.path(STATE).join("profiles"))?.modified();
    let before = touched()?;
    right_password(sandbox, WALKER)?;
    sandbox.pour(motion::walk(OWNER, take, 80))?;
    eventually("the profile to be written", || {
        for _ in 0..1000 {
            if touched()? != before {
                return Ok(Some(()));
            }
            thread::sleep(Duration::from_micros(500));
        }
        Ok(None)
    })
}

fn survive(kills: u32) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sandbox = Sandbox::new(SETTINGS)?;
    sandbox.log_in(OFFICER)?;
    await_cached(&sandbox, UID, true)?;
    sandbox.log_in(WALKER)?;
    let profile = sandbox.path(&format!("{STATE}/profiles/{}.profile", LOCAL_ACCOUNT.1));
    let is_active = |user: &protocol::status::UserStatus| {
        anyhow::Ok(user.watch.as_ref().unwrap().signals[0].state == SignalState::Active)
    };
    for take in 0..3 {
        right_password(&sandbox, WALKER)?;
        sandbox.play(WALKER, motion::walk(OWNER, take, 62))?;
    }
    sandbox.status()?;
    let mut stored = fs::read(&profile)?;
    let mut state = State::observe(&sandbox)?;
    let (mut answered, mut holds, mut rewrites, mut unanswered) = (0, 0, 0, 0);

    for round in 0..kills {
        // One kill in ten comes while riskd starts, and one while it writes a profile.
        if round % 10 == 9 {
            sandbox.kill_riskd();
            sandbox.launch_riskd()?;
            thread::sleep(Duration::from_micros(random.u64(..50_000)));
        } else if round % 10 == 4 {
            teach(&sandbox, round.into())?;
            thread::sleep(Duration::from_micros(random.u64(..3000)));
        } else {
            let (pid, delay) = (sandbox.riskd()?.pid()?, random.u64(..100_000));
            let killer = thread::spawn(move || {
                thread::sleep(Duration::from_micros(delay));
                kill(pid, Signal::SIGKILL)
            });
            while state.step(&sandbox).is_ok() {
                (state, answered) = (state.next(), answered + 1);
            }
            killer.join().unwrap()?;
        }
        sandbox.kill_riskd();
        sandbox.start_riskd()?;
        let walker = sandbox.await_user(WALKER, |user| user.watch.is_some())?;

        // The request that the kill cut short may have counted, or not.
        let (found, possible) = (State::observe(&sandbox)?, [state, state.next()]);
        assert!(
            possible.iter().any(|s| s.standing == found.standing)
                && (possible.iter()).any(|s| s.wrong_passwords == found.wrong_passwords),
            "kill {round}: {state:?} became {found:?}"
        );
        assert!(is_active(&walker)?, "kill {round}: the profile is lost");
        assert!(verifier(&sandbox, UID)?.is_some(), "kill {round}");
        assert_eq!(set_aside(&sandbox)?, [] as [PathBuf; 0], "kill {round}");

        holds += u32::from(found.standing == Standing::Held);
        unanswered += u32::from(found.standing != state.standing);
        let before = std::mem::replace(&mut stored, fs::read(&profile)?);
        rewrites += u32::from(before != stored);
        // A step with no kill, so that even a slow machine gets round the levels.
        found.step(&sandbox)?;
        state = found.next();
        let done = round + 1;
        if done % 100 == 0 || done == kills {
            println!(
                "{done} kills lost nothing: {holds} found a hold, {unanswered} fell between a write \
                 and its answer; {answered} changes answered, {rewrites} rewrites of the profile"
            );
        }
    }
    Ok(())
}

#[test]
fn ten_kills_lose_nothing() -> Result<()> {
    survive(10)
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_lose_nothing() -> Result<()> {
    survive(1000)
}
