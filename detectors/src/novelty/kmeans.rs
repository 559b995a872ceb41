//! k-means, which a mixture starts from.

use super::gaussian::Moments;
use crate::lanes::{Blocks, Lanes, spread, squared_distance, unpack};
use fastrand::Rng;
use ndarray::ArrayView2;

const MAX_ROUNDS: usize = 20;

/// For each cluster, how far each row belongs to it.
pub type Shares = Vec<Vec<Lanes>>;

/// Gives each row to one of `count` clusters, by Lloyd's method from a greedy k-means++ start.
pub fn k_means(rows: ArrayView2<f64>, blocks: &Blocks, count: usize, rng: &mut Rng) -> Shares {
    let presence = blocks.presence();
    let nearer = |gaps: &[Lanes], centre: &[Lanes]| -> Vec<Lanes> {
        let pairs = blocks.iter().zip(gaps);
        pairs
            .map(|(block, gap)| gap.fast_min(squared_distance(block, centre)))
            .collect()
    };
    let total = |gaps: &[Lanes]| gaps.iter().copied().sum::<Lanes>().reduce_add();
    let unreached: Vec<_> = presence.iter().map(|each| *each * 1e100).collect();
    let (mut gaps, mut centres) = (unreached.clone(), Vec::new());
    for chosen in 0..count {
        let tries = if chosen == 0 { 1 } else { 2 + count.ilog2() };
        let candidates = (0..tries).map(|_| {
            let mut left = rng.f64() * total(&gaps);
            let row = unpack(&gaps).iter().position(|gap| {
                left -= gap;
                left < 0.0
            });
            let centre = spread(rows.row(row.unwrap_or_default()));
            (nearer(&gaps, &centre), centre)
        });
        if let Some((nearer, centre)) =
            candidates.min_by(|a, b| total(&a.0).total_cmp(&total(&b.0)))
        {
            gaps = nearer;
            centres.push(centre);
        }
    }
    let mut shares = Shares::new();
    for _ in 0..MAX_ROUNDS {
        let gaps = centres
            .iter()
            .fold(unreached.clone(), |gaps, centre| nearer(&gaps, centre));
        let mut unclaimed = presence.clone();
        let claim =
            |centre: &Vec<Lanes>| {
                let each = blocks.iter().zip(&gaps).zip(&mut unclaimed).map(
                    |((block, gap), unclaimed)| {
                        let claimed = squared_distance(block, centre).simd_le(*gap) & *unclaimed;
                        *unclaimed -= claimed;
                        claimed
                    },
                );
                each.collect()
            };
        let next: Shares = centres.iter().map(claim).collect();
        if next == shares {
            break;
        }
        shares = next;
        centres = shares
            .iter()
            .map(|each| spread(&Moments::mean(blocks, each).1))
            .collect();
    }
    shares
}
