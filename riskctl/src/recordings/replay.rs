//! `riskctl replay`.

use super::playback::Playback;
use super::stored::{self, Models};
use super::{html, plot, recording};
use crate::terminal::{print_json, say};
use protocol::{Level, Reason};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    models: Models,
    /// Print a JSON line for each change
    #[arg(long)]
    json: bool,
    /// Draw the risk over time in this file
    #[arg(long, value_name = "OUT.html")]
    plot: Option<PathBuf>,
    /// Recordings, played back to back
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

#[derive(serde::Serialize)]
struct Change {
    t_s: f64,
    level: Level,
    reason: Reason,
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (profile, population) = options.models.load()?;
    let mut playback = Playback::new(profile, population);
    for path in &options.files {
        playback.play(&path.to_string_lossy(), &recording::readings(path)?);
    }
    let timeline = playback.timeline;
    if let Some(path) = &options.plot {
        let page = html::page("Replay", &(plot::legend() + &plot::timeline(&timeline)));
        stored::write(path, page.as_bytes(), stored::PUBLIC)?;
    }
    for alarm in &timeline.alarms {
        let t_s = (alarm.t_s * 1000.0).round() / 1000.0;
        for (level, reason) in [(alarm.level, alarm.reason), (Level::Low, Reason::Password)] {
            if options.json {
                print_json(&Change { t_s, level, reason })?;
            } else {
                let (level, why) = (level.to_string(), reason.explanation());
                say!("{t_s:>9.2} s  {level:<6}  {why}")?;
            }
        }
    }
    if !options.json {
        let (alarms, seconds) = (timeline.alarms.len(), timeline.end_s);
        say!("Challenges and holds in {seconds:.0} s: {alarms}")?;
    }
    Ok(())
}
