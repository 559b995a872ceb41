//! The main job, told as a story. Every step is checked.

use anyhow::{Context, Result, ensure};
use clap::Parser;
use protocol::status::SignalState;
use protocol::{Level, Reason};
use sandbox::motion::{self, OWNER, THIEF};
use sandbox::{Code, Outcome, Sandbox, password_of};
use signals::Reading;
use std::io::IsTerminal;
use std::path::PathBuf;

const OFFICER: &str = "officer1";

/// Shows a login, a takeover, a challenge, a hold and a release on a throwaway installation.
#[derive(Parser)]
struct Arguments {
    /// A folder of the officer's recordings, played in the order of their names.
    #[arg(long, value_name = "DIR", requires = "thief")]
    owner: Option<PathBuf>,
    /// A folder of someone else's.
    #[arg(long, value_name = "DIR", requires = "owner")]
    thief: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let recorded = arguments.owner.zip(arguments.thief);
    let (owner, thief) = match &recorded {
        Some((owner, thief)) => (motion::recorded(owner)?, motion::recorded(thief)?),
        None => (
            motion::walk(OWNER, 0, 200)
                .chain(motion::walk(OWNER, 1, 280))
                .collect(),
            motion::walk(THIEF, 0, 120).collect(),
        ),
    };

    heading("riskauth: who holds the device now?");
    println!("Real: libpam, pam_riskauth, riskd, riskctl, dbus-daemon, and slapd over TLS.");
    println!("Stood in for: logind.");
    match &recorded {
        Some((owner, thief)) => {
            println!("The officer's motion is played from {},", owner.display());
            println!("the other person's from {}.", thief.display());
        }
        None => {
            println!("Both people's motion is simulated, so this shows nothing about accuracy.")
        }
    }
    println!("Motion plays faster than real time. Everything runs in a temporary folder:");
    println!("this machine's PAM, accounts and services are not touched.");

    let story = Story::log_in()?;
    story.work(owner, recorded.is_some())?;
    story.take_over(thief)?;
    story.guess()?;
    story.release()?;
    heading("7. The audit log has all of it");
    story.riskctl(&["log"])
}

struct Story {
    sandbox: Sandbox,
    session: String,
}

impl Story {
    fn log_in() -> Result<Self> {
        heading("1. An officer logs in with a directory password");
        let sandbox = Sandbox::new("")?;
        let login = sandbox.log_in(OFFICER)?;
        say(&format!(
            "{} accepts {OFFICER}'s password.",
            sandbox.slapd.ldaps_uri()
        ));
        login.messages.iter().for_each(|message| quote(message));
        let story = Self {
            sandbox,
            session: login.session,
        };
        ensure!(story.is_learning()?, "a new user should have no profile");
        story.riskctl(&["status"])?;
        Ok(story)
    }

    fn work(&self, readings: Vec<Reading>, is_recorded: bool) -> Result<()> {
        heading("2. The officer works");
        let (mut readings, mut worked_s) = (readings.into_iter(), 0);
        let (mut learning, mut false_challenges) = (true, 0);
        while readings.len() > 0 {
            worked_s += self
                .sandbox
                .play(OFFICER, readings.by_ref().take(motion::samples(1)))?;
            if self.sandbox.user(OFFICER)?.level != Level::Low {
                ensure!(is_recorded, "the simulated owner was challenged");
                false_challenges += 1;
                say(&format!(
                    "{}  A false alarm: the device locks on its owner.",
                    clock(worked_s)
                ));
                self.unlock()?;
            } else if learning && !self.is_learning()? {
                learning = false;
                say(&format!(
                    "{}  riskd has learnt how the officer moves.",
                    clock(worked_s)
                ));
            }
        }
        ensure!(
            !learning,
            "the owner's recordings have too little movement to learn from"
        );
        say(&match false_challenges {
            0 => format!(
                "{}  The officer has not been disturbed once.",
                clock(worked_s)
            ),
            count => format!("{}  False alarms in all: {count}.", clock(worked_s)),
        });
        self.riskctl(&["status"])
    }

