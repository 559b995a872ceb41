//! `riskctl replay`.

use super::playback::Playback;
use super::stored::{self, Models};
use super::{Signal, during, html, keys, motion, plot, recording, rows};
use crate::terminal::{print_json, say, warn};

use policy::Config;
use protocol::{Level, Reason};

use signals::Profile;
use signals::rows::{Template, sample};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    models: Models,
    /// Play under this configuration [default: the shipped policy; for a profile of rows alone,
    /// the paper's preset]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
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

impl Options {
    fn config(&self, profile: &Profile, signals: &[Signal]) -> anyhow::Result<Config> {
        if let Some(path) = &self.config {
            return riskd::settings::read(path);
        }
        if signals.iter().any(|signal| *signal != Signal::Rows) {
            return Ok(Config::default());
        }
        warn(
            "only the rows signal can judge these files, so they are played under the paper's preset",
        );
        let mut config = Config::parse("preset = 'paper'")?;
        config.rows.detector = profile.rows.detectors().clone();
        Ok(config)
    }
}

pub fn run(options: &Options) -> anyhow::Result<()> {
    let (profile, population) = options.models.load()?;
    let learnt = Signal::learnt(&profile);
    let signals: Vec<_> = options
        .files
        .iter()
        .map(|path| Signal::of(path, &learnt))
        .collect();
    let config = options.config(&profile, &signals)?;
    let [judges_motion, judges_rows] = [protocol::Signal::Motion, protocol::Signal::Rows]
        .map(|signal| config.signals.contains(&signal));
    let template = profile.rows.clone();
    if judges_motion && signals.contains(&Signal::Motion) {
        motion::judge(&profile.motion, Arc::clone(&population));
    }
    let mut playback = Playback::new(profile, population, &config);
    for (path, signal) in options.files.iter().zip(signals) {
        let name = path.to_string_lossy();
        let play = || {
            match signal {
                Signal::Motion | Signal::Rows => {
                    let readings = recording::readings(path, judges_motion)?;
                    if judges_rows && !judges_motion {
                        rows::margins(
                            &template,
                            &sample(readings.iter().copied(), config.rows.sample_every),
                            path,
                        )?;
                    }
                    playback.play(&name, &readings)
                }
                Signal::Heart => anyhow::bail!(
                    "{name}: a heartbeat ends a hold and is no part of the risk, so it cannot be \
                     replayed; `riskctl score` judges it"
                ),
                Signal::Password => playback.give(&name, &keys::entries(path)?),
                Signal::Typing => playback.type_in(&name, &keys::all(path)?),
            }
            Ok(())
        };
        during("Playing", play)?;
    }
    let timeline = playback.timeline;
    if judges_rows
        && (template.count() < Template::ENOUGH_ROWS
            || timeline.end_s <= config.rows.estimate_every.as_secs_f64())
    {
        let (rows, period) = (
            Template::ENOUGH_ROWS,
            humantime::format_duration(config.rows.estimate_every),
        );
        warn(&format!(
            "no rows were judged: that takes a profile of {rows} rows, and over {period} of readings"
        ));
    }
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
