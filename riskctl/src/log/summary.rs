//! How often people are challenged, per hour that they have the device.

use super::subject;
use crate::terminal::{columns, print, print_json};
use jiff::tz::TimeZone;
use protocol::Reason;
use riskd::audit::{Record, What};
use serde::de::IntoDeserializer;
use serde::de::value::Error;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Grouping {
    User,
    Day,
    Hour,
}

pub struct Summary {
    by: Grouping,
    zone: TimeZone,
    groups: BTreeMap<String, Sums>,
    all: Sums,
}

/// Real decisions and those of report mode count alike.
#[derive(Default, Serialize)]
struct Sums {
    used_s: u64,
    challenges: u64,
    holds: u64,
    /// Requests that the access rules or a lock questioned or refused.
    objections: u64,
    /// Of the challenges.
    reasons: BTreeMap<String, u64>,
}

#[derive(Serialize)]
struct Row<'a> {
    /// `None` for the total.
    group: Option<&'a str>,
    challenges_per_hour: Option<f64>,
    #[serde(flatten)]
    sums: &'a Sums,
}

impl Summary {
    pub fn new(by: Grouping, zone: TimeZone) -> Self {
        Self {
            by,
            zone,
            groups: BTreeMap::new(),
            all: Sums::default(),
        }
    }

    pub fn add(&mut self, record: &Record) {
        // Release 0.1.0 recorded no use, so its challenges have no hours to go with them.
        if record.sequence.is_none() || !self.all.add(record) {
            return;
        }
        let time = |format| {
            let local = record.time.to_zoned_datetime(self.zone.clone());
            local.strftime(format).to_string()
        };
        let group = match self.by {
            Grouping::User => subject(record),
            Grouping::Day => time("%F"),
            Grouping::Hour => time("%F %H:00"),
        };
        self.groups.entry(group).or_default().add(record);
    }

    pub fn print(&self, json: bool) -> anyhow::Result<()> {
        let groups = self.groups.iter().map(|(name, sums)| sums.row(Some(name)));
        let mut rows = groups.chain([self.all.row(None)]);
        if json {
            return rows.try_for_each(|row| print_json(&row));
        }
        let heads = [
            "",
            "Hours",
            "Challenges",
            "Per hour",
            "Holds",
            "Asked or refused",
            "Why challenged",
        ];
        let table = [heads.map(String::from).into()].into_iter();
        let table = Vec::from_iter(table.chain(rows.map(|row| row.cells())));
        columns(&table).iter().try_for_each(|line| print(line))
    }
}

impl Sums {
    /// Returns whether the record counts.
    fn add(&mut self, record: &Record) -> bool {
        let reason = record.reason.as_deref().unwrap_or_default();
        match record.what {
            What::Used => self.used_s = self.used_s.saturating_add(record.seconds.unwrap_or(0)),
            What::Challenge | What::WouldChallenge if is_doubt(reason) => {
                self.challenges += 1;
                *self.reasons.entry(reason.into()).or_default() += 1;
            }
            What::Hold | What::WouldHold => self.holds += 1,
            what if what.is_objection() => self.objections += 1,
            _ => return false,
        }
        true
    }

    fn hours(&self) -> f64 {
        self.used_s as f64 / 3600.0
    }

    fn row<'a>(&'a self, group: Option<&'a str>) -> Row<'a> {
        Row {
            group,
            challenges_per_hour: (self.used_s > 0).then(|| self.challenges as f64 / self.hours()),
            sums: self,
        }
    }
}

impl Row<'_> {
    fn cells(&self) -> Vec<String> {
        let reasons = self.sums.reasons.iter();
        let reasons = Vec::from_iter(reasons.map(|(reason, count)| format!("{reason} {count}")));
        vec![
            self.group.unwrap_or("In all").into(),
            format!("{:.2}", self.sums.hours()),
            self.sums.challenges.to_string(),
            (self.challenges_per_hour).map_or("-".into(), |rate| format!("{rate:.2}")),
            self.sums.holds.to_string(),
            self.sums.objections.to_string(),
            reasons.join(", "),
        ]
    }
}

fn is_doubt(reason: &str) -> bool {
    let reason: Result<_, Error> = Reason::deserialize(reason.into_deserializer());
    reason.is_ok_and(Reason::is_from_signals)
}
