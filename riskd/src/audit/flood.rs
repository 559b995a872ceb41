//! Requests cost their caller nothing, so a flood of them could push the real story out.

use protocol::Uid;
use std::collections::HashMap;

const ANSWERS_A_MINUTE: u32 = 30;

/// A user, and whether it came through PAM: an application that polls must not hide their sudo.
type Source = (Option<Uid>, bool);

#[derive(Default)]
pub struct Flood {
    since_s: u64,
    counts: HashMap<Source, u32>,
}

impl Flood {
    /// Counts an answer, and says whether it is one too many.
    pub fn is_over(&mut self, source: Source, now_s: u64) -> bool {
        if now_s.abs_diff(self.since_s) > 60 {
            (self.since_s, self.counts) = (now_s, HashMap::new());
        }
        let count = self.counts.entry(source).or_default();
        *count = count.saturating_add(1);
        *count > ANSWERS_A_MINUTE
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_users_flood_of_refusals_hides_nobody_elses() {
        let mut flood = Flood::default();
        let kept = (0..1000).filter(|_| !flood.is_over((Some(1), false), 0));
        assert_eq!(kept.count(), ANSWERS_A_MINUTE as usize);
        assert!(!flood.is_over((Some(2), false), 0) && !flood.is_over((Some(1), true), 0));
        assert!(!flood.is_over((Some(1), false), 61));
    }
}
