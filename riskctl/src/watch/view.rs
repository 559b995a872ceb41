//! The live view. It fits 80 by 24, and draws nothing that the console's font lacks.

use super::Live;
use crate::log;
use crate::terminal::{print, printable};
use jiff::tz::TimeZone;
use protocol::status::{SignalState, SignalStatus, UserStatus, WatchStatus};
use protocol::{Level, Mode};
use ratatui::prelude::*;
use ratatui::symbols::Marker;
use ratatui::widgets::{Axis, Block, Borders, Chart, Dataset, GraphType, Paragraph, Row, Table};
use std::collections::VecDeque;

const HISTORY_S: f64 = 120.0;
const PRINTED: Rect = Rect::new(0, 0, 100, 30);

pub struct View {
    live: Live,
    /// Why `live` is out of date.
    trouble: Option<String>,
    /// Seconds since the start, and the risk then.
    risks: VecDeque<(f64, f64)>,
    now_s: f64,
    zone: TimeZone,
}

impl View {
    pub fn new(live: Live) -> Self {
        let mut view = Self {
            live: live.clone(),
            trouble: None,
            risks: VecDeque::new(),
            now_s: 0.0,
            zone: TimeZone::system(),
        };
        view.update(Ok(live), 0.0);
        view
    }

    pub fn update(&mut self, live: anyhow::Result<Live>, now_s: f64) {
        self.now_s = now_s;
        self.risks.retain(|(then_s, _)| now_s - then_s <= HISTORY_S);
        self.trouble = live.as_ref().err().map(|error| format!("{error:#}"));
        if let Ok(live) = live {
            self.live = live;
            let risk = self.watched().and_then(|(_, watch)| watch.risk);
            self.risks.extend(risk.map(|risk| (now_s, risk)));
        }
    }

    /// Prints it as plain text.
    pub fn print(&self) -> anyhow::Result<()> {
        let mut buffer = Buffer::empty(PRINTED);
        self.render(PRINTED, &mut buffer);
        let rows = buffer.content.chunks(PRINTED.width.into());
        rows.map(|row| String::from_iter(row.iter().map(|cell| cell.symbol())))
            .filter(|line| !line.trim().is_empty())
            .try_for_each(|line| print(line.trim_end()))
    }

    fn watched(&self) -> Option<(&UserStatus, &WatchStatus)> {
        let mut users = self.live.status.users.iter();
        users.find_map(|user| Some((user, user.watch.as_ref()?)))
    }

    fn headline(&self) -> Line<'_> {
        if let Some(trouble) = &self.trouble {
            return Line::from(printable(trouble)).red().bold();
        }
        if !self.live.status.enabled {
            return Line::from("Protection is off: run `riskctl setup`").red();
        }
        let users = self.live.status.users.iter();
        let shown = users.filter(|user| user.watch.is_some() || user.level > Level::Low);
        let standings = Vec::from_iter(shown.map(standing));
        match standings.is_empty() {
            true => Line::from("Nobody is at the device"),
            false => Line::from(standings).bold(),
        }
    }

    fn render_risk(&self, area: Rect, buffer: &mut Buffer) {
        let Live { medium, high, .. } = self.live;
        let risk = self.watched().and_then(|(_, watch)| watch.risk);
        let title = Line::from(vec![
            format!("Risk {}", number(risk, |risk| format!("{risk:.2}"))).bold(),
            format!("   challenge at {medium:.2}").yellow(),
            format!("   a signal votes for a hold at {high:.2} ").red(),
        ]);
        let span = [self.now_s - HISTORY_S, self.now_s];
        let [challenge, hold] = [medium, high].map(|risk| span.map(|time_s| (time_s, risk)));
        let risks = Vec::from_iter(self.risks.iter().copied());
        let threshold = |points| {
            let line = Dataset::default().graph_type(GraphType::Line);
            line.marker(Marker::Custom('-')).data(points)
        };
        let lines = vec![
            threshold(&challenge).yellow(),
            threshold(&hold).red(),
            Dataset::default().marker(Marker::Dot).data(&risks).cyan(),
        ];
        Chart::new(lines)
            .block(section(title).title(Line::from(" last 2 minutes").right_aligned()))
            .x_axis(Axis::default().bounds(span))
            .y_axis(Axis::default().bounds([0.0, 1.0]).labels(["0", "1"]))
            .render(area, buffer);
    }

    fn signals(&self) -> &[SignalStatus] {
        self.watched().map_or(&[], |(_, watch)| &watch.signals)
    }

    fn signal_row(&self, signal: &SignalStatus) -> Row<'_> {
        let state = match (&signal.why_inactive, signal.state) {
            (Some(why), _) => format!("inactive: {why}"),
            (_, SignalState::Learning) => format!("learning ({:.0}%)", signal.learnt * 100.0),
            (_, state) => state.to_string(),
        };
        let risk = signal.risk.unwrap_or_default();
        let colour = match risk {
            _ if risk >= self.live.high => Color::Red,
            _ if risk >= self.live.medium => Color::Yellow,
            _ => Color::Reset,
        };
        let evidence = number(signal.evidence, |evidence| format!("{evidence:+.1}"));
        let cells = [
            signal.name.to_string(),
            format!("evidence {evidence:>5}"),
            format!("risk {risk:.2}"),
            state,
        ];
        Row::new(cells).fg(colour)
    }

    fn readings(&self) -> Vec<Line<'_>> {
        let readings = self.live.readings;
        let axes = |name: &str, values: Option<[f32; 3]>| {
            let spell = |[x, y, z]: [f32; 3]| format!("{x:7.2} {y:7.2} {z:7.2}");
            format!("{name:<12}{:>23}    ", number(values, spell))
        };
        let air = |value, unit| number(value, |value: f32| format!("{value:.1} {unit}"));
        let sensors = self.live.status.sensors.iter();
        let sensors = sensors.map(|sensor| format!("{} {}", sensor.name, sensor.state));
        let lines = [
            axes("accel g", readings.accel_g) + &axes("gyro rad/s", readings.gyro_rads),
            axes("field uT", readings.mag_ut) + &axes("angles deg", readings.orientation_deg),
            format!(
                "{:<12}{}  {}  {}",
                "air",
                air(readings.pressure_hpa, "hPa"),
                air(readings.humidity_pct, "%"),
                air(readings.temperature_c, "C"),
            ),
            format!("{:<12}{}", "sensors", Vec::from_iter(sensors).join(", ")),
        ];
        lines.map(Line::from).into()
    }
}

