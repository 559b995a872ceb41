//! Duty hours.

use jiff::ZonedDateTime;
use jiff::civil::{Date, Time, Weekday};
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use std::str::FromStr;

const DAYS: [&str; 7] = [
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Hours that come every week, such as `Mon-Fri 22:00-06:00`. The days are those that it starts on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shift {
    /// A bit for each day, Monday the lowest.
    days: u8,
    start: Time,
    /// If it is not after the start, it is on the next day.
    end: Time,
}

impl Shift {
    /// Whether it is under way, by the clocks of that moment's zone.
    pub fn covers(self, now: &ZonedDateTime) -> bool {
        let started_on = |day: Date| {
            let last_day = if self.end > self.start {
                day
            } else {
                day.tomorrow().ok()?
            };
            let instant = |day: Date, time| {
                now.time_zone()
                    .to_ambiguous_timestamp(day.to_datetime(time))
            };
            // Where the clocks go back, it runs from the first such start to the last such end.
            let hours = instant(day, self.start).compatible().ok()?
                ..instant(last_day, self.end).later().ok()?;
            Some(hours.contains(&now.timestamp()))
        };
        let days = [Some(now.date()), now.date().yesterday().ok()]
            .into_iter()
            .flatten();
        days.filter(|day| self.starts_on(day.weekday()))
            .any(|day| started_on(day) == Some(true))
    }

    fn starts_on(self, day: Weekday) -> bool {
        self.days >> day.to_monday_zero_offset() & 1 == 1
    }
}

impl FromStr for Shift {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let text = text
            .to_lowercase()
            .replace(['–', '—'], "-")
            .replace(char::is_whitespace, "");
        let (days, hours) = text.split_at(text.find(|c: char| c.is_ascii_digit()).ok_or(())?);
        let (start, end) = hours.split_once('-').ok_or(())?;
        let time = |text| {
            Time::strptime("%H:%M", if text == "24:00" { "00:00" } else { text }).map_err(drop)
        };
        let day = |name: &str| {
            DAYS.iter()
                .position(|day| name.len() >= 3 && day.starts_with(name))
                .ok_or(())
        };
        let span = |span: &str| {
            let (first, last) = span.split_once('-').unwrap_or((span, span));
            let (first, last) = (day(first)?, day(last)?);
            Ok((first..=last + if last < first { 7 } else { 0 })
                .fold(0, |days, day| days | 1 << (day % 7)))
        };
        let days = match days {
            "" => 0x7f,
            days => days
                .split(',')
                .try_fold(0, |days, each| span(each).map(|more: u8| days | more))?,
        };
        Ok(Self {
            days,
            start: time(start).ok().filter(|_| start != "24:00").ok_or(())?,
            end: time(end)?,
        })
    }
}

impl<'de> Deserialize<'de> for Shift {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let wanted =
            r#"write days and hours, such as "Mon-Fri 08:00-16:00" or "Sat,Sun 22:00-06:00""#;
        String::deserialize(input)?
            .parse()
            .map_err(|()| D::Error::custom(wanted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use jiff::Timestamp;
    use jiff::tz::TimeZone;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn covers(shift: &str, utc: &str) -> bool {
        let central_europe = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = format!("{utc}Z").parse::<Timestamp>().unwrap();
        shift
            .parse::<Shift>()
            .unwrap()
            .covers(&now.to_zoned_datetime(central_europe))
    }

    #[test]
    fn shifts_cross_midnight_and_follow_summer_time() {
        for (shift, utc, is_covered) in [
            // 1 January 2027 is a Friday.
            ("Mon-Fri 08:00-16:00", "2027-01-01T07:00", true),
            ("Mon-Fri 08:00-16:00", "2027-01-01T15:00", false),
            ("Mon-Fri 08:00-16:00", "2027-07-02T06:30", true),
            ("Mon-Fri 08:00-16:00", "2027-01-02T10:00", false),
            ("friday 22:00 – 6:00", "2027-01-02T04:59", true),
            ("Fri 22:00-06:00", "2027-01-01T04:00", false),
            ("Sat-Mon, Wed 00:00-24:00", "2027-01-04T22:59", true),
            ("Sat-Mon, Wed 00:00-24:00", "2027-01-04T23:00", false),
            // The night when the clocks go forward is an hour short, and the other an hour long.
            ("Sat 22:00-06:00", "2027-03-28T04:00", false),
            ("Sat 22:00-06:00", "2027-10-31T04:59", true),
            ("22:00-02:30", "2027-10-31T00:45", true),
        ] {
            assert_eq!(covers(shift, utc), is_covered, "{shift} at {utc}");
        }
    }

    #[test]
    fn what_is_not_days_and_hours_is_refused() {
        for text in [
            "",
            "Mon-Fri",
            "M 08:00-09:00",
            "Mon 8-16",
            "Mon 08:00-25:00",
            "Mon 24:00-01:00",
        ] {
            assert_eq!(text.parse::<Shift>(), Err(()), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn two_shifts_that_meet_leave_no_gap(second in 0..4_000_000_000i64, hour in 0..12u8, other in "\\PC{0,20}") {
            let utc = Timestamp::from_second(second).unwrap().to_string().replace('Z', "");
            let (early, late) = (format!("{hour}:30"), format!("{}:30", hour + 12));
            let shifts = [format!("{early}-{late}"), format!("{late}-{early}")];
            prop_assert!(shifts.iter().any(|shift| covers(shift, &utc)));
            prop_assert!(other.parse::<Shift>().map_or(true, |shift| shift.days > 0));
        }
    }
}
