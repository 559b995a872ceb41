//! Error rates and other statistics of trials, with intervals by resampling people.

use fastrand::Rng;

const RESAMPLES: usize = 1000;
const SEED: u64 = 1;

/// One measurement of `actor` on `owner`'s device. People are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// Whose profile judged.
    pub owner: usize,
    /// Who was judged.
    pub actor: usize,
    /// A score, a delay or a count.
    pub value: f64,
}

impl Trial {
    /// Whether the owner was judged.
    pub fn is_genuine(&self) -> bool {
        self.owner == self.actor
    }
}

/// How often each person is in a sample.
#[derive(Clone, Debug)]
pub struct Draw {
    counts: Vec<f64>,
    /// What each actor's trials are multiplied by. It is 1 for those beyond its end.
    scales: Vec<f64>,
}

impl Draw {
    /// The sample that was measured.
    pub fn everyone(people: usize) -> Self {
        Self {
            counts: vec![1.0; people],
            scales: Vec::new(),
        }
    }

    /// The same sample with its people weighted equally, given how many probes each has.
    pub fn balanced(&self, probes: &[usize]) -> Self {
        let scales = probes.iter().map(|count| (*count.max(&1) as f64).recip());
        Self {
            counts: self.counts.clone(),
            scales: scales.collect(),
        }
    }

    fn random(people: usize, rng: &mut Rng) -> Self {
        let mut counts = vec![0.0; people];
        for _ in 0..people {
            if let Some(count) = counts.get_mut(rng.usize(..people)) {
                *count += 1.0;
            }
        }
        Self {
            counts,
            scales: Vec::new(),
        }
    }

    /// People vary as impostors too, so a trial between two counts once for each pair of them.
    fn weight(&self, trial: &Trial) -> f64 {
        let count = |person: usize| self.counts.get(person).copied().unwrap_or_default();
        let scale = self.scales.get(trial.actor).unwrap_or(&1.0);
        if trial.is_genuine() {
            scale * count(trial.owner)
        } else {
            scale * count(trial.owner) * count(trial.actor)
        }
    }
}

/// A statistic and its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The statistic of everyone.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// A seeded percentile bootstrap over people. Draws that leave the statistic undefined are left out.
pub fn estimate(people: usize, statistic: &dyn Fn(&Draw) -> Option<f64>) -> Option<Estimate> {
    let value = statistic(&Draw::everyone(people))?;
    let mut rng = Rng::with_seed(SEED);
    let mut values: Vec<f64> = (0..RESAMPLES)
        .filter_map(|_| statistic(&Draw::random(people, &mut rng)))
        .collect();
    values.sort_by(f64::total_cmp);
    let tail = values.len() / 40;
    Some(Estimate {
        value,
        low: *values.get(tail)?,
        high: *values.iter().nth_back(tail)?,
    })
}

/// The value that `share` of them lie below, interpolated as NumPy does. It reorders them.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let rank = share.clamp(0.0, 1.0) * values.len().checked_sub(1)? as f64;
    let (_, &mut below, rest) = values.select_nth_unstable_by(rank as usize, f64::total_cmp);
    let above = rest.iter().copied().reduce(f64::min);
    let above = above.filter(|above| rank.fract() > 0.0 && *above > below);
    Some(above.map_or(below, |above| below + rank.fract() * (above - below)))
}

/// The errors at one threshold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    /// The share of impostors' scores at or above it.
    pub false_accepts: f64,
    /// The share of owners' scores below it.
    pub false_rejects: f64,
}

/// Trials in order of value. A statistic is `None` where a draw lacks the trials that it needs.
#[derive(Clone, Debug, Default)]
pub struct Trials(Vec<Trial>);

impl Trials {
    /// Sorts once, so that each resampling is a single pass.
    pub fn new(mut trials: Vec<Trial>) -> Self {
        trials.sort_by(|a, b| a.value.total_cmp(&b.value));
        Self(trials)
    }

    /// One value for each person, in order.
    pub fn by_person(values: impl IntoIterator<Item = f64>) -> Self {
        let trial = |(owner, value)| Trial {
            owner,
            actor: owner,
            value,
        };
        Self::new(values.into_iter().enumerate().map(trial).collect())
    }

