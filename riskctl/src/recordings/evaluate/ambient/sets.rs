//! The transactions of each sensor, and of the sensors that were recorded together.

use super::traces::{Sensors, Transaction};
use anyhow::ensure;
use std::collections::BTreeMap;

/// A wrong terminal and an impostor must come from two other transactions.
const MIN_TRANSACTIONS: usize = 3;

/// Each split is in the order of time.
pub struct Set {
    pub name: String,
    pub training: Vec<Transaction>,
    pub test: Vec<Transaction>,
}

impl Set {
    fn new(name: String, mut transactions: Vec<Transaction>) -> Self {
        transactions.sort_by(|a, b| a.order.total_cmp(&b.order));
        let (training, test) = transactions.into_iter().partition(|each| each.is_training);
        Self {
            name,
            training,
            test,
        }
    }

    fn is_enough(&self) -> bool {
        self.training.len().min(self.test.len()) >= MIN_TRANSACTIONS
    }

    pub fn is_relayed(&self) -> bool {
        self.test.iter().all(|each| !each.far.is_empty())
    }
}

/// A set for each sensor.
pub fn single(sensors: &Sensors) -> anyhow::Result<Vec<Set>> {
    let sets = sensors.iter().map(|(name, transactions)| {
        let set = Set::new(name.clone(), transactions.values().cloned().collect());
        ensure!(
            set.is_enough(),
            "{name} has {} transactions whose split is dev and {} others, \
             and needs {MIN_TRANSACTIONS} of each",
            set.training.len(),
            set.test.len()
        );
        Ok(set)
    });
    sets.collect()
}

/// The most sensors that share enough transactions, and those transactions. `None` if no two do.
pub fn fused(sensors: &Sensors) -> Option<(Vec<&str>, Set)> {
    // Sensors that disagree on a transaction's split, or on its relay, do not share it.
    let mut joined = BTreeMap::<_, (Vec<&str>, Transaction)>::new();
    for (sensor, transactions) in sensors {
        for (name, own) in transactions {
            joined
                .entry((name, own.is_training, own.far.is_empty()))
                .and_modify(|(members, all)| {
                    members.push(sensor);
                    all.terminal.extend(&own.terminal);
                    all.near.extend(&own.near);
                    all.far.extend(&own.far);
                })
                .or_insert_with(|| (vec![sensor], own.clone()));
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (members, transaction) in joined.into_values() {
        groups.entry(members).or_default().push(transaction);
    }
    let sets = groups.into_iter().map(|(members, transactions)| {
        let name = format!("{} fused", members.len());
        (members, Set::new(name, transactions))
    });
    sets.filter(|(members, set)| members.len() > 1 && set.is_enough())
        .max_by_key(|(members, _)| members.len())
}
