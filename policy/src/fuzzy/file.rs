//! The file of sets and rules, and the checks that keep the default inference monotone.

use super::system::{INPUT_SETS, OUTPUT_SETS, RULES, Triangle, conditions};
use super::{Inference, System};
use crate::config::{Config, Error};
use serde::Deserialize;
use std::collections::BTreeMap;
use toml::Spanned;

const SHIPPED: &str = include_str!("../../presets/access-rules.toml");
const VERSION: u32 = 1;
/// A narrower set of the risk would fall between the centroid's midpoints.
const NARROWEST: f64 = 0.05;
/// A factor's sets are checked at this many steps.
const STEPS: u16 = 1000;

type Sets = Spanned<BTreeMap<String, Spanned<[f64; 3]>>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Spanned<u32>,
    rules: Spanned<Vec<Spanned<String>>>,
    context: Sets,
    sensitivity: Sets,
    severity: Sets,
    history: Sets,
    risk: Sets,
}

/// Where a mistake starts, and its remedy.
type Mistake = (usize, String);

fn mistake<T>(at: &Spanned<T>, remedy: impl Into<String>) -> Mistake {
    (at.span().start, remedy.into())
}

impl System {
    /// Reads and checks a file of sets and rules, which must suit this inference.
    pub fn parse(text: &str, inference: Inference) -> Result<Self, Error> {
        if text.len() as u64 > Config::MAX_LEN {
            let remedy = format!("a file of rules is at most {} bytes", Config::MAX_LEN);
            return Err(Error::at(text, 0, remedy));
        }
        let file: File = toml::from_str(text).map_err(|error| Error::of_toml(text, &error))?;
        file.check(inference)
            .map_err(|(offset, remedy)| Error::at(text, offset, remedy))
    }
}

/// The shipped sets and rules.
impl Default for System {
    fn default() -> Self {
        // A test shows that they parse. With no set at all, every risk would be 1.
        let empty = Triangle([2.0; 3]);
        let refusing = |_| Self::new([[empty; 3]; 4], [empty; 5], [0; RULES]);
        Self::parse(SHIPPED, Inference::Monotone).unwrap_or_else(refusing)
    }
}

impl File {
    fn check(&self, inference: Inference) -> Result<System, Mistake> {
        if *self.version.get_ref() != VERSION {
            return Err(mistake(
                &self.version,
                format!("this riskauth reads version {VERSION}"),
            ));
        }
        let factor = |table: &Sets| {
            let triangles = sets(table, INPUT_SETS)?;
            check_cover(triangles, inference).map_err(|remedy| mistake(table, remedy))?;
            Ok(triangles)
        };
        let inputs = [
            factor(&self.context)?,
            factor(&self.sensitivity)?,
            factor(&self.severity)?,
            factor(&self.history)?,
        ];
        Ok(System::new(
            inputs,
            sets(&self.risk, OUTPUT_SETS)?,
            self.rules(inference)?,
        ))
    }

    fn rules(&self, inference: Inference) -> Result<[u8; RULES], Mistake> {
        let mut found = BTreeMap::new();
        for line in self.rules.get_ref() {
            let wanted =
                format!("write four of {INPUT_SETS:?}, then =>, then one of {OUTPUT_SETS:?}");
            let (when, then) =
                rule(&line.get_ref().to_lowercase()).ok_or_else(|| mistake(line, wanted))?;
            if found.insert(when, (then, line)).is_some() {
                return Err(mistake(
                    line,
                    "an earlier rule has the same four conditions",
                ));
            }
        }
        let mut rules = [0; RULES];
        for (when, output) in (0..).map(conditions).zip(&mut rules) {
            let missing = || {
                let words = when.map(|set| INPUT_SETS.get(set).copied().unwrap_or_default());
                mistake(
                    &self.rules,
                    format!("add a rule for \"{}\"", words.join(" ")),
                )
            };
            let (then, line) = *found.get(&when).ok_or_else(missing)?;
            let mut milder = found
                .iter()
                .filter(|(other, _)| other.iter().zip(when).all(|(other, own)| *other <= own));
            let fall = milder
                .find(|(_, (other, _))| *other > then)
                .filter(|_| inference == Inference::Monotone);
            if let Some((_, (_, other))) = fall {
                let other = other
                    .get_ref()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                return Err(mistake(
                    line,
                    format!("its risk is below that of the milder rule \"{other}\""),
                ));
            }
            *output = then as u8;
        }
        Ok(rules)
    }
}

fn rule(text: &str) -> Option<([usize; 4], usize)> {
    let (when, then) = text.split_once("=>")?;
    let words = when.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    let sets = words.map(|word| INPUT_SETS.iter().position(|name| *name == word));
    let when = sets.collect::<Option<Vec<_>>>()?.try_into().ok()?;
    Some((
        when,
        OUTPUT_SETS.iter().position(|name| *name == then.trim())?,
    ))
}

fn sets<const N: usize>(table: &Sets, names: [&str; N]) -> Result<[Triangle; N], Mistake> {
    let mut triangles = [Triangle([0.0; 3]); N];
    let mut last_peak = -1.0;
    for (triangle, name) in triangles.iter_mut().zip(names) {
        let set = table
            .get_ref()
            .get(name)
            .filter(|_| table.get_ref().len() == N);
        let set =
            set.ok_or_else(|| mistake(table, format!("the sets are {}", names.join(", "))))?;
        let [start, peak, end] = *set.get_ref();
        if !([0.0, start, peak, end, 1.0].is_sorted() && end - start >= NARROWEST) {
            let remedy = format!(
                "write a start, a peak and an end, in order from 0 to 1 and at least {NARROWEST} wide"
            );
            return Err(mistake(set, remedy));
        }
        if peak <= std::mem::replace(&mut last_peak, peak) {
            return Err(mistake(
                set,
                format!("{name} must peak above the set before it"),
            ));
        }
        *triangle = Triangle([start, peak, end]);
    }
    Ok(triangles)
}

/// Every value needs a set and, to stay monotone, weight may only move up the sets as it rises.
fn check_cover(sets: [Triangle; 3], inference: Inference) -> Result<(), String> {
    let corners = sets.into_iter().flat_map(|Triangle(corners)| corners);
    let mut values: Vec<_> = (0..=STEPS)
        .map(|step| f64::from(step) / f64::from(STEPS))
        .chain(corners)
        .collect();
    values.sort_by(f64::total_cmp);
    let mut before = (1.0, 0.0);
    for value in values {
        let [low, moderate, high] = sets.map(|set| set.membership(value));
        let shares = (
            low / (low + moderate + high),
            high / (low + moderate + high),
        );
        if shares.0.is_nan() {
            return Err(format!("no set covers {value}; widen one"));
        }
        if inference == Inference::Monotone
            && (shares.0 > before.0 + 1e-9 || shares.1 < before.1 - 1e-9)
        {
            return Err(format!(
                "at {value} a lower set gains on a higher one, so more risk could give less"
            ));
        }
        before = shares;
    }
    Ok(())
}
