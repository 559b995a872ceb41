//! The commands that work on recordings. They need no root and no daemon.

pub mod compare;
mod dataset;
mod enroll;
mod evaluate;
mod fit;
mod heart;
mod html;
mod keys;
mod motion;
mod password;
mod playback;
mod plot;
mod recording;
mod replay;
mod rows;
mod score;
pub mod stored;
mod typing;

use crate::progress::during;
use signals::Profile;
use signals::recording::{Reader, holds_entries, holds_heart, holds_keys};
use std::fs::File;
use std::path::Path;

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
    /// The shape of a heartbeat
    Heart,
}

impl Signal {
    /// Which of these a file is for, by its columns. With only one, the file is not opened, since
    /// a pipe cannot be read twice.
    fn of(path: &Path, among: &[Self]) -> Self {
        let holds = |test: fn(File) -> bool| File::open(path).is_ok_and(test);
        let suited: &[Self] = match among {
            [] | [_] => among,
            _ if holds(holds_heart) => &[Self::Heart],
            _ if holds(holds_entries) => &[Self::Password, Self::Typing],
            _ if holds(holds_keys) => &[Self::Typing, Self::Password],
            _ if holds(holds_motion) => &[Self::Motion, Self::Rows],
            _ => &[Self::Rows, Self::Motion],
        };
        let known = suited.iter().find(|signal| among.contains(signal));
        known.or(among.first()).copied().unwrap_or(Self::Motion)
    }

    /// Those that a profile has learnt anything of.
    fn learnt(profile: &Profile) -> Vec<Self> {
        let all = [
            (Self::Motion, profile.motion != Default::default()),
            (Self::Password, profile.password != Default::default()),
            (Self::Typing, profile.typing != Default::default()),
            (Self::Rows, profile.rows.count() > 0),
            (Self::Heart, profile.heart.is_enrolled()),
        ];
        all.into_iter()
            .filter_map(|(signal, is_learnt)| is_learnt.then_some(signal))
            .collect()
    }
}

fn holds_motion(file: File) -> bool {
    Reader::for_motion(file).is_ok_and(|reader| reader.take(100).all(|reading| reading.is_ok()))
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
