//! The owner against a stranger. `docs/password.md` says where the constants come from.

use super::chain::{Chain, MAX_SURPRISE, Term, dot};
use super::features::{Kind, flight, hold};
use super::track::{self, Track};

/// People's usual times, whatever the password.
const USUAL_HOLD_MS: f64 = 86.0;
const USUAL_FLIGHT_MS: f64 = 170.0;
/// How many entries' worth the prior is, for the spread of a whole kind, for the spread of one
/// feature, and for correlations.
const KIND_PRIOR: f64 = 3.0;
const FEATURE_PRIOR: f64 = 5.0;
const CORRELATION_PRIOR: f64 = 70.0;
/// From a mean absolute error to the scale of the owner's density.
const SHARPNESS: f64 = 0.67;
/// What each unit of weight costs the second stranger, who is unlike everybody.
const ODDITY: f64 = 0.7;

/// One feature of the entry that is judged, with its past, oldest first.
pub struct Observation<'a> {
    pub kind: Kind,
    pub value: f64,
    pub history: &'a [Option<f32>],
}

/// What holds for a kind of feature in any password.
struct Nature {
    weight: f64,
    /// How closely the centre follows the newest entry.
    gain: f64,
    /// The correlation of two such features in an entry of the owner's, and of a stranger's.
    shared: [f64; 2],
}

fn nature(kind: Kind) -> Nature {
    let (weight, gain, shared) = match kind {
        Kind::Hold => (1.0, 0.18, [0.18, 0.48]),
        Kind::Flight => (1.4, 0.18, [0.15, 0.17]),
        Kind::Pressure => (0.6, 0.07, [0.15, 0.35]),
        Kind::Area => (0.3, 0.07, [0.33, 0.6]),
        Kind::X | Kind::Y => (0.65, 0.07, [0.1, 0.3]),
    };
    Nature {
        weight,
        gain,
        shared,
    }
}

#[derive(Clone, Copy)]
struct Guess {
    centre: f64,
    spread: f64,
}

/// One feature, and what is expected of it.
struct Expectation {
    kind: Kind,
    value: f64,
    owner: Guess,
    stranger: Guess,
    track: Track,
    direction: Vec<f64>,
}

/// The log-likelihood ratio for the owner. Observations are in order of kind.
pub fn evidence(observations: &[Observation]) -> f64 {
    let is_touch = observations.iter().any(|each| !each.kind.is_timing());
    let kinds = observations.chunk_by(|a, b| a.kind == b.kind);
    let features: Vec<_> = kinds
        .filter_map(|alike| expect(alike, is_touch))
        .flatten()
        .collect();
    if features.is_empty() {
        return 0.0;
    }
    // Features overlap more than the densities know, so the raw ratio overstates: most of all far
    // from zero, and on a screen. A long history's narrow density is too strict with its owner.
    let timings = features.iter().filter(|each| each.kind.is_timing());
    let offset: f64 = timings
        .map(|each| nature(each.kind).weight * (0.3 + 0.006 * each.track.count))
        .sum();
    let scale = if is_touch { 1.75 } else { 3.0 };
    scale * ((log_ratio(&features) + offset) / 13.0).asinh()
}

fn log_ratio(features: &[Expectation]) -> f64 {
    let weights = features.iter().map(|each| each.track.weight());
    let known = weights.fold(0.0, f64::max);
    let trust = known / (known + CORRELATION_PRIOR);
    let shared = |a: &Expectation, b: &Expectation| match a.kind == b.kind {
        true => nature(a.kind).shared,
        false => [0.0; 2],
    };
    let owners = Chain::new(features, |a, b| {
        let [prior, _] = shared(a, b);
        prior + trust * (dot(&a.direction, &b.direction) - prior)
    });
    let strangers = Chain::new(features, |a, b| shared(a, b)[1]);
    let fit = |chain: &Chain, guess: fn(&Expectation) -> Guess| {
        chain.log_density(features.iter().map(|each| Term {
            error: each.value - guess(each).centre,
            spread: guess(each).spread,
            weight: nature(each.kind).weight,
        }))
    };
    let usual = fit(&strangers, |each| each.stranger);
    // Without this one, typing more slowly than anybody would pass for any slow owner.
    let odd = fit(&strangers, |each| Guess {
        centre: each.owner.centre,
        spread: 2.0 * each.stranger.spread,
    }) - ODDITY
        * features
            .iter()
            .map(|each| nature(each.kind).weight)
            .sum::<f64>();
    let either = usual.max(odd) + (-(usual - odd).abs()).exp().ln_1p();
    fit(&owners, |each| each.owner) - either
}

/// For the features of one kind. `None` where a panel always reports the same.
fn expect(alike: &[Observation], is_touch: bool) -> Option<Vec<Expectation>> {
    let kind = alike.first()?.kind;
    let typical = match kind {
        Kind::Hold => 0.105,
        Kind::Flight => 0.2,
        // Panels have their own units, so the owner's variation is the measure.
        _ => 0.8 * mean(alike.iter().flat_map(|each| track::steps(each.history)))?,
    };
    let follow = |each: &Observation| {
        let track = Track::follow(each.history, nature(kind).gain, typical)?;
        let prior = match kind {
            // Slow flights vary more, even as logarithms.
            Kind::Flight => typical * (0.3 * (track.centre - flight(USUAL_FLIGHT_MS))).exp(),
            _ => typical,
        };
        (prior > 1e-6).then(|| (each.value, prior, track.deviation(4.0 * prior), track))
    };
    let tracks: Vec<_> = alike.iter().filter_map(follow).collect();
    let level = mean(tracks.iter().map(|(.., track)| track.centre))?;
    // The first entry of a track had nothing to be compared with.
    let compared = |track: &Track| (track.weight() - 1.0).max(0.0);
    let deviation = mean(tracks.iter().map(|(_, prior, sum, _)| sum / prior))?;
    let weight = mean(tracks.iter().map(|(.., track)| compared(track)))?;
    let unevenness = (deviation + KIND_PRIOR) / (weight + KIND_PRIOR);

    let expectation = |(value, prior, sum, track): (f64, f64, f64, Track)| {
        let error = (sum + FEATURE_PRIOR * prior * unevenness) / (compared(&track) + FEATURE_PRIOR);
        let stranger = stranger(kind, track.centre, level, typical, is_touch);
        let spread = SHARPNESS * error * (1.0 + 1.0 / track.count).sqrt();
        Expectation {
            kind,
            value,
            owner: Guess {
                centre: track.centre,
                // Or an erratic owner would be the better explanation of anything wild.
                spread: spread.min(0.9 * stranger.spread),
            },
            stranger,
            direction: track.direction(MAX_SURPRISE * error),
            track,
        }
    };
    Some(tracks.into_iter().map(expectation).collect())
}

/// From the owner's `centre` of this feature, and their `level` and `typical` spread of its kind.
fn stranger(kind: Kind, centre: f64, level: f64, typical: f64, is_touch: bool) -> Guess {
    let (centre, spread) = match kind {
        Kind::Hold => (hold(USUAL_HOLD_MS), 0.115),
        Kind::Flight => {
            // A reach that is hard for the owner is hard for others too.
            let in_common = if is_touch { 0.1 } else { 0.6 };
            let usual = flight(USUAL_FLIGHT_MS);
            let pace = usual + 0.15 * (level - usual);
            (pace + in_common * (centre - level), 0.35)
        }
        Kind::Pressure | Kind::Area => (centre, 1.1 * typical),
        Kind::X | Kind::Y => (centre, 3.0 * typical),
    };
    Guess { centre, spread }
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}
