//! Sorts all that a keymap can type into alphabets and symbols.

use super::{Keysym, Xkb};
use std::collections::HashSet;
use std::ops::RangeInclusive;
use xkbcommon_dl::keysyms;

/// The kernel's codes for the rows of a keyboard's main block.
const DIGIT_ROW: RangeInclusive<u16> = 2..=11;
const LETTER_ROWS: [RangeInclusive<u16>; 3] = [16..=27, 30..=40, 44..=53];
const ALL_KEYS: RangeInclusive<u16> = 1..=247;

const QWERTY: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];
/// ASCII's punctuation, in the same places whatever the layout.
const PUNCTUATION: &str = r#"!@#$%^&*()-_=+[]{}\|;:'",.<>/?`~"#;
const DEAD_KEYS: RangeInclusive<Keysym> = keysyms::dead_grave..=keysyms::dead_longsolidusoverlay;

#[derive(Clone)]
pub struct Glyph {
    pub symbol: Keysym,
    pub label: String,
}

/// A key's plain and shifted glyphs.
pub type Pair = [Glyph; 2];

/// The digits and three rows of letters.
pub type Alphabet = [Vec<Pair>; 4];

/// An alphabet for each of the keymap's groups, and a Latin one if they lack it.
pub fn alphabets(xkb: &Xkb) -> Vec<Alphabet> {
    let is_letter = |[plain, _]: &Pair| plain.label.chars().all(char::is_alphabetic);
    let of_group = |group| {
        let pairs = |row: RangeInclusive<u16>| row.filter_map(|code| pair(xkb, code, group));
        let [top, home, bottom] = LETTER_ROWS.map(|row| pairs(row).filter(is_letter).collect());
        [digits(xkb, group), top, home, bottom]
    };
    let mut alphabets: Vec<Alphabet> = (0..xkb.groups()).map(of_group).collect();
    if !('a'..='z').all(|letter| glyphs(&alphabets).any(|glyph| glyph.symbol == u32::from(letter)))
    {
        let cases = |letter: char| [letter, letter.to_ascii_uppercase()].map(Glyph::of);
        let [top, home, bottom] = QWERTY.map(|row| row.chars().map(cases).collect());
        alphabets.push([digits(xkb, 0), top, home, bottom]);
    }
    alphabets
}

/// ASCII's punctuation, then whatever else the alphabets lack.
pub fn symbols(xkb: &mut Xkb, alphabets: &[Alphabet]) -> Vec<Glyph> {
    let keys = (0..xkb.groups()).flat_map(|group| ALL_KEYS.map(move |code| (code, group)));
    let all: Vec<_> = keys
        .flat_map(|(code, group)| xkb.levels(code, group))
        .collect();
    let mut rest: Vec<_> = all
        .iter()
        .filter_map(|&symbol| printable(xkb, symbol))
        .collect();
    // Caps Lock makes capitals that are on no level, such as the French É.
    let letters = all.iter().filter_map(|&symbol| xkb.character(symbol));
    rest.extend(
        letters
            .flat_map(char::to_uppercase)
            .chain('!'..='~')
            .map(Glyph::of),
    );
    rest.sort_by_key(|glyph| {
        (
            !glyph.label.chars().all(char::is_alphabetic),
            glyph.label.clone(),
        )
    });
    let accents = all.iter().filter_map(|&symbol| accent(xkb, symbol));

    let mut symbols: Vec<_> = PUNCTUATION.chars().map(Glyph::of).collect();
    let shown = glyphs(alphabets).chain(&symbols);
    let mut labels: HashSet<_> = shown.map(|glyph| glyph.label.clone()).collect();
    labels.insert(Glyph::of(' ').label);
    symbols.extend(
        accents
            .chain(rest)
            .filter(|glyph| labels.insert(glyph.label.clone())),
    );
    symbols
}

impl Glyph {
    pub fn of(character: char) -> Self {
        let point = u32::from(character);
        Self {
            // Latin-1 is its own keysym, and the rest of Unicode is offset.
            symbol: if point < 0x100 {
                point
            } else {
                point + 0x0100_0000
            },
            label: match character {
                ' ' => "space".into(),
                '\u{ad}'
                | '\u{200b}'..='\u{200f}'
                | '\u{202a}'..='\u{202e}'
                | '\u{2060}'..='\u{206f}' => format!("U+{point:04X}"),
                _ if character.is_whitespace() => format!("U+{point:04X}"),
                _ => character.into(),
            },
        }
    }
}

fn glyphs(alphabets: &[Alphabet]) -> impl Iterator<Item = &Glyph> {
    alphabets.iter().flatten().flatten().flatten()
}

/// Digits need no Shift, even in French. Shift gives what else is printed on their keys.
fn digits(xkb: &Xkb, group: u32) -> Vec<Pair> {
    let key = |(code, digit)| {
        let digit = Glyph::of(digit);
        let mut others = pair(xkb, code, group).into_iter().flatten();
        let shifted = others.find(|other| other.label != digit.label);
        [digit.clone(), shifted.unwrap_or(digit)]
    };
    DIGIT_ROW.zip("1234567890".chars()).map(key).collect()
}

fn pair(xkb: &Xkb, code: u16, group: u32) -> Option<Pair> {
    let levels = xkb.levels(code, group);
    let level = |level: usize| printable(xkb, *levels.get(level)?);
    Some([level(0)?, level(1).or(level(0))?])
}

fn printable(xkb: &Xkb, symbol: Keysym) -> Option<Glyph> {
    Some(Glyph {
        symbol,
        ..Glyph::of(xkb.character(symbol)?)
    })
}

/// A dead key, labelled with the accent that it makes alone, or else with what it does to a letter.
fn accent(xkb: &mut Xkb, symbol: Keysym) -> Option<Glyph> {
    if symbol == keysyms::Multi_key {
        return Some(Glyph {
            symbol,
            label: "Compose".into(),
        });
    }
    if !DEAD_KEYS.contains(&symbol) {
        return None;
    }
    let mut followers = [symbol, keysyms::space]
        .into_iter()
        .chain(keysyms::a..=keysyms::z);
    let sample = followers.find_map(|follower| {
        xkb.type_symbol(symbol);
        let text = xkb.type_symbol(follower);
        xkb.stop_composing();
        (!text.is_empty()).then_some(text)
    })?;
    Some(Glyph {
        symbol,
        label: format!("◌{}", *sample),
    })
}
