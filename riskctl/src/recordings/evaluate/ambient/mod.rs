//! The proximity paper's analysis: do half a second's traces show that two devices are together?

mod methods;
mod pairs;
mod sets;
mod traces;

use super::report::{Figure, Grid, Line, Report, Unit};
use crate::progress;
use detectors::metrics::{self, Estimate, Trial, Trials};
use methods::Method;
use pairs::Condition;
use sets::Set;

const PROTOCOL: [&str; 6] = [
    "Equal error rates of 500 ms traces, trained on the dev split and tested on the rest. Chance is 50%.",
    "Attack: the genuine device against the relayed one, or without a relay against another transaction's.",
    "Replay: the genuine device against its own trace from the transaction before.",
    "Wrong terminal: the attack, with another transaction's terminal trace.",
    "No terminal: the attack, with one fixed trace for every terminal.",
    "Each column is trained afresh. A low rate in the last two owes nothing to proximity.",
];

pub fn evaluate(options: &super::Options) -> anyhow::Result<Report> {
    let sensors = traces::read(&options.folder)?;
    let (mut sets, mut method) = (
        sets::single(&sensors)?,
        Vec::from(PROTOCOL.map(String::from)),
    );
    if let Some((members, set)) = sets::fused(&sensors) {
        method.push(format!("Fused: {}.", members.join(", ")));
        sets.push(set);
    }
    let grid = |(method, key, title): (_, _, &str)| Grid {
        key,
        title: title.into(),
        lines: progress::map(title, &sets, |set| line(method, set)),
    };
    Ok(Report {
        title: format!("Ambient traces: {}", options.folder.display()),
        method,
        grids: Method::ALL.map(grid).into(),
        ..Report::default()
    })
}

fn line(method: Method, set: &Set) -> Line {
    let (trained, tested) = (set.training.len(), set.test.len());
    let figure = |(condition, key, label): (_, &str, &str)| Figure {
        key: key.into(),
        label: label.into(),
        unit: Unit::Share,
        estimate: eer(method, set, condition),
        counts: vec![("trained", trained as f64), ("tested", tested as f64)],
    };
    let relay = if set.is_relayed() { "" } else { ", no relay" };
    Line {
        name: set.name.clone(),
        figures: Condition::ALL.map(figure).into(),
        note: format!("{trained} trained, {tested} tested{relay}"),
    }
}

/// With an interval by resampling transactions.
fn eer(method: Method, set: &Set, condition: Condition) -> Option<Estimate> {
    let (training, test) = condition.pairs(set)?;
    let scores = method
        .scores(&training, &test)?
        .into_iter()
        .zip(test.labels());
    // One attacker, numbered after the transactions, keeps each one's two pairs in the same draws.
    let attacker = set.test.len();
    let trial = |(owner, (value, is_genuine))| Trial {
        owner,
        actor: if is_genuine { owner } else { attacker },
        value,
    };
    let trials = Trials::new((0..attacker).cycle().zip(scores).map(trial).collect());
    metrics::estimate(attacker + 1, &|draw| trials.eer(draw))
}
