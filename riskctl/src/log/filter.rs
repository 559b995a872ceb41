//! Which records are wanted.

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};
use riskd::audit::{Record, What};

#[derive(clap::Args)]
pub struct Filter {
    /// Only these users, by name or uid
    #[arg(long, short, value_name = "USER", value_delimiter = ',')]
    user: Vec<String>,
    /// Only from this time on: 2h, 7d, today, yesterday, 2027-01-02 or "2027-01-02 14:00"
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    since: Option<Timestamp>,
    /// Only before this time. A day stands for its start
    #[arg(long, value_name = "TIME", value_parser = parse_time, allow_hyphen_values = true)]
    until: Option<Timestamp>,
    /// Only these kinds, such as challenge,hold
    #[arg(
        long,
        short,
        value_delimiter = ',',
        ignore_case = true,
        conflicts_with = "summary"
    )]
    kind: Vec<What>,
}

impl Filter {
    pub fn admits(&self, record: &Record) -> bool {
        let is_about = |user: &String| match user.parse() {
            Ok(uid) => record.uid == Some(uid),
            Err(_) => (record.who.as_ref()).is_some_and(|who| who.eq_ignore_ascii_case(user)),
        };
        (self.user.is_empty() || self.user.iter().any(is_about))
            && (self.kind.is_empty() || self.kind.contains(&record.what))
            && self.since.is_none_or(|since| record.time >= since)
            && self.until.is_none_or(|until| record.time < until)
    }
}

fn parse_time(text: &str) -> Result<Timestamp, &'static str> {
    time_at(&ZonedDateTime::now(), text)
        .map_err(|_| r#"write a time like 2h, 7d, today, 2027-01-02 or "2027-01-02 14:00""#)
}

fn time_at(now: &ZonedDateTime, text: &str) -> Result<Timestamp, jiff::Error> {
    let text = text.trim().to_lowercase();
    let time = match text.as_str() {
        "now" => now.clone(),
        "today" => now.start_of_day()?,
        "yesterday" => now.checked_sub(1.day())?.start_of_day()?,
        _ => match (text.parse::<Timestamp>(), text.parse::<Span>()) {
            (Ok(instant), _) => return Ok(instant),
            (_, Ok(span)) if !text.contains(':') => now.checked_sub(span.abs())?,
            _ => text
                .parse::<DateTime>()?
                .to_zoned_datetime(now.time_zone().clone())?,
        },
    };
    Ok(time.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_are_read_as_people_write_them_and_in_the_devices_zone() {
        let now = "2027-01-02T15:30+02:00[+02:00]".parse().unwrap();
        for (text, meant) in [
            ("2h", "2027-01-02T11:30:00Z"),
            ("-2h", "2027-01-02T11:30:00Z"),
            ("2 hours ago", "2027-01-02T11:30:00Z"),
            ("7d", "2026-12-26T13:30:00Z"),
            ("Today", "2027-01-01T22:00:00Z"),
            ("yesterday", "2026-12-31T22:00:00Z"),
            ("2027-01-02", "2027-01-01T22:00:00Z"),
            ("2027-01-02 14:00", "2027-01-02T12:00:00Z"),
            ("2027-01-02T14:00:00Z", "2027-01-02T14:00:00Z"),
        ] {
            assert_eq!(time_at(&now, text).unwrap().to_string(), meant, "{text}");
        }
        for ambiguous in ["", "7", "02/01/2027", "99999999y", "14:00:00"] {
            assert!(time_at(&now, ambiguous).is_err(), "{ambiguous}");
        }
    }
}
