//! The on-screen keyboard's four rows, as Shift and the page change them.

use super::pages::{self, Alphabet, Glyph, Pair};
use super::{Keysym, Xkb};

/// How many symbols each row has room for, beside its other keys.
const SYMBOLS_PER_ROW: [usize; 4] = [10, 10, 9, 7];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Symbol(Keysym),
    Erase,
    Shift,
    Alphabet(usize),
    Symbols(usize),
}

/// A key as it is drawn.
pub struct Cap {
    pub key: Key,
    pub label: String,
    pub lit: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Shift {
    Off,
    Once,
    Locked,
}

pub struct OnScreen {
    alphabets: Vec<Alphabet>,
    symbol_pages: Vec<Vec<Glyph>>,
    alphabet: usize,
    /// The page that covers the alphabet.
    symbol_page: Option<usize>,
    shift: Shift,
}

impl OnScreen {
    pub fn new(xkb: &mut Xkb) -> Self {
        let alphabets = pages::alphabets(xkb);
        let symbols = pages::symbols(xkb, &alphabets);
        let room = SYMBOLS_PER_ROW.iter().sum();
        // The last page repeats some of the one before, rather than have holes.
        let last_start = symbols.len().saturating_sub(room);
        let starts = (0..symbols.len())
            .step_by(room)
            .map(|start| start.min(last_start));
        let page = |start| symbols.iter().skip(start).take(room).cloned().collect();
        Self {
            symbol_pages: starts.map(page).collect(),
            alphabets,
            alphabet: 0,
            symbol_page: None,
            shift: Shift::Off,
        }
    }

    pub fn press(&mut self, key: Key) {
        match (key, self.shift) {
            (Key::Shift, Shift::Off) => self.shift = Shift::Once,
            (Key::Shift, Shift::Once) => self.shift = Shift::Locked,
            (Key::Shift, Shift::Locked) | (Key::Symbol(_), Shift::Once) => self.shift = Shift::Off,
            (Key::Alphabet(index), _) => (self.alphabet, self.symbol_page) = (index, None),
            (Key::Symbols(page), _) => self.symbol_page = Some(page),
            (Key::Symbol(_) | Key::Erase, _) => {}
        }
    }

    /// Every entry starts alike, and its last page tells the next person nothing.
    pub fn reset(&mut self) {
        (self.alphabet, self.symbol_page, self.shift) = (0, None, Shift::Off);
    }

    pub fn caps_lock(&self) -> bool {
        self.shift == Shift::Locked
    }

    /// The keys that are not characters stay in the same corners on every page.
    pub fn rows(&self) -> [Vec<Cap>; 4] {
        let mut rows = match self.symbol_page {
            Some(page) => self.symbol_rows(page),
            None => self.letter_rows(),
        };
        let [.., bottom] = &mut rows;
        bottom.extend([Cap::of(&Glyph::of(' ')), Cap::new(Key::Erase, "⌫")]);
        rows
    }

    fn letter_rows(&self) -> [Vec<Cap>; 4] {
        let shifted = self.shift != Shift::Off;
        let alphabet = self
            .alphabets
            .get(self.alphabet)
            .cloned()
            .unwrap_or_default();
        // As on a physical keyboard, Caps Lock leaves the digits alone.
        let cap = |[plain, upper]: &Pair| match self.shift {
            Shift::Locked if plain.label.chars().all(char::is_alphabetic) => Cap::of(upper),
            Shift::Once => Cap::of(upper),
            Shift::Off | Shift::Locked => Cap::of(plain),
        };
        let mut rows = alphabet.map(|row| row.iter().map(cap).collect::<Vec<_>>());
        let [digits, _, home, bottom] = &mut rows;
        if self.alphabets.len() > 1 {
            digits.push(self.alphabet_key((self.alphabet + 1) % self.alphabets.len()));
        }
        home.insert(0, Cap::new(Key::Symbols(0), "#+="));
        let shift = Cap::new(Key::Shift, if self.caps_lock() { "⇪" } else { "⇧" });
        bottom.insert(
            0,
            Cap {
                lit: shifted,
                ..shift
            },
        );
        rows
    }

    fn symbol_rows(&self, page: usize) -> [Vec<Cap>; 4] {
        let mut caps = self
            .symbol_pages
            .get(page)
            .into_iter()
            .flatten()
            .map(Cap::of);
        let mut rows = SYMBOLS_PER_ROW.map(|count| caps.by_ref().take(count).collect::<Vec<_>>());
        let [_, _, home, bottom] = &mut rows;
        let pages = self.symbol_pages.len();
        home.insert(0, self.alphabet_key(self.alphabet));
        if pages > 1 {
            let label = format!("{}/{pages} ›", page + 1);
            bottom.insert(0, Cap::new(Key::Symbols((page + 1) % pages), &label));
        }
        rows
    }

    /// Labelled with the alphabet's first letters, such as "abc" or "абв".
    fn alphabet_key(&self, index: usize) -> Cap {
        let keys = self
            .alphabets
            .get(index)
            .into_iter()
            .flatten()
            .skip(1)
            .flatten();
        let mut letters: Vec<_> = keys.map(|[plain, _]| plain.label.as_str()).collect();
        letters.sort_unstable();
        letters.truncate(3);
        Cap::new(Key::Alphabet(index), &letters.concat())
    }
}

impl Cap {
    fn new(key: Key, label: &str) -> Self {
        Self {
            key,
            label: label.into(),
            lit: false,
        }
    }

    fn of(glyph: &Glyph) -> Self {
        Self::new(Key::Symbol(glyph.symbol), &glyph.label)
    }
}
