//! The conversation: updates and actions in, intents out. It knows no device and no clock.

use crate::entry::Entry;
use protocol::lock::{Cause, Intent, Screen, Update};
use std::mem;
use std::time::Duration;

/// The newest messages are the ones kept.
const MAX_MESSAGES: usize = 3;

/// Something to do other than typing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Submit,
    Reveal,
    Back,
    Acknowledge,
    SwitchUser,
    EndShift,
    Heartbeat,
    Summon(Helper),
}

/// Someone who gives their own name and password.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helper {
    Supervisor,
    Administrator,
}

/// What the text field is for.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Unlock,
    EndShift,
    Heartbeat,
    Name(Helper),
    Password(Helper, String),
    Prompt { text: String, secret: bool },
}

/// Whose turn it is.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    User,
    Warden,
    /// The warden's, but the failure to come was asked for.
    Cancelling,
}

pub struct Dialog {
    pub screen: Screen,
    pub unattended: bool,
    pub messages: Vec<String>,
    /// Whether the last intent failed.
    pub refused: bool,
    pub revealed: bool,
    pub entry: Entry,
    /// Where the user has gone from the first screen.
    detour: Option<Question>,
    /// PAM's question, which goes before any other.
    prompt: Option<Question>,
    turn: Turn,
    last_activity: Duration,
}

impl Action {
    pub fn function_key(self) -> Option<u32> {
        match self {
            Self::SwitchUser => Some(1),
            Self::EndShift => Some(2),
            Self::Summon(_) => Some(3),
            Self::Reveal => Some(4),
            Self::Heartbeat => Some(5),
            Self::Submit | Self::Back | Self::Acknowledge => None,
        }
    }
}

impl Question {
    pub fn is_secret(&self) -> bool {
        !matches!(self, Self::Name(_) | Self::Prompt { secret: false, .. })
    }
}

impl Dialog {
    pub fn new(screen: Screen, now: Duration) -> Self {
        Self {
            screen,
            unattended: false,
            messages: Vec::new(),
            refused: false,
            revealed: false,
            entry: Entry::default(),
            detour: None,
            prompt: None,
            turn: Turn::User,
            last_activity: now,
        }
    }

    pub fn question(&self) -> Option<&Question> {
        let opens = self.unattended || matches!(self.screen.cause, Cause::Challenge { .. });
        let first = opens.then_some(&Question::Unlock);
        self.prompt.as_ref().or(self.detour.as_ref()).or(first)
    }

    pub fn is_busy(&self) -> bool {
        self.turn != Turn::User
    }

    /// The entry, if typing is wanted now.
    pub fn typing(&mut self) -> Option<&mut Entry> {
        (self.question().is_some() && !self.is_busy()).then_some(&mut self.entry)
    }

    /// The ways on from here, besides answering the question.
    pub fn choices(&self) -> Vec<Action> {
        use Action::{Acknowledge, Back, EndShift, Heartbeat, Summon, SwitchUser};
        match self.screen.cause {
            _ if self.prompt.is_some() || self.detour.is_some() => vec![Back],
            _ if self.unattended => vec![Summon(Helper::Administrator)],
            Cause::Notice(_) => vec![Acknowledge],
            Cause::Hold { .. } => {
                let offers = [
                    (Summon(Helper::Supervisor), self.screen.has_supervisors),
                    (Heartbeat, self.screen.takes_heartbeat),
                ];
                let offers = offers
                    .into_iter()
                    .filter_map(|(action, is_offered)| is_offered.then_some(action));
                [SwitchUser, EndShift].into_iter().chain(offers).collect()
            }
            Cause::Challenge { .. } => vec![SwitchUser, EndShift],
        }
    }

    pub fn allows(&self, action: Action) -> bool {
        !self.is_busy()
            && match action {
                Action::Submit => !self.entry.text().is_empty(),
                Action::Reveal => self.question().is_some_and(Question::is_secret),
                _ => self.choices().contains(&action),
            }
    }

