//! An evaluation's results, whatever the signal, as text, JSON and HTML.

use crate::recordings::playback::Timeline;
use crate::recordings::{html, plot};
use detectors::metrics::{Estimate, Rates};
use html::element;
use serde_json::{Map, Value, json};

const HEADINGS: [&str; 4] = ["Measure", "Result", "95% interval", "Counts"];

pub struct Report {
    pub title: String,
    /// How the figures were measured, a sentence each.
    pub method: Vec<String>,
    pub figures: Vec<Figure>,
    pub curves: Vec<(&'static str, Vec<Rates>)>,
    pub timelines: Vec<(String, Timeline)>,
}

pub struct Figure {
    /// Its name in JSON.
    pub key: String,
    pub label: String,
    pub unit: Unit,
    /// `None` where the recordings have nothing to measure it on.
    pub estimate: Option<Estimate>,
    /// What it rests on.
    pub counts: Vec<(&'static str, f64)>,
}

#[derive(Clone, Copy)]
pub enum Unit {
    Share,
    Seconds,
    Number,
}

impl Report {
    pub fn lines(&self) -> Vec<String> {
        let rows = self.figures.iter().map(Figure::cells);
        let rows: Vec<_> = [HEADINGS.map(String::from)]
            .into_iter()
            .chain(rows)
            .collect();
        let width = rows.iter().map(|[label, ..]| label.len()).max();
        let width = width.unwrap_or_default();
        let table = rows.iter().map(|[label, result, interval, counts]| {
            format!("{label:<width$}  {result:>7}  {interval:<18}  {counts}")
        });
        let method = self.method.iter().cloned();
        method.chain([String::new()]).chain(table).collect()
    }

    /// What is unmeasured or infinite is `null`.
    pub fn json(&self) -> Value {
        let figures = self.figures.iter();
        let figures: Map<_, _> = figures
            .map(|each| (each.key.clone(), each.json()))
            .collect();
        json!({ "method": self.method, "figures": figures })
    }

    pub fn html(&self) -> String {
        let row = |tag, cells: [String; 4]| {
            format!(
                "<tr>{}</tr>",
                cells.map(|cell| element(tag, &cell)).concat()
            )
        };
        let mut body = element("p", &self.method.join(" "));
        body += &format!("<table>{}", row("th", HEADINGS.map(String::from)));
        body.extend(self.figures.iter().map(|figure| row("td", figure.cells())));
        body += "</table>\n";
        body += &(element("h2", "Detection error trade-off") + &plot::det(&self.curves));
        body += &(element("h2", "Risk timelines") + &plot::legend());
        for (caption, timeline) in &self.timelines {
            body += &(element("h3", caption) + &plot::timeline(timeline));
        }
        html::page(&self.title, &body)
    }
}

impl Figure {
    fn cells(&self) -> [String; 4] {
        let show = |value| self.unit.show(value);
        let (result, interval) = match self.estimate {
            Some(Estimate { value, low, high }) => {
                (show(value), format!("{} to {}", show(low), show(high)))
            }
            None => ("no data".into(), String::new()),
        };
        let count =
            |(what, count): &(_, f64)| format!("{} {what}", (count * 100.0).round() / 100.0);
        let counts: Vec<_> = self.counts.iter().map(count).collect();
        [self.label.clone(), result, interval, counts.join(", ")]
    }

    fn json(&self) -> Value {
        let count = |&(what, count): &(&str, f64)| (what.replace(' ', "_"), json!(count));
        json!({
            "value": self.estimate.map(|estimate| estimate.value),
            "interval": self.estimate.map(|estimate| [estimate.low, estimate.high]),
            "counts": self.counts.iter().map(count).collect::<Map<_, _>>(),
        })
    }
}

impl Unit {
    fn show(self, value: f64) -> String {
        match self {
            Self::Share => format!("{:.1}%", 100.0 * value),
            Self::Seconds if value.is_infinite() => "never".into(),
            Self::Seconds => format!("{value:.1} s"),
            Self::Number => format!("{value:.2}"),
        }
    }
}
