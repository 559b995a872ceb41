//! The commands that work on recordings. They need no root and no daemon.

mod dataset;
mod enroll;
mod evaluate;
mod fit;
mod html;
mod keys;
mod motion;
mod password;
mod playback;
mod plot;
mod progress;
mod recording;
mod replay;
mod rows;
mod score;
mod stored;
mod typing;

use signals::Profile;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add recordings of one person to a profile file
    Enroll(enroll::Options),
    /// Print, as CSV, how much each recording is like a profile's owner
    Score(score::Options),
    /// Play recordings through the shipped policy, and print each change of level
    Replay(replay::Options),
    /// Measure error rates and delays on a folder of people's recordings
    Evaluate(evaluate::Options),
    /// Fit a population model to a folder of people's recordings
    Fit(fit::Options),
}

/// The signals that can be read from files.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Signal {
    /// How the device moves
    Motion,
    /// The rhythm of a password
    Password,
    /// The rhythm of free typing
    Typing,
    /// Single rows of orientation and weather, as the main paper judges them
    Rows,
}

impl Signal {
    /// Those that a profile has learnt anything of.
    fn learnt(profile: &Profile) -> Vec<Self> {
        let all = [
            (Self::Motion, profile.motion != Default::default()),
            (Self::Password, profile.password != Default::default()),
            (Self::Typing, profile.typing != Default::default()),
            (Self::Rows, profile.rows.count() > 0),
        ];
        all.into_iter()
            .filter_map(|(signal, is_learnt)| is_learnt.then_some(signal))
            .collect()
    }
}

pub fn run(command: Command) -> anyhow::Result<()> {
    match command {
        Command::Enroll(options) => enroll::run(&options),
        Command::Score(options) => score::run(&options),
        Command::Replay(options) => replay::run(&options),
        Command::Evaluate(options) => evaluate::run(&options),
        Command::Fit(options) => fit::run(&options),
    }
}
