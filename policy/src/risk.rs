//! Evidence to risk.

/// No one window counts for more, however sure a signal is: calibration fails in the tails.
const MAX_EVIDENCE: f64 = 4.0;
/// The doubt at which risk is 1 - 1/e. It is large because overlapping windows of one walk are far
/// from independent.
const DOUBT_SCALE: f64 = 24.0;
/// Each piece of evidence forgives this much doubt, so that next to none never adds up.
const ALLOWANCE: f64 = 0.02;
/// Doubt stops growing at a risk above 0.9999, so that the owner's return can bring it down.
const MAX_DOUBT: f64 = 10.0 * DOUBT_SCALE;
/// The evidence for the owner that shows them to be present.
const CONVINCING: f64 = 20.0;

/// One signal's evidence, summed both ways (Page's CUSUM).
///
/// Neither sum goes below 0, so an hour with the owner buys a thief no time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    doubt: f64,
    support: f64,
    /// The last evidence that was added.
    pub latest: Option<f64>,
}

impl Tally {
    /// Adds one event's evidence against the owner, unclipped.
    pub fn add_event(&mut self, evidence: f64) {
        self.latest = Some(evidence);
        self.doubt = (self.doubt - evidence.min(0.0)).min(MAX_DOUBT);
    }

    /// Makes the risk at most this.
    pub fn lower_to(&mut self, risk: f64) {
        self.doubt = self.doubt.min(doubt_at(risk));
    }

    /// Makes the risk at least this.
    pub fn raise_to(&mut self, risk: f64) {
        self.doubt = self.doubt.max(0.01 + doubt_at(risk));
    }

    /// Adds a log-likelihood ratio that the owner is present, `weight` times.
    pub fn add(&mut self, evidence: f64, weight: f64) {
        if evidence.is_nan() {
            return;
        }
        let evidence = evidence.clamp(-MAX_EVIDENCE, MAX_EVIDENCE);
        self.latest = Some(evidence);
        self.doubt = (self.doubt - weight * evidence - ALLOWANCE).clamp(0.0, MAX_DOUBT);
        self.support = (self.support + weight * evidence).clamp(0.0, CONVINCING);
    }

    /// The risk in [0, 1].
    pub fn risk(&self) -> f64 {
        1.0 - (-self.doubt / DOUBT_SCALE).exp()
    }

    /// Whether nothing stands against the owner.
    pub fn is_clear(&self) -> bool {
        self.doubt == 0.0
    }

    /// Whether the owner has been shown present. The same evidence never shows it twice.
    pub fn take_confirmation(&mut self) -> bool {
        let confirmed = self.is_clear() && self.support >= CONVINCING;
        if confirmed {
            self.support = 0.0;
        }
        confirmed
    }
}

fn doubt_at(risk: f64) -> f64 {
    -DOUBT_SCALE * (1.0 - risk).ln()
}

/// The risk by several signals: that of their doubts added up.
pub fn combined(risks: impl Iterator<Item = f64>) -> f64 {
    1.0 - risks.map(|risk| 1.0 - risk).product::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn tally(evidence: impl IntoIterator<Item = f64>) -> Tally {
        let mut tally = Tally::default();
        evidence
            .into_iter()
            .for_each(|evidence| tally.add(evidence, 1.0));
        tally
    }

    #[test]
    fn an_hour_with_the_owner_buys_a_thief_no_time() {
        assert_eq!(
            tally([4.0; 3600].into_iter().chain([-2.0; 9])).risk(),
            tally([-2.0; 9]).risk()
        );
    }

    #[test]
    fn neither_one_outlier_nor_a_while_of_weak_evidence_is_a_challenge() {
        assert!(tally([f64::NEG_INFINITY]).risk() < 0.2);
        assert!(tally([-0.2; 90]).risk() < 0.6);
        assert!(tally([-0.01; 3600]).is_clear());
    }

    #[test]
    fn only_fresh_evidence_confirms_the_owner() {
        assert!(!tally([0.0; 3600]).take_confirmation());
        let mut convinced = tally([3.0; 10]);
        assert!(convinced.take_confirmation());
        assert!(!convinced.take_confirmation());
    }

    #[test]
    fn signals_add_up() {
        assert_eq!(combined([0.5, 0.5].into_iter()), 0.75);
        assert_eq!(combined([].into_iter()), 0.0);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn risk_is_bounded_and_worse_evidence_never_lowers_it(
            history in prop::collection::vec(prop_oneof![-9.0..5.0, prop::num::f64::ANY], 0..200),
            worse_by in 0.0..9.0,
        ) {
            let risk = tally(history.clone()).risk();
            prop_assert!((0.0..=1.0).contains(&risk));
            prop_assert!(tally(history.iter().map(|evidence| evidence - worse_by)).risk() >= risk);
        }
    }
}
