//! `riskctl watch`.

mod view;

use crate::daemon;
use crate::terminal::print_json;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyModifiers};
use riskd::audit::Record;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};
use tokio::signal::unix::{SignalKind, signal};
use view::View;

const UPDATE_EVERY: Duration = Duration::from_millis(250);

type Live = protocol::live::Live<Record>;

#[derive(clap::Args)]
pub struct Options {
    /// Print a JSON line at each update
    #[arg(long)]
    json: bool,
    /// Print the present state and stop, as it does without a terminal
    #[arg(long)]
    once: bool,
}

pub async fn run(Options { json, once }: Options) -> anyhow::Result<()> {
    let live = fetch().await?;
    if json {
        print_json(&live)?;
        return if once { Ok(()) } else { stream().await };
    }
    let view = View::new(live);
    if once || !io::stdout().is_terminal() {
        return view.print();
    }
    let result = follow(&mut ratatui::try_init()?, view).await;
    ratatui::restore();
    result
}

async fn fetch() -> anyhow::Result<Live> {
    let json = daemon::call(async |riskd| riskd.live().await).await?;
    Ok(serde_json::from_str(&json)?)
}

async fn stream() -> anyhow::Result<()> {
    loop {
        tokio::time::sleep(UPDATE_EVERY).await;
        print_json(&fetch().await?)?;
    }
}

async fn follow(terminal: &mut DefaultTerminal, mut view: View) -> anyhow::Result<()> {
    let (start, mut terminate) = (Instant::now(), signal(SignalKind::terminate())?);
    let mut quitting = listen_for_quit();
    loop {
        terminal.draw(|frame| frame.render_widget(&view, frame.area()))?;
        let next = async {
            tokio::time::sleep(UPDATE_EVERY).await;
            fetch().await
        };
        tokio::select! {
            live = next => view.update(live, start.elapsed().as_secs_f64()),
            _ = &mut quitting => return Ok(()),
            _ = terminate.recv() => return Ok(()),
        }
    }
}

/// On a thread of its own, so that q works while riskd hangs.
fn listen_for_quit() -> tokio::sync::oneshot::Receiver<()> {
    let (quit, quitting) = tokio::sync::oneshot::channel();
    std::thread::spawn(move || {
        while event::read().is_ok_and(|event| !is_quit(&event)) {}
        quit.send(())
    });
    quitting
}

fn is_quit(event: &Event) -> bool {
    event.as_key_press_event().is_some_and(|key| {
        matches!(key.code, KeyCode::Esc | KeyCode::Char('q' | 'Q'))
            || key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL
    })
}
