//! The loop that joins the panel to the displays, the input devices and the warden.

use crate::canvas;
use crate::device::{Displays, Hotplug, Inputs};
use crate::dialog::Dialog;
use crate::keyboard::{Names, Xkb};
use crate::panel::Panel;
use crate::warden::{Warden, now};
use anyhow::{Context, Result, anyhow};
use std::time::Duration;

/// How long the last owner of a display has to let go, and how often it is asked.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(50);

#[derive(Debug, thiserror::Error)]
#[error("no graphics")]
pub struct NoGraphics;

pub fn run(mut warden: Warden) -> Result<()> {
    let dialog = Dialog::new(warden.first_screen()?, now()?);
    let hotplug = Hotplug::listen();
    let mut inputs = Inputs::default();
    inputs.scan();
    canvas::prepare().context(NoGraphics)?;
    let mut panel = Panel::new(dialog, system_keymap().context(NoGraphics)?);
    let mut displays = Displays::default();
    displays.scan();
    let mut patient_until = now()? + PATIENCE;
    let mut has_shown = false;
    loop {
        let (time, rotation) = (now()?, panel.dialog.screen.rotation);
        displays.show(rotation, !panel.is_blank(), |surface| {
            panel.scene(surface, time)
        });
        let touched = displays.touched(rotation);
        let retry = (displays.trouble.is_some() && time < patient_until).then_some(time + RETRY);
        if retry.is_none() {
            match (displays.trouble.take(), touched) {
                (Some(error), None) => return Err(error.context(NoGraphics)),
                (Some(error), Some(_)) => eprintln!("risklock: a display is unused: {error:#}"),
                // One that was unplugged, or sleeps, may come back.
                (None, None) if !has_shown => return Err(anyhow!("no display").context(NoGraphics)),
                (None, _) => {}
            }
        }
        has_shown |= touched.is_some();

        let files: Vec<_> = inputs.files().chain(hotplug.file()).collect();
        let updates = warden.wait(&files, panel.deadline(time).into_iter().chain(retry).min())?;
        let time = now()?;
        // Input goes first, as it was aimed at the screen before these updates.
        for input in inputs.read() {
            if let Some(intent) = panel.input(input, touched.unwrap_or_default(), time) {
                warden.send(&intent)?;
            }
        }
        for update in updates {
            panel.dialog.update(update, time);
        }
        if let Some(intent) = panel.tick(time) {
            warden.send(&intent)?;
        }

        let changes = hotplug.changes();
        if changes.inputs {
            inputs.scan();
        }
        if changes.displays {
            patient_until = time + PATIENCE;
        }
        if changes.displays || retry.is_some() {
            displays.scan();
        }
    }
}

fn system_keymap() -> Result<Xkb> {
    Xkb::new(&Names::of_system()).or_else(|error| {
        eprintln!("risklock: using the default keyboard layout: {error:#}");
        Xkb::new(&Names::default())
    })
}
