//! From the sensor's lines to one unbroken trace. It knows no port and no clock.

use signals::heart::Trace;

/// A longer or slower line is no sample.
const MAX_LINE_LEN: usize = 32;
const MAX_LINE_S: f64 = 1.0;
/// The hands must be on the electrodes for good by then.
const START_WITHIN_S: f64 = 10.0;
/// The amplifier swings when the leads are first touched.
const SETTLE_S: f64 = 1.0;
const RATE_TOLERANCE: f64 = 0.08;
const MOST_GARBLED: f64 = 0.02;

/// Why the sensor's lines make no trace.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Fault {
    /// It kept saying `!`.
    #[error("no heartbeat: hold both electrodes, and do not let go")]
    LeadsOff,
    /// Its lines are not numbers.
    #[error(
        "the heartbeat sensor's lines are garbled: it must send one number a line, at 115200 baud"
    )]
    Garbled,
    /// It is faster or slower than the configuration says.
    #[error(
        "the heartbeat sensor sends {found:.0} samples a second, and `heart.rate_hz` is {expected}"
    )]
    Rate {
        /// By our own clock.
        found: f64,
        /// By the configuration.
        expected: f64,
    },
}

/// A recording under way.
pub struct Take {
    seconds: f64,
    trace: Trace,
    /// When the leads were last touched, unless they are off.
    touched_s: Option<f64>,
    last_s: f64,
    garbled: f64,
}

impl Take {
    /// One that is to last `seconds`.
    pub fn new(rate_hz: f64, seconds: f64) -> Self {
        Self {
            seconds,
            trace: Trace {
                rate_hz,
                samples: Vec::new(),
            },
            touched_s: None,
            last_s: 0.0,
            garbled: 0.0,
        }
    }

    /// What has been recorded since the leads were last touched.
    pub fn so_far(&self) -> &Trace {
        &self.trace
    }

    /// Takes bytes, each with its time since the start, until they make a trace or end.
    /// `watch` sees the take after each line.
    pub fn listen(
        mut self,
        bytes: impl IntoIterator<Item = (u8, f64)>,
        mut watch: impl FnMut(&Self),
    ) -> Result<Option<Trace>, Fault> {
        let mut line = Vec::new();
        for (byte, at_s) in bytes {
            line.push(byte);
            if byte == b'\n' || line.len() == MAX_LINE_LEN || at_s - self.last_s > MAX_LINE_S {
                if let Some(trace) = self.add(&line, at_s)? {
                    return Ok(Some(trace));
                }
                watch(&self);
                line.clear();
            }
        }
        Ok(None)
    }

    /// Takes a line that came `at_s` after the start. The last one gives the trace.
    pub fn add(&mut self, line: &[u8], at_s: f64) -> Result<Option<Trace>, Fault> {
        let line = str::from_utf8(line).unwrap_or("?").trim();
        // Opening its port restarts an Arduino, which may have sent a last line or two.
        let has_restarted = at_s - self.last_s > SETTLE_S && at_s < START_WITHIN_S;
        if line == "!" || has_restarted {
            *self = Self {
                last_s: at_s,
                ..Self::new(self.trace.rate_hz, self.seconds)
            };
            return if at_s < START_WITHIN_S {
                Ok(None)
            } else {
                Err(Fault::LeadsOff)
            };
        }
        self.last_s = at_s;
        let elapsed_s = at_s - *self.touched_s.get_or_insert(at_s) - SETTLE_S;
        if elapsed_s < 0.0 {
            return Ok(None);
        }
        let samples = &mut self.trace.samples;
        match line.parse().ok().filter(|sample: &f32| sample.abs() < 1e9) {
            Some(sample) => samples.push(sample),
            None if line.is_empty() => {}
            None => {
                self.garbled += 1.0;
                // It keeps the later beats in their places.
                samples.extend(samples.last().copied());
            }
        }
        let (count, expected) = (samples.len() as f64, self.trace.rate_hz);
        if elapsed_s < self.seconds && count < 2.0 * expected * self.seconds {
            return Ok(None);
        }
        let found = count / elapsed_s;
        if self.garbled > MOST_GARBLED * count {
            Err(Fault::Garbled)
        } else if (found / expected - 1.0).abs() < RATE_TOLERANCE {
            Ok(Some(self.trace.clone()))
        } else {
            Err(Fault::Rate { found, expected })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    /// The outcome, and when it came.
    fn hear(rate_hz: f64, line: impl Fn(usize) -> Vec<u8>) -> (Result<Trace, Fault>, f64) {
        let mut take = Take::new(360.0, 10.0);
        let outcome = |index| {
            let at_s = index as f64 / rate_hz;
            Some((take.add(&line(index), at_s).transpose()?, at_s))
        };
        (0..).find_map(outcome).unwrap()
    }

    #[test]
    fn letting_go_starts_again_and_a_garbled_line_keeps_its_place() {
        let line = |index| match index {
            ..100 | 900 => b"!\r\n".into(),
            2000 => b"5\xff\r\n".into(),
            _ => format!("{index}\r\n").into(),
        };
        let samples = hear(360.0, line).0.unwrap().samples;
        assert!((samples[0] - 1261.0).abs() <= 1.0 && samples.len().abs_diff(3600) <= 2);
        assert_eq!(
            samples[samples.len() - 1] - samples[0],
            samples.len() as f32 - 1.0
        );
    }

    #[test]
    fn a_line_from_before_the_arduino_restarted_does_not_start_the_clock() {
        let mut take = Take::new(360.0, 10.0);
        let mut times = [0.0]
            .into_iter()
            .chain((720..).map(|index| f64::from(index) / 360.0));
        let outcome = times.find_map(|at_s| take.add(b"512\n", at_s).transpose());
        assert!(outcome.unwrap().is_ok());
    }

    #[test]
    fn an_endless_line_is_cut_and_called_garbled() {
        let bytes = (0..).map(|index| (b'x', f64::from(index) / 11_520.0));
        let mut lines = 0;
        let outcome = Take::new(360.0, 10.0).listen(bytes, |_| lines += 1);
        assert_eq!(outcome, Err(Fault::Garbled));
        assert!(usize::abs_diff(lines, 11 * 11_520 / MAX_LINE_LEN) <= 2);
    }

    #[test]
    fn each_fault_is_named() {
        let fault =
            |rate_hz, line: &[u8]| hear(rate_hz, |_| line.into()).0.unwrap_err().to_string();
        assert!(fault(360.0, b"!\n").contains("hold both electrodes"));
        assert!(fault(30.0, b"\x80\x00\xf8").contains("115200 baud"));
        assert!(fault(200.0, b"512\n").contains("sends 200 samples"));
        assert!(fault(10_000.0, b"512\n").contains("`heart.rate_hz` is 360"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..Default::default() })]

        #[test]
        fn any_lines_end_in_time_and_in_bounded_room(
            lines in prop::collection::vec("!|[0-9]{0,4}|NaN|1e40|\\PC{0,9}", 1..9),
            run in 1..5000_usize,
            rate_hz in 5.0..2000.0,
        ) {
            let (outcome, at_s) = hear(rate_hz, |index| lines[index / run % lines.len()].clone().into());
            prop_assert!(at_s < START_WITHIN_S + SETTLE_S + 10.5);
            let samples = outcome.map(|trace| trace.samples).unwrap_or_default();
            prop_assert!(samples.len() <= 7200 && samples.iter().all(|sample| sample.is_finite()));
        }
    }
}
