//! Several files as one configuration. Each value keeps its place, so that a mistake has its line.

use super::{Config, Error};
use serde::de::{DeserializeOwned, IntoDeserializer};
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// Texts, each laid over those before it. Tables merge, and any other value replaces.
pub struct Layers<'a> {
    texts: &'a [&'a str],
    /// Its places count from the start of the first text, as if the others followed it.
    merged: DeTable<'a>,
}

/// A mistake in one of several texts.
#[derive(Debug, PartialEq, Eq)]
pub struct Mistake {
    /// Which of them, counted from 0.
    pub layer: usize,
    /// Where in it, and what.
    pub error: Error,
}

impl<'a> Layers<'a> {
    /// Merges texts. Only their syntax is checked here, since one may complete another.
    pub fn merge(texts: &'a [&'a str]) -> Result<Self, Mistake> {
        let (mut merged, mut start) = (DeTable::new(), 0);
        for (layer, text) in texts.iter().enumerate() {
            let table = DeTable::parse(text).map_err(|error| Mistake {
                layer,
                error: Error::of_toml(text, &error),
            })?;
            overlay(&mut merged, shifted(table.into_inner(), start));
            start += text.len() + 1;
        }
        Ok(Self { texts, merged })
    }

    /// The configuration that they make, checked.
    pub fn config(&self) -> Result<Config, Mistake> {
        let mut config: Config = self.read(self.merged.clone())?;
        if let Some(preset) = config.preset {
            let under = DeTable::parse(preset.text()).map_err(|error| self.of_toml(&error))?;
            let mut under = under.into_inner();
            overlay(&mut under, self.merged.clone());
            config = self.read(under)?;
        }
        match config.stray_setting() {
            Some((keys, remedy)) => Err(self.at(place(&self.merged, &keys).unwrap_or(0), remedy)),
            None => Ok(config),
        }
    }

    /// One text that means the same.
    pub fn text(&self) -> Result<String, Mistake> {
        let table: toml::Table = self.read(self.merged.clone())?;
        toml::to_string(&table).map_err(|error| self.at(0, error.to_string()))
    }

    fn read<T: DeserializeOwned>(&self, table: DeTable<'a>) -> Result<T, Mistake> {
        T::deserialize(Spanned::new(0..0, table).into_deserializer())
            .map_err(|error| self.of_toml(&error))
    }

    fn of_toml(&self, error: &toml::de::Error) -> Mistake {
        let offset = error.span().map_or(0, |span| span.start);
        self.at(offset, error.message().into())
    }

    fn at(&self, mut offset: usize, remedy: String) -> Mistake {
        let mut texts = self.texts.iter().copied().enumerate();
        let found = texts.find(|(_, text)| {
            let beyond = offset.checked_sub(text.len() + 1);
            offset = beyond.unwrap_or(offset);
            beyond.is_none()
        });
        let (layer, text) = found.unwrap_or_default();
        let error = Error::at(text, offset, remedy);
        Mistake { layer, error }
    }
}

/// A merged table takes the upper one's place: settings that disagree are the later file's doing.
fn overlay<'a>(lower: &mut DeTable<'a>, upper: DeTable<'a>) {
    for (key, value) in upper {
        let (span, below) = (value.span(), lower.remove(&key).map(Spanned::into_inner));
        let value = match (below, value.into_inner()) {
            (Some(DeValue::Table(mut below)), DeValue::Table(above)) => {
                overlay(&mut below, above);
                DeValue::Table(below)
            }
            (_, value) => value,
        };
        lower.insert(key, Spanned::new(span, value));
    }
}

fn shifted(table: DeTable<'_>, by: usize) -> DeTable<'_> {
    let entries = table.into_iter().map(|(key, value)| {
        let key = Spanned::new(shifted_span(key.span(), by), key.into_inner());
        (key, shifted_value(value, by))
    });
    entries.collect()
}

fn shifted_value(value: Spanned<DeValue<'_>>, by: usize) -> Spanned<DeValue<'_>> {
    let span = shifted_span(value.span(), by);
    let value = match value.into_inner() {
        DeValue::Table(table) => DeValue::Table(shifted(table, by)),
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| shifted_value(item, by));
            DeValue::Array(items.collect())
        }
        plain => plain,
    };
    Spanned::new(span, value)
}

fn shifted_span(span: Range<usize>, by: usize) -> Range<usize> {
    span.start + by..span.end + by
}

/// Where the value under these keys starts.
fn place(table: &DeTable<'_>, keys: &[&str]) -> Option<usize> {
    let (key, rest) = keys.split_first()?;
    let value = table.get(*key)?;
    match value.get_ref() {
        DeValue::Table(inner) => place(inner, rest),
        _ => Some(value.span().start),
    }
}
