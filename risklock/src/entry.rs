//! What is being typed, and its rhythm.

use crate::input::{Input, Source};
use protocol::Secret;
use protocol::lock::{Effect, Stroke, Touch};
use std::time::Duration;
use zeroize::Zeroizing;

pub struct Entry {
    /// It never grows, as that would leave copies in freed memory.
    text: Zeroizing<String>,
    first_press: Option<Duration>,
    /// Each with its source, until that is released.
    strokes: Vec<(Stroke, Option<Source>)>,
}

impl Default for Entry {
    fn default() -> Self {
        Self {
            text: Zeroizing::new(String::with_capacity(Secret::MAX_LEN)),
            first_press: None,
            strokes: Vec::with_capacity(Stroke::MAX_PER_ENTRY),
        }
    }
}

impl Entry {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str) -> Effect {
        if text.is_empty() || self.text.len() + text.len() > Secret::MAX_LEN {
            return Effect::Other;
        }
        self.text.push_str(text);
        Effect::Typed
    }

    pub fn erase(&mut self) -> Effect {
        self.text.pop().map_or(Effect::Other, |_| Effect::Erased)
    }

    pub fn press(&mut self, input: Input, effect: Effect, touch: Option<Touch>) {
        let Input {
            source,
            at,
            keyboard,
            ..
        } = input;
        self.first_press.get_or_insert(at);
        let down_ms = self.milliseconds(at);
        let stroke = Stroke {
            down_ms,
            up_ms: down_ms,
            effect,
            touch,
            keyboard,
        };
        if self.strokes.len() < Stroke::MAX_PER_ENTRY {
            self.strokes.push((stroke, Some(source)));
        }
    }

    pub fn release(&mut self, source: Source, at: Duration) {
        let up_ms = self.milliseconds(at);
        for (stroke, held) in &mut self.strokes {
            if held.take_if(|held| *held == source).is_some() {
                stroke.up_ms = up_ms.max(stroke.down_ms);
            }
        }
    }

    /// A key that is still down counts as released at the last press.
    pub fn finish(self) -> (Secret, Vec<Stroke>) {
        let end = self.strokes.last().map_or(0, |(last, _)| last.down_ms);
        let close = |&(stroke, held): &(Stroke, Option<Source>)| match held {
            Some(_) => Stroke {
                up_ms: end.max(stroke.down_ms),
                ..stroke
            },
            None => stroke,
        };
        (self.text().into(), self.strokes.iter().map(close).collect())
    }

    fn milliseconds(&self, at: Duration) -> u32 {
        let elapsed = at.saturating_sub(self.first_press.unwrap_or(at));
        elapsed.as_millis().try_into().unwrap_or(u32::MAX)
    }
}
