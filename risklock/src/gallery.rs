//! Every state of the screen without a display, reached by touch as a person would reach it.

use crate::canvas::Canvas;
use crate::dialog::Dialog;
use crate::geometry::Point;
pub use crate::geometry::Surface;
use crate::input::{Contact, Input, Phase, Source};
use crate::keyboard::{Names, Xkb};
use crate::panel::{Panel, Scene};
use anyhow::{Context, Result};
use protocol::lock::{Cause, Intent, Screen, Update};
use protocol::{Reason, Signal};
use std::collections::BTreeMap;
use std::time::Duration;

/// A move on the way to a state.
pub enum Move {
    /// The warden changes the screen.
    Change(fn(&mut Screen)),
    /// It passes on a message.
    Say(&'static str),
    /// It passes on a secret prompt.
    Ask(&'static str),
    /// It reports a failure.
    Refuse,
    /// It loses riskd.
    Unattended,
    /// The system has this XKB layout.
    Layout(&'static str),
    /// The user taps these labels, which are parted by `|`.
    Tap(&'static str),
}

use Move::{Ask, Change, Layout, Refuse, Say, Tap, Unattended};

const HOLD: Move = Change(|screen| {
    screen.cause = Cause::Hold {
        reason: Reason::WrongPasswords,
        until: Duration::from_secs(300),
    }
});
const ENROLLED: Move = Change(|screen| screen.takes_heartbeat = true);
const FAILED: Move = Change(|screen| {
    screen.cause = Cause::Challenge {
        reason: Reason::Motion,
        failed: true,
        tries_left: 3,
    }
});
const WORDY: Move = Change(|screen| {
    screen.real_name = "Night shift, platform staff of the northern terminus and its depot".into();
    screen.help =
        "Call the control room on extension 100, and give the number on the back of the device. "
            .repeat(5);
    screen.offline = true;
});

/// Each state's name, and the way to it from a challenge.
pub const STATES: &[(&str, &[Move])] = &[
    ("challenge", &[]),
    ("typing", &[Tap("p|a|s|s|w|o|r|d")]),
    ("shifted", &[Tap("⇧")]),
    ("caps-lock", &[Tap("⇧|⇧|A|B")]),
    ("symbols", &[Tap("#+=")]),
    ("revealed", &[Tap("⇧|T|r|a|m|4|2|#+=|!|abc|Show")]),
    ("german", &[Layout("de")]),
    ("accents", &[Layout("de"), Tap("#+=|◌´")]),
    ("russian", &[Layout("ru")]),
    ("busy", &[Tap("a|Unlock")]),
    (
        "failed",
        &[
            FAILED,
            Say("Re-authentication failed. 3 tries left."),
            Refuse,
        ],
    ),
    ("offline", &[Change(|screen| screen.offline = true)]),
    (
        "expired",
        &[
            Say("Your password must be changed now."),
            Ask("Current password: "),
        ],
    ),
    (
        "new-password",
        &[
            Say("BAD PASSWORD: The password is shorter than 8 characters"),
            Ask("New password: "),
        ],
    ),
    ("end-shift", &[Tap("End shift")]),
    ("hold", &[HOLD]),
    (
        "hold-without-supervisors",
        &[HOLD, Change(|screen| screen.has_supervisors = false)],
    ),
    ("hold-with-heartbeat", &[HOLD, ENROLLED]),
    ("heartbeat", &[HOLD, ENROLLED, Tap("Heartbeat")]),
    (
        "heartbeat-listening",
        &[HOLD, ENROLLED, Tap("Heartbeat|a|Next")],
    ),
    (
        "heartbeat-refused",
        &[
            HOLD,
            ENROLLED,
            Tap("Heartbeat|a|Next"),
            Say("The password or the heartbeat does not match. 4 tries left."),
            Refuse,
        ],
    ),
    ("supervisor-name", &[HOLD, Tap("Supervisor")]),
    (
        "supervisor-password",
        &[HOLD, Tap("Supervisor|s|u|p|e|r|1|Next")],
    ),
    (
        "supervisor-refused",
        &[HOLD, Tap("Supervisor|s|u|p|e|r|1|Next|a|Release"), Refuse],
    ),
    ("unattended", &[HOLD, Unattended]),
    ("administrator-name", &[Unattended, Tap("Administrator")]),
    (
        "administrator-password",
        &[Unattended, Tap("Administrator|r|o|o|t|Next")],
    ),
    (
        "notice",
        &[Change(|screen| {
            screen.cause = Cause::Notice(Signal::DEFAULT.into())
        })],
    ),
    ("wordy-hold", &[HOLD, ENROLLED, WORDY]),
    (
        "wordy-challenge",
        &[
            WORDY,
            Say(
                "The directory cannot be reached, and this device has no recent password of yours to check against.",
            ),
        ],
    ),
];

/// The screen on an imaginary touch display, with a clock that moves only when it is touched.
pub struct Exhibit {
    pub(crate) panel: Panel,
    pub(crate) surface: Surface,
    pub(crate) now: Duration,
    pub(crate) intents: Vec<Intent>,
}

impl Exhibit {
    /// One of the [`STATES`].
    pub fn new(state: &str, surface: Surface) -> Result<Self> {
        let names: Vec<_> = STATES.iter().map(|(name, _)| *name).collect();
        let (_, moves) = (STATES.iter().find(|(name, _)| *name == state))
            .with_context(|| format!("the states are {}", names.join(", ")))?;
        let screen = Screen {
            user: "officer1".into(),
            real_name: String::new(),
            cause: Cause::Challenge {
                reason: Reason::Motion,
                failed: false,
                tries_left: 5,
            },
            offline: false,
            has_supervisors: true,
            takes_heartbeat: false,
            help: "Call the control room on extension 100.".into(),
            rotation: None,
            blank_after: Duration::from_secs(60),
        };
        let panel = panel(screen, "us")?;
        let mut exhibit = Self {
            panel,
            surface,
            now: Duration::ZERO,
            intents: Vec::new(),
        };
        moves.iter().try_for_each(|step| exhibit.make(step))?;
        Ok(exhibit)
    }

    /// The display's pixels, as red, green and blue bytes.
    pub fn picture(&self) -> Result<Vec<u8>> {
        let mut canvas = Canvas::new(self.surface)?;
        canvas.draw(&self.scene());
        Ok(canvas
            .pixels
            .iter()
            .flat_map(|pixel| [pixel.r, pixel.g, pixel.b])
            .collect())
    }

    /// The pixel at the centre of each key and button, by its label.
    pub fn centres(&self) -> BTreeMap<String, (u16, u16)> {
        let tiles = self.scene().layout.tiles.into_iter();
        tiles
            .map(|tile| (tile.label, self.pixel(tile.area.centre())))
            .collect()
    }

    pub(crate) fn pixel(&self, (x, y): Point) -> (u16, u16) {
        let Surface {
            width,
            height,
            rotation,
        } = self.surface;
        let [x, y] = [x, y].map(|units| (units * self.surface.scale()) as u16);
        match rotation {
            90 => (width.saturating_sub(y), x),
            180 => (width.saturating_sub(x), height.saturating_sub(y)),
            270 => (y, height.saturating_sub(x)),
            _ => (x, y),
        }
    }

    pub(crate) fn scene(&self) -> Scene {
        self.panel.scene(self.surface, self.now)
    }

    pub(crate) fn make(&mut self, step: &Move) -> Result<()> {
        let update = match *step {
            Change(change) => {
                let mut screen = self.panel.dialog.screen.clone();
                change(&mut screen);
                Update::Screen(screen)
            }
            Say(message) => Update::Message(message.into()),
            Ask(text) => Update::Prompt {
                text: text.into(),
                secret: true,
            },
            Refuse => Update::Finished { succeeded: false },
            Unattended => Update::Unattended(true),
            Layout(layout) => {
                self.panel = panel(self.panel.dialog.screen.clone(), layout)?;
                return Ok(());
            }
            Tap(labels) => return labels.split('|').try_for_each(|label| self.tap(label)),
        };
        self.panel.dialog.update(update, self.now);
        Ok(())
    }

    pub(crate) fn tap(&mut self, label: &str) -> Result<()> {
        let contact = self.contact(label)?;
        for phase in [Phase::Down, Phase::Up] {
            self.input(Source::Finger { device: 0, slot: 0 }, phase, contact);
        }
        Ok(())
    }

    pub(crate) fn contact(&self, label: &str) -> Result<Contact> {
        let (x, y) = self
            .centres()
            .remove(label)
            .with_context(|| format!("nothing is labelled {label}"))?;
        let fraction = |pixel: u16, of: u16| f32::from(pixel) / f32::from(of);
        let position = (
            fraction(x, self.surface.width),
            fraction(y, self.surface.height),
        );
        Ok(Contact {
            position,
            ..Contact::default()
        })
    }

    pub(crate) fn input(&mut self, source: Source, phase: Phase, contact: Contact) {
        self.now += Duration::from_millis(50);
        let input = Input {
            keyboard: 0,
            source,
            phase,
            at: self.now,
            contact,
        };
        self.intents
            .extend(self.panel.input(input, self.surface, self.now));
    }
}

fn panel(screen: Screen, layout: &str) -> Result<Panel> {
    let xkb = Xkb::new(&Names {
        layout: layout.into(),
        ..Names::default()
    })?;
    Ok(Panel::new(Dialog::new(screen, Duration::ZERO), xkb))
}
