//! Dates and times of day as seconds.

use jiff::civil::{DateTime, Time};
use jiff::{SignedDuration, Timestamp};

const DAY_S: f64 = 86_400.0;

/// Reads one file's time stamps, in order.
#[derive(Default)]
pub struct Clock {
    last_s: Option<f64>,
    midnight_s: f64,
}

impl Clock {
    /// Seconds since 1970, or for a time of day since the midnight before the first.
    pub fn seconds(&mut self, text: &str) -> Option<f64> {
        // Spreadsheets leave stamps such as 46:20.5, and a bare date is no time either.
        if text.matches(':').count() < 2 {
            return None;
        }
        let since_1970 = dated(text).map(|since| since.as_secs_f64());
        self.last_s = Some(since_1970.or_else(|| self.undated(text))?);
        self.last_s
    }

    /// Whether it has read a stamp.
    pub fn has_run(&self) -> bool {
        self.last_s.is_some()
    }

    /// A date such as 01/02/2024 is ambiguous, so only the time after it is read.
    fn undated(&mut self, text: &str) -> Option<f64> {
        let time = time_of_day(text).or_else(|| time_of_day(text.split_once(' ')?.1))?;
        let since_midnight_s = time.duration_since(Time::midnight()).as_secs_f64();
        let is_next_day = |last_s| last_s - (self.midnight_s + since_midnight_s) > DAY_S / 2.0;
        if self.last_s.is_some_and(is_next_day) {
            self.midnight_s += DAY_S;
        }
        Some(self.midnight_s + since_midnight_s)
    }
}

/// ISO 8601. Without an offset it is taken as UTC, since only differences matter.
fn dated(text: &str) -> Option<SignedDuration> {
    let text = text.replace('/', "-");
    let since_1970 = |civil: DateTime| civil.duration_since(jiff::civil::date(1970, 1, 1).into());
    let zoned = text.parse().map(Timestamp::as_duration);
    zoned.or_else(|_| text.parse().map(since_1970)).ok()
}

fn time_of_day(text: &str) -> Option<Time> {
    let text = text.replace(',', ".");
    let read = |format| Time::strptime(format, &text).ok();
    read("%H:%M:%S%.f").or_else(|| read("%I:%M:%S%.f %p"))
}
