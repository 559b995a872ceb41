//! The words on the screen, for both front ends.

use crate::dialog::{Action, Dialog, Helper, Question};
use protocol::lock::{self, Cause, Screen};
use protocol::sentence;
use std::time::Duration;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct View {
    pub who: String,
    pub offline: bool,
    pub headline: String,
    /// Whether the headline is bad news.
    pub alarming: bool,
    pub detail: String,
    /// What PAM or riskd said last, or that a check is under way.
    pub message: String,
    pub countdown: String,
    pub help: String,
    pub field: Option<Field>,
    pub choices: Vec<Button>,
    pub busy: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub label: String,
    /// Dots, unless the user may see it.
    pub text: String,
    pub reveal: Option<Button>,
    pub submit: Button,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub action: Action,
    pub label: &'static str,
    /// The physical key that presses it.
    pub shortcut: String,
    pub enabled: bool,
}

impl View {
    pub fn of(dialog: &Dialog, now: Duration) -> Self {
        let choices = dialog.choices().into_iter();
        let mut view = Self {
            who: who(&dialog.screen),
            offline: dialog.screen.offline,
            field: dialog.question().map(|question| field(dialog, question)),
            choices: choices.map(|action| button(dialog, action)).collect(),
            busy: dialog.is_busy(),
            ..wording(dialog, now)
        };
        view.message = message(dialog, &view);
        view
    }
}

/// When the countdown next changes, if one is shown.
pub fn next_change(dialog: &Dialog, now: Duration) -> Option<Duration> {
    let Cause::Hold { until, .. } = dialog.screen.cause else {
        return None;
    };
    let further_seconds = seconds_until(until, now).checked_sub(1)?;
    let next = until.saturating_sub(Duration::from_secs(further_seconds));
    dialog.question().is_none().then_some(next)
}

fn wording(dialog: &Dialog, now: Duration) -> View {
    let say = |headline: &str, detail: &str| View {
        headline: headline.into(),
        detail: detail.into(),
        ..View::default()
    };
    match (dialog.question(), &dialog.screen.cause) {
        (Some(Question::Prompt { text, .. }), _) => say(&prompt_label(text), ""),
        (Some(Question::EndShift), _) => say(
            "End your shift?",
            "Your programs will close, and unsaved work will be lost.",
        ),
        (Some(Question::Heartbeat), _) => say(
            "Heartbeat",
            "Give your password, and then hold both electrodes.",
        ),
        (Some(Question::Name(helper) | Question::Password(helper, _)), _) => say(
            title(*helper),
            match helper {
                Helper::Supervisor => "Lift the hold with your own name and password.",
                Helper::Administrator => "Unlock with a local administrator's account.",
            },
        ),
        _ if dialog.unattended => say(
            "Confirm it's you",
            "The riskauth service is not running. Only a local account's password works now.",
        ),
        (
            _,
            Cause::Challenge {
                reason,
                failed: false,
                ..
            },
        ) => say("Confirm it's you", &sentence(reason.explanation())),
        (_, Cause::Challenge { tries_left, .. }) => {
            let tries = if *tries_left == 1 { "try" } else { "tries" };
            View {
                alarming: true,
                ..say(
                    "Re-authentication failed",
                    &format!("{tries_left} {tries} left."),
                )
            }
        }
        (_, Cause::Hold { reason, until }) => View {
            alarming: true,
            countdown: clock(seconds_until(*until, now)),
            help: plain(&dialog.screen.help),
            ..say("Access denied", &sentence(reason.explanation()))
        },
        (_, Cause::Notice(signals)) => say("Before you start", &lock::notice(signals).join("\n\n")),
    }
}

fn message(dialog: &Dialog, view: &View) -> String {
    let repeats = |message: &str| view.alarming && message.starts_with(&view.headline);
    let news = dialog.messages.iter().filter(|message| !repeats(message));
    let news: Vec<_> = news
        .map(|message| plain(message).replace('\n', " "))
        .collect();
    if view.busy && dialog.question() == Some(&Question::Heartbeat) {
        "Keep holding both electrodes…".into()
    } else if view.busy {
        "One moment…".into()
    } else if dialog.refused && dialog.messages.is_empty() {
        "That did not work. Try again.".into()
    } else {
        news.join(" ")
    }
}

fn field(dialog: &Dialog, question: &Question) -> Field {
    let typed = dialog.entry.text();
    Field {
        label: match question {
            Question::Unlock | Question::EndShift | Question::Heartbeat => "Password".into(),
            Question::Name(_) => "User name".into(),
            Question::Password(_, name) => format!("Password for {name}"),
            Question::Prompt { text, .. } => prompt_label(text),
        },
        text: if question.is_secret() && !dialog.revealed {
            "●".repeat(typed.chars().count())
        } else {
            typed.into()
        },
        reveal: question.is_secret().then(|| button(dialog, Action::Reveal)),
        submit: button(dialog, Action::Submit),
    }
}

fn button(dialog: &Dialog, action: Action) -> Button {
    let label = match action {
        Action::Submit => match dialog.question() {
            Some(Question::Name(_) | Question::Prompt { .. } | Question::Heartbeat) => "Next",
            Some(Question::Password(Helper::Supervisor, _)) => "Release",
            Some(Question::EndShift) => "End shift",
            _ => "Unlock",
        },
        Action::Reveal if dialog.revealed => "Hide",
        Action::Reveal => "Show",
        Action::Back => "Back",
        Action::Acknowledge => "I understand",
        Action::SwitchUser => "Other officer",
        Action::EndShift => "End shift",
        Action::Heartbeat => "Heartbeat",
        Action::Summon(helper) => title(helper),
    };
    let shortcut = match action.function_key() {
        Some(number) => format!("F{number}"),
        None if action == Action::Back => "Esc".into(),
        None => "Enter".into(),
    };
    Button {
        action,
        label,
        shortcut,
        enabled: dialog.allows(action),
    }
}

fn title(helper: Helper) -> &'static str {
    match helper {
        Helper::Supervisor => "Supervisor",
        Helper::Administrator => "Administrator",
    }
}

fn who(screen: &Screen) -> String {
    let who = match screen.real_name.trim() {
        name if name.is_empty() || name == screen.user => screen.user.clone(),
        name => format!("{name} ({})", screen.user),
    };
    plain(&who).replace('\n', " ")
}

fn prompt_label(prompt: &str) -> String {
    plain(prompt).trim_end_matches(':').replace('\n', " ")
}

/// Text from outside, without the control characters that a terminal would obey.
fn plain(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n', " ");
    text.trim().into()
}

fn seconds_until(until: Duration, now: Duration) -> u64 {
    let left = until.saturating_sub(now);
    left.as_secs()
        .saturating_add((left.subsec_nanos() > 0).into())
}

fn clock(seconds: u64) -> String {
    match (seconds / 3600, seconds / 60 % 60, seconds % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}
