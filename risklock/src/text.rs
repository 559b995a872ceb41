//! The same dialog as a plain prompt, for a machine without graphics.

use crate::device::{Hotplug, Inputs};
use crate::dialog::Dialog;
use crate::view::{self, View};
use crate::warden::{Warden, now, readable};
use anyhow::{Context, Result, ensure};
use nix::sys::termios::{self, SetArg};
use protocol::lock::Intent;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::time::Duration;
use zeroize::Zeroizing;

const CLEAR: &str = "\x1b[H\x1b[J";

pub fn run(mut warden: Warden) -> Result<()> {
    let mut dialog = Dialog::new(warden.first_screen()?, now()?);
    let mut terminal = File::from(io::stdout().as_fd().try_clone_to_owned()?);
    let mut settings =
        termios::tcgetattr(&terminal).context("standard output must be a terminal")?;
    termios::cfmakeraw(&mut settings);
    // Flushing drops whatever was typed before the prompt.
    termios::tcsetattr(&terminal, SetArg::TCSAFLUSH, &settings)?;
    let hotplug = Hotplug::listen();
    let mut joystick = Inputs::default();
    joystick.scan_for_joystick();
    let mut shown = Zeroizing::default();
    loop {
        let time = now()?;
        let idle = dialog.is_idle(time);
        if idle && let Some(intent) = dialog.abandon() {
            warden.send(&intent)?;
        }
        let page = Zeroizing::new(page(&View::of(&dialog, time)));
        if page != shown {
            terminal.write_all(page.as_bytes())?;
            shown = page;
        }

        let deadlines = [
            view::next_change(&dialog, time),
            dialog.idle_at().filter(|_| !idle),
        ];
        let files: Vec<_> = hotplug
            .file()
            .into_iter()
            .chain([terminal.as_fd()])
            .collect();
        let updates = warden.wait(&files, deadlines.into_iter().flatten().min())?;
        if readable(&[terminal.as_fd()], Duration::ZERO)? {
            let mut bytes = Zeroizing::new([0; 4096]);
            let count = terminal.read(&mut *bytes)?;
            ensure!(count > 0, "the terminal was hung up");
            dialog.note_activity(now()?);
            for intent in type_bytes(&mut dialog, bytes.get(..count).unwrap_or_default()) {
                warden.send(&intent)?;
            }
        }
        for update in updates {
            dialog.update(update, now()?);
        }
        if hotplug.changes().inputs {
            // Reading is how one that has gone is noticed.
            joystick.read();
            joystick.scan_for_joystick();
        }
    }
}

/// The field comes last, so that the cursor rests in it.
pub fn page(view: &View) -> String {
    let offline = if view.offline { "  [Offline]" } else { "" };
    let countdown = match view.countdown.as_str() {
        "" => String::new(),
        left => format!("Try again in {left}"),
    };
    let reveal = view.field.iter().flat_map(|field| &field.reveal);
    let buttons = view
        .choices
        .iter()
        .chain(reveal)
        .filter(|button| button.enabled);
    let buttons: Vec<_> = buttons
        .map(|button| format!("[{}] {}", button.shortcut, button.label))
        .collect();
    let field = view.field.as_ref().filter(|_| !view.busy);
    let paragraphs = [
        &format!("{}{offline}", view.who),
        &view.headline,
        &view.detail,
        &countdown,
        &view.help,
        &view.message,
        &buttons.join("   "),
        &field
            .map(|field| format!("{}: {}", field.label, field.text))
            .unwrap_or_default(),
    ];
    let paragraphs = paragraphs.into_iter().filter(|text| !text.is_empty());
    let page = paragraphs
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join("\n\n");
    // The console's font may have little beyond ASCII.
    format!("{CLEAR}\n{page}")
        .replace('\n', "\r\n")
        .replace('●', "*")
        .replace('…', "...")
}

/// Acts on what the terminal sent. A key's bytes always arrive together.
pub fn type_bytes(dialog: &mut Dialog, bytes: &[u8]) -> Vec<Intent> {
    let mut intents = Vec::new();
    let mut characters = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().chars())
        .peekable();
    while let Some(character) = characters.next() {
        match (character, dialog.typing()) {
            ('\x1b', _) if characters.next_if_eq(&'[').is_some() => {
                // Linux's console sends F1 to F5 as ESC [ [ A to ESC [ [ E.
                let is_function_key = characters.next_if_eq(&'[').is_some();
                if let Some(last @ 'A'..='E') = characters.find(|c| ('@'..='~').contains(c))
                    && is_function_key
                {
                    intents.extend(dialog.function_key(u32::from(last) - u32::from('A') + 1));
                }
            }
            ('\x1b', _) => intents.extend(dialog.escape()),
            ('\r' | '\n', _) => intents.extend(dialog.enter()),
            ('\x15', _) => dialog.wipe(),
            ('\x7f' | '\x08', Some(entry)) => _ = entry.erase(),
            (_, Some(entry)) if !character.is_control() => {
                _ = entry.push(character.encode_utf8(&mut [0; 4]))
            }
            _ => {}
        }
    }
    intents
}
