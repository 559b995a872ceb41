//! The `rows` signal within a watch: a risk for each period, and the rows that a password teaches.

use super::WatchSettings;
use signals::Reading;
use signals::rows::{self, Row, Sampler, Template};
use std::time::Duration;

/// A longer step is time in which nothing was measured.
const GAP_S: f64 = 60.0;

#[derive(Clone, Debug, Default)]
pub struct RowsWatch {
    pub template: Template,
    /// That of the last whole period.
    pub risk: f64,
    /// Whether the template has changed since this was last cleared.
    pub has_news: bool,
    sampler: Sampler,
    /// The period under way, or the teaching stretch.
    rows: Vec<Row>,
    /// The time that they cover.
    elapsed_s: f64,
    state: State,
    /// Unlike the readings' own times, it runs on from one recording to the next.
    clock_s: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Judging,
    Teaching,
    /// The device was locked while teaching. How that ends decides whether the rows count.
    Interrupted,
}

impl RowsWatch {
    pub fn new(template: Template) -> Self {
        Self {
            template,
            ..Self::default()
        }
    }

    /// Returns whether this reading ends a period that was judged.
    pub fn reading(&mut self, reading: &Reading, step_s: f64, settings: &WatchSettings) -> bool {
        if self.state == State::Interrupted {
            return false;
        }
        let is_gap = step_s > GAP_S.max(2.0 * settings.rows.sample_every.as_secs_f64());
        self.elapsed_s += if is_gap { 0.0 } else { step_s };
        self.clock_s += step_s;
        let has_lasted = |time: Duration| self.elapsed_s + 1e-6 >= time.as_secs_f64();
        let mut is_judged = false;
        if self.state == State::Judging && has_lasted(settings.rows.estimate_every) {
            is_judged = self.judge(settings);
        } else if self.state == State::Teaching && (is_gap || has_lasted(settings.teach_for)) {
            // A blank profile goes on learning, but never across a gap.

            if is_gap || self.template.count() + self.rows.len() >= Template::ENOUGH_ROWS {
                self.keep_lesson(settings);
            }
        }
        if self.rows.len() < Template::MAX_ROWS {
            self.rows.extend(self.sampler.push(
                &Reading {
                    t_s: self.clock_s,
                    ..*reading
                },
                settings.rows.sample_every,
            ));
        }
        is_judged
    }

    pub fn learnt(&self) -> f64 {
        let taught = if self.state == State::Judging {
            0
        } else {
            self.rows.len()
        };
        ((self.template.count() + taught) as f64 / Template::ENOUGH_ROWS as f64).min(1.0)
    }

    pub fn password_verified(&mut self, settings: &WatchSettings) {
        self.acquit(settings);
        self.state = State::Teaching;
    }

    pub fn challenged(&mut self) {
        if self.state == State::Teaching {
            self.state = State::Interrupted;
        }
    }

    /// Drops the stretch that led here.
    pub fn held(&mut self) {
        (self.rows, self.elapsed_s, self.state) = Default::default();
    }

    pub fn acquit(&mut self, settings: &WatchSettings) {
        self.keep_lesson(settings);
        self.risk = 0.0;
    }

    pub fn finish(&mut self, settings: &WatchSettings) {
        // An unanswered challenge may yet end in a hold.
        if self.state == State::Teaching {
            self.keep_lesson(settings);
        }
    }

    fn judge(&mut self, settings: &WatchSettings) -> bool {
        let (period, _) = (
            std::mem::take(&mut self.rows),
            std::mem::take(&mut self.elapsed_s),
        );
        if self.learnt() < 1.0 {
            return false;
        }
        if *self.template.detectors() != settings.rows.detector {
            self.has_news |= self.template.learn(&[], &settings.rows.detector).is_ok();
        }
        let margins = self.template.margins(&period);
        self.risk = rows::risk(
            margins.as_deref().unwrap_or_default(),
            settings.rows.accuracy,
        );
        margins.is_some()
    }

    fn keep_lesson(&mut self, settings: &WatchSettings) {
        if self.state != State::Judging && !self.rows.is_empty() {
            self.has_news |= self
                .template
                .learn(&self.rows, &settings.rows.detector)
                .is_ok();
        }
        (self.rows, self.elapsed_s, self.state) = Default::default();
    }
}

#[cfg(test)]
mod tests {
    use crate::{Config, Finding, Watch};
    use protocol::Reason;
    use signals::simulated::seated;
    use signals::{Profile, Reading};

    fn logged_in(profile: Profile, settings: &str) -> Watch {
        let config = Config::parse(&format!("preset = 'paper'\n{settings}")).unwrap();
        let mut watch = Watch::new(profile, Default::default(), config.watch_for("", &[]));
        watch.password_verified();
        watch
    }

    /// A reading a second: the owner's for so long, and then someone else's.
    fn play(watch: &mut Watch, owner_s: usize, other_s: usize) -> Vec<Finding> {
        let seconds = |person| seated(person, 0).step_by(50);
        let readings = seconds(1).take(owner_s).chain(seconds(2).take(other_s));
        let timed = readings.zip(0..).map(|(reading, t_s)| Reading {
            t_s: f64::from(t_s),
            ..reading
        });
        timed
            .filter_map(|reading| watch.reading(&reading))
            .collect()
    }

    #[test]
    fn the_risk_is_the_share_of_suspicious_rows_times_the_accuracy() {
        for (owner_s, finding, risk) in [
            (180, Finding::High(Reason::Rows), 0.997),
            (210, Finding::Medium(Reason::Rows), 0.997 * 0.75),
            (300, Finding::Owner, 0.0),
        ] {
            let mut watch = logged_in(Profile::default(), "rows.detector = 'parzen-kde+knn+bgmm'");
            assert_eq!(play(&mut watch, owner_s, 301 - owner_s), [finding]);
            assert!(
                (risk..risk + 0.15).contains(&watch.risk()),
                "{}",
                watch.risk()
            );
        }
    }

    #[test]
    fn a_stretch_that_ends_in_a_hold_or_is_never_answered_teaches_nothing() {
        for end in [Watch::held, Watch::challenged] {
            let mut watch = logged_in(Profile::default(), "");
            play(&mut watch, 170, 0);
            end(&mut watch);
            assert_eq!(watch.finish(), None);
        }
    }

    #[test]
    fn another_detector_is_fitted_to_the_rows_already_learnt() {
        let mut watch = logged_in(Profile::default(), "");
        play(&mut watch, 200, 0);
        let mut watch = logged_in(watch.finish().unwrap(), "rows.detector = 'lof'");
        watch.acquit();
        assert_eq!(play(&mut watch, 0, 121), [Finding::High(Reason::Rows)]);
        assert_eq!(watch.finish().unwrap().rows.detectors().to_string(), "lof");
    }
}
