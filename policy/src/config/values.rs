//! Checks that run while the file is read, so that each complaint carries its line.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::time::Duration;

/// A table whose settings must agree with each other.
pub trait Check {
    fn check(&self) -> Result<(), &'static str>;
}

pub const fn minutes(count: u64) -> Duration {
    Duration::from_secs(count * 60)
}

pub fn checked<'de, D: Deserializer<'de>, T: Deserialize<'de> + Check>(
    input: D,
) -> Result<T, D::Error> {
    let table = T::deserialize(input)?;
    table.check().map_err(D::Error::custom)?;
    Ok(table)
}

/// Reads a value and converts it, or says what was `wanted`.
pub fn expecting<'de, D: Deserializer<'de>, T: Deserialize<'de>, U>(
    input: D,
    wanted: &str,
    convert: impl FnOnce(T) -> Option<U>,
) -> Result<U, D::Error> {
    let value = T::deserialize(input).ok().and_then(convert);
    value.ok_or_else(|| D::Error::custom(format_args!("write {wanted}")))
}

const TIME: &str = r#"a time from a second to ten years, in quotes and with its unit, such as "90s", "5m", "1h" or "30d""#;

pub fn duration<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    expecting(input, TIME, time)
}

pub fn duration_or_never<'de, D: Deserializer<'de>>(
    input: D,
) -> Result<Option<Duration>, D::Error> {
    expecting(input, &format!(r#""never", or {TIME}"#), |text: String| {
        if text.eq_ignore_ascii_case("never") {
            Some(None)
        } else {
            time(text).map(Some)
        }
    })
}

fn time(text: String) -> Option<Duration> {
    let sensible = Duration::from_secs(1)..=minutes(10 * 366 * 24 * 60);
    // humantime reads "5M" as five months, which nobody who writes a lock's wait means.
    let time = humantime::parse_duration(&text.to_lowercase()).ok()?;
    sensible.contains(&time).then_some(time)
}

pub fn fraction<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    let wanted = "a number above 0 and below 1, such as 0.6";
    expecting(input, wanted, |x: f64| (x > 0.0 && x < 1.0).then_some(x))
}

pub fn share<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    expecting(input, "a number from 0 to 1", |x: f64| {
        (0.0..=1.0).contains(&x).then_some(x)
    })
}

pub fn speed<'de, D: Deserializer<'de>>(input: D) -> Result<f64, D::Error> {
    expecting(input, "a number from 0.01 to 100000", |x: f64| {
        (0.01..=1e5).contains(&x).then_some(x)
    })
}

pub fn between<'de, D: Deserializer<'de>, const LOW: u32, const HIGH: u32>(
    input: D,
) -> Result<u32, D::Error> {
    let wanted = format!("a whole number from {LOW} to {HIGH}");
    expecting(input, &wanted, |n: u32| {
        (LOW..=HIGH).contains(&n).then_some(n)
    })
}