impl Widget for &View {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        let (signals, readings) = (self.signals(), self.readings());
        let titled = |lines: usize| Constraint::Length(lines as u16 + 1);
        let [top, risk, middle, sensors, bottom] = area.layout(&Layout::vertical([
            Constraint::Length(1),
            Constraint::Fill(3),
            titled(signals.len()),
            titled(readings.len()),
            Constraint::Fill(2),
        ]));
        self.headline().render(top, buffer);
        self.render_risk(risk, buffer);

        let rows = signals.iter().map(|signal| self.signal_row(signal));
        let widths = [12, 14, 9].map(Constraint::Length);
        let table = Table::new(rows, widths.into_iter().chain([Constraint::Fill(1)]))
            .column_spacing(2)
            .block(section("Signals: evidence above 0 is for the owner "));
        Widget::render(table, middle, buffer);
        Paragraph::new(readings)
            .block(section("Readings "))
            .render(sensors, buffer);

        let newest_first = self.live.decisions.iter().rev();
        let decisions = newest_first.map(|record| printable(&log::describe(record, &self.zone)));
        Paragraph::new(Text::from_iter(decisions))
            .block(section("Decisions ").title(Line::from(" q quits").right_aligned()))
            .render(bottom, buffer);
    }
}

fn standing(user: &UserStatus) -> Span<'_> {
    let why = (user.reason).map_or(String::new(), |reason| format!(" ({reason})"));
    let mode = match user.mode {
        Mode::Enforce => "",
        Mode::Report => ", report only",
    };
    let colour = match user.level {
        Level::Low => Color::Green,
        Level::Medium => Color::Yellow,
        Level::High => Color::Red,
    };
    format!("{}: {}{why}{mode}   ", printable(&user.name), user.level).fg(colour)
}

fn section<'a>(title: impl Into<Line<'a>>) -> Block<'a> {
    Block::new().borders(Borders::TOP).title(title)
}

fn number<T>(value: Option<T>, spell: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".into(), spell)
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn view(name: &str) -> View {
        let signal = json!({"name": "motion", "state": "active", "learnt": 1, "risk": 0.7, "evidence": -2.5});
        let user = json!({
            "name": name, "uid": 1, "mode": "report", "supervisor": false, "level": "low",
            "watch": {"risk": 0.7, "readings": 1, "signals": [signal]},
        });
        let live = json!({
            "status": {"enabled": true, "unprotected": [], "sensors": [], "users": [user]},
            "medium": 0.6, "high": 0.9, "readings": {}, "decisions": [],
        });
        View::new(serde_json::from_value(live).unwrap())
    }

    fn drawn(view: &View, width: u16, height: u16) -> String {
        let mut buffer = Buffer::empty(Rect::new(0, 0, width, height));
        view.render(buffer.area, &mut buffer);
        buffer.content.iter().map(|cell| cell.symbol()).collect()
    }

    #[test]
    fn any_size_draws_and_a_name_cannot_steer_the_terminal() {
        let view = view("a\x1b[2Jb");
        for (width, height) in [(0, 0), (1, 1), (3, 40), (200, 2), (20, 14), (40, 16)] {
            assert!(!drawn(&view, width, height).contains('\x1b'));
        }
        assert!(drawn(&view, 80, 24).contains(r"a\u{1b}[2Jb: low, report only"));
    }

    #[test]
    fn it_says_when_riskd_is_away_and_keeps_a_bounded_history() {
        let mut view = view("officer1");
        view.update(Err(anyhow::anyhow!("riskd is not running")), 1.0);
        assert!(drawn(&view, 80, 24).starts_with("riskd is not running"));
        (2..1000).for_each(|now_s| view.update(Ok(view.live.clone()), now_s.into()));
        assert!(drawn(&view, 80, 24).starts_with("officer1"));
        assert_eq!(view.risks.len(), 121);
    }
}