    /// The trials, lowest value first.
    pub fn all(&self) -> &[Trial] {
        &self.0
    }

    /// The detection error trade-off: the rates at every threshold, from accepting all to none.
    pub fn det(&self, draw: &Draw) -> Option<Vec<Rates>> {
        Some(self.sweep(draw)?.collect())
    }

    /// The equal error rate, interpolated between the two nearest thresholds.
    pub fn eer(&self, draw: &Draw) -> Option<f64> {
        let excess = |rates: Rates| rates.false_accepts - rates.false_rejects;
        let mut sweep = self.sweep(draw)?;
        let mut before = sweep.next()?;
        for after in sweep {
            if excess(after) <= 0.0 {
                let share = excess(before) / (excess(before) - excess(after));
                let rise = after.false_rejects - before.false_rejects;
                return Some(before.false_rejects + share * rise);
            }
            before = after;
        }
        None
    }

    /// The rates when scores of `threshold` or more are accepted.
    pub fn rates_at(&self, threshold: f64, draw: &Draw) -> Option<Rates> {
        let rejected = self.0.iter().take_while(|trial| trial.value < threshold);
        Some(Mass::of(rejected, draw).rejected_of(self.both_kinds(draw)?))
    }

    /// The lowest value that half of the trials do not exceed.
    pub fn median(&self, draw: &Draw) -> Option<f64> {
        let mut left = Mass::of(&self.0, draw).total() / 2.0;
        let middle = self.0.iter().find(|trial| {
            left -= draw.weight(trial);
            left <= 0.0 && draw.weight(trial) > 0.0
        });
        middle.map(|trial| trial.value)
    }

    /// The share of trials whose value is `limit` or less.
    pub fn share_within(&self, limit: f64, draw: &Draw) -> Option<f64> {
        let within = self.0.iter().take_while(|trial| trial.value <= limit);
        let total = Mass::of(&self.0, draw).total();
        (total > 0.0).then(|| Mass::of(within, draw).total() / total)
    }

    /// The mean value.
    pub fn mean(&self, draw: &Draw) -> Option<f64> {
        let values = self.0.iter().map(|trial| trial.value * draw.weight(trial));
        let total = Mass::of(&self.0, draw).total();
        (total > 0.0).then(|| values.sum::<f64>() / total)
    }

    fn sweep(&self, draw: &Draw) -> Option<impl Iterator<Item = Rates>> {
        let (all, mut rejected) = (self.both_kinds(draw)?, Mass::default());
        let ties = self.0.chunk_by(|a, b| a.value == b.value);
        Some([&[][..]].into_iter().chain(ties).map(move |tied| {
            tied.iter().for_each(|trial| rejected.add(trial, draw));
            rejected.rejected_of(all)
        }))
    }

    fn both_kinds(&self, draw: &Draw) -> Option<Mass> {
        Some(Mass::of(&self.0, draw)).filter(|all| all.owners > 0.0 && all.impostors > 0.0)
    }
}

/// The equal error rate of one person's scores and their impostors'.
pub fn eer(owners: &[f64], impostors: &[f64]) -> Option<f64> {
    let trials = [owners, impostors]
        .into_iter()
        .enumerate()
        .flat_map(|(actor, values)| {
            values.iter().map(move |&value| Trial {
                owner: 0,
                actor,
                value,
            })
        });
    Trials::new(trials.collect()).eer(&Draw::everyone(2))
}

/// The weight of some trials, by kind.
#[derive(Clone, Copy, Default)]
struct Mass {
    owners: f64,
    impostors: f64,
}

impl Mass {
    fn of<'a>(trials: impl IntoIterator<Item = &'a Trial>, draw: &Draw) -> Self {
        let mut mass = Self::default();
        trials.into_iter().for_each(|trial| mass.add(trial, draw));
        mass
    }

    fn add(&mut self, trial: &Trial, draw: &Draw) {
        if trial.is_genuine() {
            self.owners += draw.weight(trial);
        } else {
            self.impostors += draw.weight(trial);
        }
    }

    fn total(self) -> f64 {
        self.owners + self.impostors
    }

    fn rejected_of(self, all: Self) -> Rates {
        Rates {
            false_accepts: 1.0 - self.impostors / all.impostors,
            false_rejects: self.owners / all.owners,
        }
    }
}