    fn take_over(&self, readings: Vec<Reading>) -> Result<()> {
        heading("3. Someone else takes the device");
        say("The officer leaves it on a desk, unlocked (a simulated minute of rest).");
        self.sandbox.play(OFFICER, motion::rest(60))?;
        self.expect(Level::Low, None)?;
        ensure!(
            !self.sandbox.logind.is_locked(&self.session)?,
            "the session is locked already"
        );

        let seconds = self.sandbox.play(OFFICER, readings.into_iter())?;
        self.expect(Level::Medium, Some(Reason::Motion))
            .with_context(|| format!("the other person went unnoticed for {}", clock(seconds)))?;
        self.sandbox.await_lock(&self.session, true)?;
        say(&format!(
            "Someone walks off with it. After {seconds} s riskd has logind lock the session."
        ));

        heading("4. The challenge");
        self.riskctl(&["status"])?;
        let sudo = self
            .sandbox
            .pam("sudo", OFFICER)?
            .requested_by(OFFICER)?
            .account()?;
        attempt("sudo, with no password needed", &sudo, Code::PermDenied)
    }

    fn guess(&self) -> Result<()> {
        heading("5. Wrong passwords bring a hold");
        for guess in ["123456", "password", "officer1", "letmein", "qwerty"] {
            self.expect(Level::Medium, Some(Reason::Motion))?;
            let outcome = self.sandbox.unlock(OFFICER, guess)?;
            attempt(&format!("Password {guess:?}"), &outcome, Code::AuthErr)?;
        }
        self.expect(Level::High, Some(Reason::WrongPasswords))?;
        let outcome = self.sandbox.unlock(OFFICER, &password_of(OFFICER))?;
        ensure!(outcome.says("Access denied"), "{outcome:?}");
        attempt("Even the right password", &outcome, Code::PermDenied)?;
        self.riskctl(&["status"])
    }

    fn release(&self) -> Result<()> {
        heading("6. The device is recovered, and an administrator releases it");
        self.riskctl(&["release", OFFICER])?;
        self.expect(Level::Medium, Some(Reason::Released))?;
        self.unlock()?;
        self.riskctl(&["status"])
    }

    fn unlock(&self) -> Result<()> {
        let outcome = self.sandbox.unlock(OFFICER, &password_of(OFFICER))?;
        attempt("The officer's password", &outcome, Code::Success)?;
        self.expect(Level::Low, None)?;
        self.sandbox.await_lock(&self.session, false)
    }

    fn is_learning(&self) -> Result<bool> {
        let watch = self
            .sandbox
            .user(OFFICER)?
            .watch
            .context("nobody is watched")?;
        Ok(watch
            .signals
            .iter()
            .any(|signal| signal.state == SignalState::Learning))
    }

    fn expect(&self, level: Level, reason: Option<Reason>) -> Result<()> {
        let user = self.sandbox.user(OFFICER)?;
        ensure!(
            (user.level, user.reason) == (level, reason),
            "expected level {level} for {reason:?}, found {} for {:?}",
            user.level,
            user.reason
        );
        Ok(())
    }

    fn riskctl(&self, arguments: &[&str]) -> Result<()> {
        println!("\n   # riskctl {}", arguments.join(" "));
        quote(&self.sandbox.riskctl(arguments)?);
        Ok(())
    }
}

fn attempt(what: &str, outcome: &Outcome, expected: Code) -> Result<()> {
    ensure!(
        outcome.code == expected,
        "{what}: expected {expected:?}, got {outcome:?}"
    );
    let verdict = if expected == Code::Success {
        "accepted"
    } else {
        "refused"
    };
    say(&format!("{what}: {verdict}."));
    outcome.messages.iter().for_each(|message| quote(message));
    Ok(())
}

fn heading(text: &str) {
    if std::io::stdout().is_terminal() {
        println!("\n\x1b[1m{text}\x1b[0m");
    } else {
        println!("\n{text}");
    }
}

fn say(text: &str) {
    println!("   {text}");
}

/// Shows what the product itself printed.
fn quote(text: &str) {
    text.lines().for_each(|line| println!("   | {line}"));
}

fn clock(seconds: u32) -> String {
    format!("{}:{:02}", seconds / 60, seconds % 60)
}
