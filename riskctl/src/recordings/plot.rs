//! Charts as inline SVG.

use super::html::{element, escape};
use super::playback::Timeline;
use detectors::metrics::Rates;
use policy::Config;

const MARGIN: f64 = 55.0;
const TOP: f64 = 20.0;
const GRID: &str = "#ddd";
/// Okabe and Ito's colours, which the colour-blind can tell apart.
const BLUE: &str = "#0072b2";
const ORANGE: &str = "#d55e00";
const GREEN: &str = "#009e73";
const DET_TICKS_PCT: [f64; 8] = [0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0];
const LETTER_WIDTH: f64 = 6.5;

/// What the marks on a timeline mean.
pub fn legend() -> String {
    let text = "Blue is the risk, and green the risk that brings a challenge. Each orange line is a \
                challenge or a hold, passed at once. Grey lines part the recordings.";
    element("p", text)
}

/// The risk over time.
pub fn timeline(timeline: &Timeline) -> String {
    let mut chart = Chart::new(800.0, 110.0);
    let x = |t_s: f64| t_s / timeline.end_s.max(1.0);
    for risk in [0.0, 0.5, 1.0] {
        chart.y_tick(risk, &risk.to_string());
    }
    for fifth in 0..=5 {
        let share = f64::from(fifth) / 5.0;
        chart.x_label(share, 1.0, &format!("{:.0} s", share * timeline.end_s));
    }
    let ends = timeline.parts.iter().skip(1).map(|(start_s, _)| *start_s);
    for ((start_s, name), end_s) in timeline.parts.iter().zip(ends.chain([timeline.end_s])) {
        chart.line([(x(*start_s), 0.0), (x(*start_s), 1.0)], GRID, name);
        if name.chars().count() as f64 * LETTER_WIDTH < x(end_s - start_s) * chart.width {
            chart.text((x(*start_s), 1.0), (2.0, -5.0), "start", "#555", name);
        }
    }
    let medium = Config::default().risk.medium;
    chart.line([(0.0, medium), (1.0, medium)], GREEN, "challenge");
    let ends = timeline.risks.iter().skip(1).map(|(t_s, _)| *t_s);
    let steps = timeline.risks.iter().zip(ends.chain([timeline.end_s]));
    let corners = steps.flat_map(|(&(from_s, risk), to_s)| [(x(from_s), risk), (x(to_s), risk)]);
    chart.line(corners, BLUE, "risk");
    for alarm in &timeline.alarms {
        let what = format!("{:.1} s: {}, {}", alarm.t_s, alarm.level, alarm.reason);
        chart.line([(x(alarm.t_s), 0.0), (x(alarm.t_s), 1.0)], ORANGE, &what);
    }
    chart.finish("Risk over time")
}

/// Up to three named curves of false rejects against false accepts, on logistic axes.
pub fn det(curves: &[(&str, Vec<Rates>)]) -> String {
    let logit = |rate: f64| (rate / (1.0 - rate)).ln();
    let (lowest, highest) = (logit(0.001), logit(0.6));
    let place = |rate: f64| ((logit(rate) - lowest) / (highest - lowest)).clamp(0.0, 1.0);
    let mut chart = Chart::new(420.0, 420.0);
    for percent in DET_TICKS_PCT {
        let (at, label) = (place(percent / 100.0), format!("{percent}%"));
        chart.y_tick(at, &label);
        chart.line([(at, 0.0), (at, 1.0)], GRID, &label);
        chart.x_label(at, 1.0, &label);
    }
    chart.line([(0.0, 0.0), (1.0, 1.0)], GRID, "equal error");
    chart.x_label(0.5, 2.0, "Impostors accepted");
    chart.text(
        (0.0, 1.0),
        (-40.0, -6.0),
        "start",
        "#222",
        "Owners rejected",
    );
    for (((name, curve), colour), row) in curves.iter().zip([BLUE, GREEN, ORANGE]).zip(1..) {
        let point = |rates: &Rates| (place(rates.false_accepts), place(rates.false_rejects));
        chart.line(curve.iter().map(point), colour, name);
        chart.text(
            (0.0, 0.2),
            (10.0, 16.0 * f64::from(row)),
            "start",
            colour,
            name,
        );
    }
    chart.finish("Detection error trade-off")
}

/// Points run from (0, 0) at the bottom left to (1, 1).
struct Chart {
    width: f64,
    height: f64,
    marks: String,
}

impl Chart {
    fn new(width: f64, height: f64) -> Self {
        Self {
            width,
            height,
            marks: String::new(),
        }
    }

    fn pixel(&self, (x, y): (f64, f64)) -> (f64, f64) {
        (MARGIN + x * self.width, TOP + (1.0 - y) * self.height)
    }

    fn line(&mut self, points: impl IntoIterator<Item = (f64, f64)>, colour: &str, tip: &str) {
        let pixels = points.into_iter().map(|point| self.pixel(point));
        let mut pixels: Vec<_> = pixels.map(|(x, y)| (x.round(), y.round())).collect();
        pixels.dedup();
        let points: String = pixels.iter().map(|(x, y)| format!("{x},{y} ")).collect();
        let tip = element("title", tip);
        self.marks += &format!(
            r#"<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="1.5">{tip}</polyline>"#
        );
    }

    fn text(&mut self, at: (f64, f64), offset: (f64, f64), anchor: &str, colour: &str, text: &str) {
        let (x, y) = self.pixel(at);
        let (x, y, text) = (x + offset.0, y + offset.1, escape(text));
        self.marks += &format!(
            r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{colour}">{text}</text>"#
        );
    }

    fn y_tick(&mut self, y: f64, label: &str) {
        self.line([(0.0, y), (1.0, y)], GRID, label);
        self.text((0.0, y), (-6.0, 4.0), "end", "#222", label);
    }

    fn x_label(&mut self, x: f64, row: f64, label: &str) {
        self.text((x, 0.0), (0.0, 16.0 * row), "middle", "#222", label);
    }

    fn finish(self, label: &str) -> String {
        let (width, height) = (self.width + 2.0 * MARGIN, self.height + 3.0 * TOP);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-size=\"12\" font-family=\"sans-serif\" \
             role=\"img\" aria-label=\"{label}\">{}</svg>\n",
            self.marks
        )
    }
}
