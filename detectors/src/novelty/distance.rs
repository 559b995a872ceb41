//! Distances between rows, and the nearest rows in order.

use crate::lanes::Lanes;
use serde::{Deserialize, Serialize};

/// A row's place takes the lowest bits of its distance, which leaves that ten digits.
pub const MAX_ROWS: usize = 1 << 20;
const PLACE_BITS: u64 = MAX_ROWS as u64 - 1;

/// How the differences of the columns make a distance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Metric {
    /// The largest.
    Chebyshev,
    /// Their sum.
    Manhattan,
}

impl Metric {
    #[inline(always)]
    pub(super) fn of(self, differences: impl Iterator<Item = Lanes>) -> Lanes {
        match self {
            Self::Chebyshev => differences.fold(Lanes::ZERO, Lanes::fast_max),
            Self::Manhattan => differences.fold(Lanes::ZERO, |sum, each| sum + each),
        }
    }

    #[inline(always)]
    pub(super) fn between(self, a: &[Lanes], b: &[Lanes]) -> Lanes {
        self.of(a.iter().zip(b).map(|(a, b)| (*a - *b).abs()))
    }
}

/// A distance and a place in one number, so that the nearest are kept in order without a branch.
#[derive(Clone, Copy)]
pub struct Neighbour(f64);

impl Neighbour {
    pub const NONE: Self = Self(f64::MAX);

    pub fn new(distance: f64, place: usize) -> Self {
        Self(f64::from_bits(
            distance.to_bits() & !PLACE_BITS | place as u64,
        ))
    }

    pub fn distance(self) -> f64 {
        f64::from_bits(self.0.to_bits() & !PLACE_BITS)
    }

    /// Its place in the tree's order.
    pub fn place(self) -> usize {
        (self.0.to_bits() & PLACE_BITS) as usize
    }

    /// What a row must be nearer than to be one of these, which are in order.
    pub fn bound(found: &[Self]) -> f64 {
        found.last().map_or(0.0, |worst| worst.distance())
    }

    /// Takes its place among those found, and drops the last.
    #[inline(always)]
    pub fn insert(self, found: &mut [Self]) {
        let mut before = 0.0;
        for Self(slot) in found {
            let shifted = if before > self.0 { before } else { self.0 };
            before = *slot;
            *slot = if shifted < before { shifted } else { before };
        }
    }
}
