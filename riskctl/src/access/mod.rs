//! `riskctl access`: explains a decision, real or what-if.

mod cases;
pub mod prove;
pub mod train;

use crate::terminal::{self, print_json, say};
use crate::{daemon, log};
use anyhow::{Context, ensure};
use jiff::tz::TimeZone;
use policy::Config;
use policy::fuzzy::{Estimator, Factors, Inference};
use policy::request::{Assessment, Situation};
use protocol::access::{Action, Response};
use riskd::{Paths, settings};
use serde_json::json;
use std::net::IpAddr;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("question").args(["context", "resource", "last"]).required(true))]
pub struct Options {
    /// The user's context, from 0 to 1
    #[arg(long, value_name = "C", value_parser = factor, requires_all = ["sensitivity", "severity", "history"])]
    context: Option<f64>,
    /// The resource's sensitivity, from 0 to 1
    #[arg(long, value_name = "S", value_parser = factor, requires = "context")]
    sensitivity: Option<f64>,
    /// The action's severity, from 0 to 1
    #[arg(long, value_name = "A", value_parser = factor, requires = "context")]
    severity: Option<f64>,
    /// The user's risk history, from 0 to 1
    #[arg(long, value_name = "H", value_parser = factor, conflicts_with = "last")]
    history: Option<f64>,
    /// Instead of the factors: a PAM service, or an application's resource
    #[arg(long, value_name = "NAME")]
    resource: Option<String>,
    /// view, create, modify or delete [default: the resource's own]
    #[arg(long, requires = "resource")]
    action: Option<Action>,
    /// Start from this user's groups, history and live risk, as riskd has them
    #[arg(long, conflicts_with = "context")]
    user: Option<String>,
    /// Suppose that they are in this group; may be repeated
    #[arg(long, requires = "resource")]
    group: Vec<String>,
    /// Suppose this time, such as 2027-01-06T23:00, or "unknown" [default: now]
    #[arg(long, value_name = "TIME", requires = "resource")]
    at: Option<String>,
    /// Suppose this remote host [default: the device itself]
    #[arg(long, value_name = "ADDRESS", requires = "resource")]
    from: Option<IpAddr>,
    /// Instead: the latest decision in the audit trail, or the Nth from the end
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1")]
    last: Option<std::num::NonZeroUsize>,
    #[command(flatten)]
    rules: Rules,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// What judges.
#[derive(clap::Args)]
pub struct Rules {
    /// Judge by this configuration [default: the device's; for bare factors, the shipped rules]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Judge by this inference instead
    #[arg(long, value_parser = ["monotone", "mamdani"])]
    inference: Option<String>,
}

impl Rules {
    /// `installed` is the device whose configuration is meant if none is named.
    fn load(&self, installed: Option<&Paths>) -> anyhow::Result<(Config, Estimator)> {
        let mut config = match (self.config.as_deref(), installed) {
            (Some(path), _) => settings::read(path)?,
            (None, Some(paths)) => settings::installed(paths)?,
            (None, None) => Config::default(),
        };
        let mut access = config.access.clone().unwrap_or_default();
        if let Some(name) = &self.inference {
            access.inference = if name == "mamdani" {
                Inference::Mamdani
            } else {
                Inference::Monotone
            };
            access.model = None;
        }
        let estimator = settings::estimator(Some(&access))?;
        config.access = config.access.and(Some(access));
        Ok((config, estimator))
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    let value = text
        .replace(',', ".")
        .parse()
        .ok()
        .filter(|value| (0.0..=1.0).contains(value));
    value.ok_or("write a number from 0 to 1")
}

pub async fn run(options: &Options, paths: &Paths) -> anyhow::Result<()> {
    let (config, estimator) = options
        .rules
        .load(options.context.is_none().then_some(paths))?;
    let assessment = match (&options.resource, options.last) {
        (Some(name), _) => Some(options.situation(&config).await?.assess(
            name,
            options.action,
            &config,
            &estimator,
        )),
        (None, Some(nth)) => Some(options.recorded(nth.get(), paths)?),
        (None, None) => None,
    };
    let given = [
        options.context,
        options.sensitivity,
        options.severity,
        options.history,
    ];
    let factors = assessment
        .as_ref()
        .map_or(given.map(Option::unwrap_or_default).into(), |found| {
            found.factors
        });
    let (risk, bands) = (
        estimator.risk(factors),
        config.access.unwrap_or_default().bands,
    );
    let (risk, band) = assessment
        .as_ref()
        .map_or((risk, bands.of(risk)), |found| (found.risk, found.band));
    let firings = estimator.system.firings(factors, estimator.inference);
    let method = estimator
        .model
        .as_ref()
        .map_or(estimator.inference.to_string(), |_| "network".into());
    if options.json {
        let mut answer = json!({ "risk": risk, "band": band, "factors": factors, "inference": method, "rules": firings });
        if let (Some(answer), serde_json::Value::Object(more)) =
            (answer.as_object_mut(), json!(assessment))
        {
            answer.extend(more);
        }
        return print_json(&answer);
    }

    say!("Risk         {risk:.3}: {band} ({method} inference)")?;
    assessment.as_ref().map(describe).transpose()?;
    let heading = ["", "Context", "Sensitivity", "Severity", "History", "Risk"].map(String::from);
    let line = |first: String, cells: [String; 4], last: &str| {
        [&[first], &cells[..], &[last.into()]].concat()
    };
    let mut rows = vec![
        heading.into(),
        line(
            "Factors".into(),
            Factors::values(factors).map(|value| format!("{value:.2}")),
            "",
        ),
    ];
    rows.extend(firings.iter().map(|rule| {
        line(
            format!("Rule, {:.2}", rule.strength),
            rule.when.map(String::from),
            rule.then,
        )
    }));
    say!("")?;
    terminal::columns(&rows)
        .iter()
        .try_for_each(|line| say!("{line}"))?;
    if (estimator.risk(factors) - risk).abs() > 1e-9 {
        say!(
            "The rules have changed since: they now give {:.3}.",
            estimator.risk(factors)
        )?;
    }
    Ok(())
}

fn describe(found: &Assessment) -> anyhow::Result<()> {
    say!("Request      {} {}", found.action, found.resource)?;
    match found.response {
        Response::Allow => say!("Response     allow")?,
        response => say!("Response     {response}: {}", found.reason())?,
    }
    let place = if found.inside { "inside" } else { "outside" };
    say!(
        "Context      duty {}, {place} the networks, live risk {:.2}",
        found.duty,
        found.live_risk
    )
}

impl Options {
    async fn situation(&self, config: &Config) -> anyhow::Result<Situation> {
        let mut situation = match &self.user {
            Some(user) => daemon::situation(user).await?,
            None => Situation {
                time: Some(jiff::Timestamp::now()),
                origins: vec![riskd::own_addresses(config)],
                ..Situation::default()
            },
        };
        situation.groups.extend(self.group.iter().cloned());
        situation.history = self.history.unwrap_or(situation.history);
        if let Some(address) = self.from {
            (situation.origins, situation.live_risk) = (vec![vec![address]], 0.0);
        }
        let zone = config
            .access
            .as_ref()
            .and_then(|access| access.time_zone.clone());
        situation.time = match self.at.as_deref() {
            None => situation.time,
            Some("unknown") => None,
            Some(text) => {
                let local = || {
                    zone.unwrap_or_else(TimeZone::system)
                        .to_timestamp(text.parse()?)
                };
                let time = text.parse().or_else(|_| local());
                Some(time.ok().with_context(|| {
                    format!("--at {text:?} is not a time like 2027-01-06T23:00")
                })?)
            }
        };
        Ok(situation)
    }

    fn recorded(&self, nth: usize, paths: &Paths) -> anyhow::Result<Assessment> {
        let mut records = std::collections::VecDeque::new();
        log::read(paths, |_, record| {
            if record.access.is_some() && (self.user.is_none() || record.who == self.user) {
                records.push_back(record);
                records.drain(..records.len().saturating_sub(nth));
            }
            Ok(())
        })?;
        ensure!(
            records.len() == nth,
            "the audit trail has {} such decisions",
            records.len()
        );
        let record = records.pop_front().context("there is no such decision")?;
        if !self.json {
            say!("{}", log::describe(&record, &TimeZone::system()))?;
        }
        record.access.context("there is no such decision")
    }
}
