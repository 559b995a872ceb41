//! Which traces are compared: in the attack, and in its three controls.

use super::sets::Set;
use super::traces::Transaction;
use ndarray::{Array2, Axis, aview1, stack};

const SEED: u64 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Condition {
    /// The impostor is the relayed device, or without one the device of another transaction.
    Attack,
    /// The impostor is the genuine device, in the transaction before.
    Replay,
    /// The attack, with the terminal's trace of another transaction.
    WrongTerminal,
    /// The attack, with one fixed trace in place of the terminal's.
    NoTerminal,
}

/// A row for each transaction's genuine pair, and then one for each impostor's.
pub struct Pairs {
    pub terminals: Array2<f64>,
    pub devices: Array2<f64>,
}

impl Condition {
    /// Each with its name in JSON, and its heading.
    pub const ALL: [(Self, &str, &str); 4] = [
        (Self::Attack, "attack", "Attack"),
        (Self::Replay, "replay", "Replay"),
        (Self::WrongTerminal, "wrong_terminal", "Wrong terminal"),
        (Self::NoTerminal, "no_terminal", "No terminal"),
    ];

    /// The pairs to train on, and those to test. No trace is in both.
    pub fn pairs(self, set: &Set) -> Option<(Pairs, Pairs)> {
        let mut training = self.within(&set.training)?;
        let mut test = self.within(&set.test)?;
        if self == Self::NoTerminal {
            let usual = training.terminals.mean_axis(Axis(0))?;
            training.terminals.assign(&usual);
            test.terminals.assign(&usual);
        }
        Some((training, test))
    }

    fn within(self, split: &[Transaction]) -> Option<Pairs> {
        // Steps along one random ring reach other transactions, and each of them once.
        let mut ring: Vec<_> = split.iter().enumerate().collect();
        fastrand::Rng::with_seed(SEED).shuffle(&mut ring);
        let from = |steps| ring.iter().cycle().skip(steps).map(|(_, each)| *each);
        let (mut terminals, mut genuine, mut impostors) = (Vec::new(), Vec::new(), Vec::new());
        for ((&(at, own), other), third) in ring.iter().zip(from(1)).zip(from(2)) {
            terminals.push(aview1(match self {
                Self::WrongTerminal => &third.terminal,
                _ => &own.terminal,
            }));
            genuine.push(aview1(&own.near));
            impostors.push(aview1(match self {
                // The first transaction has only a later neighbour.
                Self::Replay => &split.get(at.abs_diff(1))?.near,
                _ if own.far.is_empty() => &other.near,
                _ => &own.far,
            }));
        }
        Some(Pairs {
            terminals: stack(Axis(0), &terminals.repeat(2)).ok()?,
            devices: stack(Axis(0), &[genuine, impostors].concat()).ok()?,
        })
    }
}

impl Pairs {
    /// Whether each pair is genuine.
    pub fn labels(&self) -> Vec<bool> {
        let rows = self.devices.nrows();
        (0..rows).map(|row| row < rows / 2).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair of the test split, where a trace is its transaction's number plus 0.1 for the
    /// genuine device and 0.2 for the relayed one.
    fn tested(condition: Condition, is_relayed: bool) -> Vec<(f64, f64)> {
        let transaction = |number: f64| Transaction {
            terminal: vec![number],
            near: vec![number + 0.1],
            far: Vec::from_iter(is_relayed.then_some(number + 0.2)),
            ..Transaction::default()
        };
        let set = Set {
            name: String::new(),
            training: [1.0, 2.0, 3.0].map(transaction).into(),
            test: [4.0, 5.0, 6.0].map(transaction).into(),
        };
        let (_, pairs) = condition.pairs(&set).unwrap();
        let mut pairs: Vec<_> = pairs.terminals.into_iter().zip(pairs.devices).collect();
        pairs
            .chunks_mut(3)
            .for_each(|half| half.sort_by(|a, b| a.0.total_cmp(&b.0)));
        pairs
    }

    #[test]
    fn each_condition_pairs_the_traces_that_it_names() {
        let genuine = [(4.0, 4.1), (5.0, 5.1), (6.0, 6.1)];
        let relayed = [(4.0, 4.2), (5.0, 5.2), (6.0, 6.2)];
        let replayed = [(4.0, 5.1), (5.0, 4.1), (6.0, 5.1)];
        assert_eq!(tested(Condition::Attack, true), [genuine, relayed].concat());
        assert_eq!(
            tested(Condition::Replay, true),
            [genuine, replayed].concat()
        );
        assert!(
            tested(Condition::NoTerminal, true)
                .iter()
                .all(|pair| pair.0 == 2.0)
        );
    }

    #[test]
    fn other_transactions_are_never_the_same_one_nor_from_training() {
        let is_other = |&(terminal, device): &(f64, f64)| {
            terminal != device.floor() && terminal.min(device) >= 4.0
        };
        assert!(tested(Condition::Attack, false)[3..].iter().all(is_other));
        for is_relayed in [false, true] {
            assert!(
                tested(Condition::WrongTerminal, is_relayed)
                    .iter()
                    .all(is_other)
            );
        }
    }
}
