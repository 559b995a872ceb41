//! An evaluation's results, whatever the signal, as text, JSON and HTML.

use crate::recordings::playback::Timeline;
use crate::recordings::{html, plot};
use crate::terminal;
use detectors::metrics::{Estimate, Rates};
use html::element;
use serde_json::{Map, Value, json};

const HEADINGS: [&str; 4] = ["Measure", "Result", "95% interval", "Counts"];

#[derive(Default)]
pub struct Report {
    pub title: String,
    /// How the figures were measured, a sentence each.
    pub method: Vec<String>,
    pub figures: Vec<Figure>,
    pub grids: Vec<Grid>,
    pub curves: Vec<(&'static str, Vec<Rates>)>,
    pub timelines: Vec<(String, Timeline)>,
}

/// The same figures for several methods.
pub struct Grid {
    /// Its name in JSON.
    pub key: &'static str,
    pub title: String,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub name: String,
    /// Only the first is shown with its interval. JSON has them all.
    pub figures: Vec<Figure>,
    pub note: String,
}

/// A title, and rows of cells of which the first row is the headings.
type Table<'a> = (&'a str, Vec<Vec<String>>);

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
    /// A share that may be well under 1%.
    FineShare,
    Seconds,
    Number,
}

impl Report {
    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.method.clone();
        for (title, rows) in self.tables() {
            lines.push(String::new());
            lines.extend((!title.is_empty()).then(|| title.into()));
            lines.extend(terminal::columns(&rows));
        }
        lines
    }

    /// What is unmeasured or infinite is `null`.
    pub fn json(&self) -> Value {
        let by_key = |figures: &[Figure]| -> Map<_, _> {
            figures
                .iter()
                .map(|each| (each.key.clone(), each.json()))
                .collect()
        };
        let mut figures = by_key(&self.figures);
        for grid in &self.grids {
            let lines = grid.lines.iter().map(|line| {
                let mut own = by_key(&line.figures);
                own.extend((!line.note.is_empty()).then(|| ("note".into(), json!(line.note))));
                (line.name.clone(), own.into())
            });
            figures.insert(grid.key.into(), Value::Object(lines.collect()));
        }
        json!({ "method": self.method, "figures": figures })
    }

    pub fn html(&self) -> String {
        let mut body = element("p", &self.method.join(" "));
        for (title, rows) in self.tables() {
            body.extend((!title.is_empty()).then(|| element("h2", title)));
            body += "<table>";
            for (row, tag) in rows
                .iter()
                .zip(["th"].into_iter().chain(std::iter::repeat("td")))
            {
                let cells: String = row.iter().map(|cell| element(tag, cell)).collect();
                body += &format!("<tr>{cells}</tr>");
            }
            body += "</table>\n";
        }
        if !self.curves.is_empty() {
            body += &(element("h2", "Detection error trade-off") + &plot::det(&self.curves));
        }
        if !self.timelines.is_empty() {
            body += &(element("h2", "Risk timelines") + &plot::legend());
        }
        for (caption, timeline) in &self.timelines {
            body += &(element("h3", caption) + &plot::timeline(timeline));
        }
        html::page(&self.title, &body)
    }

    fn tables(&self) -> impl Iterator<Item = Table<'_>> {
        let rows = [HEADINGS.map(String::from)]
            .into_iter()
            .chain(self.figures.iter().map(Figure::cells));
        let own = (!self.figures.is_empty()).then(|| ("", rows.map(Vec::from).collect()));
        own.into_iter().chain(self.grids.iter().map(Grid::table))
    }
}

impl Grid {
    fn table(&self) -> Table<'_> {
        let row = |first: &str, line: &Line, is_heading: bool, last: &str| {
            let mut cells = vec![first.to_owned()];
            for (at, [label, result, interval, _]) in
                line.figures.iter().map(Figure::cells).enumerate()
            {
                let shown = if is_heading {
                    [label, "95% interval".into()]
                } else {
                    [result, interval]
                };
                cells.extend(shown.into_iter().take(if at == 0 { 2 } else { 1 }));
            }
            cells.push(last.into());
            cells
        };
        let headings = self.lines.first().map(|line| row("", line, true, ""));
        let lines = self
            .lines
            .iter()
            .map(|line| row(&line.name, line, false, &line.note));
        (&self.title, headings.into_iter().chain(lines).collect())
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
            Self::FineShare => format!("{:.2}%", 100.0 * value),
            Self::Seconds if value.is_infinite() => "never".into(),
            Self::Seconds => format!("{value:.1} s"),
            Self::Number => format!("{value:.2}"),
        }
    }
}