    pub fn update(&mut self, update: Update, now: Duration) {
        let asked = self.question().cloned();
        match update {
            Update::Screen(screen) => {
                let kind = |screen: &Screen| mem::discriminant(&screen.cause);
                if screen.user != self.screen.user {
                    self.wipe();
                }
                if screen.user != self.screen.user || kind(&screen) != kind(&self.screen) {
                    self.go(None);
                    self.note_activity(now);
                }
                self.screen = screen;
            }
            Update::Unattended(unattended) => {
                if mem::replace(&mut self.unattended, unattended) != unattended {
                    self.go(None);
                }
            }
            Update::Message(message) => {
                if self.messages.len() == MAX_MESSAGES {
                    self.messages.remove(0);
                }
                self.messages.push(message);
            }
            Update::Prompt { text, secret } => {
                self.prompt = Some(Question::Prompt { text, secret });
                self.turn = Turn::User;
                self.note_activity(now);
            }
            Update::Finished { succeeded } => {
                self.refused = !succeeded && self.turn != Turn::Cancelling;
                self.prompt = None;
                self.turn = Turn::User;
                let is_withdrawn =
                    self.detour == Some(Question::Heartbeat) && !self.screen.takes_heartbeat;
                if succeeded || is_withdrawn {
                    self.detour = None;
                }
            }
        }
        // What was typed for one question must never answer another.
        if self.question() != asked.as_ref() {
            self.wipe();
        }
    }

    pub fn act(&mut self, action: Action) -> Option<Intent> {
        if !self.allows(action) {
            return None;
        }
        match action {
            Action::Reveal => {
                self.revealed = !self.revealed;
                return None;
            }
            Action::Submit => return self.submit(),
            Action::Acknowledge => return self.send(Intent::Acknowledge),
            Action::SwitchUser => return self.send(Intent::SwitchUser),
            Action::Back if self.prompt.is_some() => return self.send(Intent::Cancel),
            Action::Back => self.go(None),
            Action::EndShift => self.go(Some(Question::EndShift)),
            Action::Heartbeat => self.go(Some(Question::Heartbeat)),
            Action::Summon(helper) => self.go(Some(Question::Name(helper))),
        }
        self.wipe();
        None
    }

    pub fn enter(&mut self) -> Option<Intent> {
        self.act(Action::Submit)
            .or_else(|| self.act(Action::Acknowledge))
    }

    pub fn escape(&mut self) -> Option<Intent> {
        self.wipe();
        self.act(Action::Back)
    }

    pub fn function_key(&mut self, number: u32) -> Option<Intent> {
        let mut actions = self.choices().into_iter().chain([Action::Reveal]);
        self.act(actions.find(|action| action.function_key() == Some(number))?)
    }

    pub fn note_activity(&mut self, now: Duration) {
        self.last_activity = now;
    }

    /// When the user will be taken to have left. A wait of zero means never.
    pub fn idle_at(&self) -> Option<Duration> {
        let wait = self.screen.blank_after;
        self.last_activity
            .checked_add(wait)
            .filter(|_| !wait.is_zero())
    }

    pub fn is_idle(&self, now: Duration) -> bool {
        self.idle_at().is_some_and(|idle_at| idle_at <= now)
    }

    /// Leaves nothing half done for whoever comes next.
    pub fn abandon(&mut self) -> Option<Intent> {
        let cancel = self.escape();
        self.go(None);
        cancel
    }

    pub fn wipe(&mut self) {
        self.entry = Entry::default();
        self.revealed = false;
    }

    fn submit(&mut self) -> Option<Intent> {
        let question = self.question()?.clone();
        let entry = mem::take(&mut self.entry);
        if let Question::Name(helper) = question {
            let name = entry.text().trim();
            if !name.is_empty() {
                self.go(Some(Question::Password(helper, name.into())));
            }
            return None;
        }
        let (password, rhythm) = entry.finish();
        self.send(match question {
            Question::Unlock => {
                let user = self.screen.user.clone();
                Intent::Unlock {
                    user,
                    password,
                    rhythm,
                }
            }
            Question::Password(Helper::Administrator, user) => Intent::Unlock {
                user,
                password,
                rhythm,
            },
            Question::Password(Helper::Supervisor, supervisor) => Intent::Release {
                supervisor,
                password,
            },
            Question::EndShift => Intent::EndShift(password),
            Question::Heartbeat => Intent::Heartbeat { password, rhythm },
            Question::Prompt { .. } | Question::Name(_) => Intent::Answer(password),
        })
    }

    fn send(&mut self, intent: Intent) -> Option<Intent> {
        self.go(self.detour.clone());
        self.wipe();
        self.turn = match intent {
            Intent::Cancel => Turn::Cancelling,
            _ => Turn::Warden,
        };
        Some(intent)
    }

    fn go(&mut self, detour: Option<Question>) {
        self.detour = detour;
        self.messages.clear();
        self.refused = false;
    }
}
