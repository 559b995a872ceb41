//! Doctor's findings, printed as they are made or as one JSON object at the end.

use crate::health::Health;
use crate::terminal::{print_json, say};
use serde::Serialize;
use serde_json::json;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    All,
    Faults,
    Json,
}

#[derive(Serialize)]
#[serde(tag = "result", rename_all = "lowercase")]
enum Finding {
    Ok { message: String },
    Note { message: String },
    Fault { message: String, fix: String },
}

pub struct Report {
    style: Style,
    health: Health,
    findings: Vec<Finding>,
}

impl Report {
    pub fn new(style: Style) -> Self {
        Self {
            style,
            health: Health::Healthy,
            findings: Vec::new(),
        }
    }

    pub fn ok(&mut self, what: impl Into<String>) -> anyhow::Result<()> {
        let message = what.into();
        self.add(Finding::Ok { message })
    }

    pub fn note(&mut self, what: impl Into<String>) -> anyhow::Result<()> {
        let message = what.into();
        self.add(Finding::Note { message })
    }

    pub fn fault(
        &mut self,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> anyhow::Result<()> {
        self.fault_of(Health::Faulty, cause, fix)
    }

    /// A fault that leaves the device in this health at best.
    pub fn fault_of(
        &mut self,
        health: Health,
        cause: impl Into<String>,
        fix: impl Into<String>,
    ) -> anyhow::Result<()> {
        self.health = self.health.max(health);
        let (message, fix) = (cause.into(), fix.into());
        self.add(Finding::Fault { message, fix })
    }

    pub fn faults(&self) -> usize {
        let is_fault = |finding: &&Finding| matches!(finding, Finding::Fault { .. });
        self.findings.iter().filter(is_fault).count()
    }

    /// Fails if there is a fault, and with `graded` by the worst one's code.
    pub fn finish(self, graded: bool) -> anyhow::Result<()> {
        let (health, faults) = (self.health, self.faults());
        if self.style == Style::Json {
            print_json(&json!({ "health": health, "faults": faults, "findings": self.findings }))?;
        } else if faults == 0 {
            say!("No faults.")?;
        }
        let health = if graded {
            health
        } else {
            health.min(Health::Faulty)
        };
        let plural = if faults == 1 { "" } else { "s" };
        health.ensure_sound(format!("found {faults} fault{plural}"))
    }

    fn add(&mut self, finding: Finding) -> anyhow::Result<()> {
        match (&finding, self.style) {
            (_, Style::Json) | (Finding::Ok { .. }, Style::Faults) => {}
            (Finding::Ok { message }, _) => say!("ok     {message}")?,
            (Finding::Note { message }, _) => say!("note   {message}")?,
            (Finding::Fault { message, fix }, _) => {
                say!("FAULT  {message}")?;
                say!("       Fix: {fix}")?;
            }
        }
        self.findings.push(finding);
        Ok(())
    }
}
