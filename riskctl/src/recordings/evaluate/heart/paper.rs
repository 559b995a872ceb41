//! The bio-key paper's scheme: a network turns three features into bits, which must match the key.

use super::trials::{Scores, Subject, mean};
use crate::recordings::evaluate::report::{Figure, Unit};
use detectors::network::{Activation, Network, Trainer};
use detectors::scaling::Scaling;
use ndarray::{Array2, arr2};
use signals::heart::{Beats, BioKey};

const HIDDEN_UNITS: usize = 12;
const EPOCHS: usize = 200;
/// As many intervals as 10 s of a slow pulse hold.
const BITS: usize = 7 * BioKey::BITS_PER_INTERVAL;
const MATCH: f64 = 0.8;

/// Each with its key and its description.
pub fn methods(subjects: &[Subject]) -> [(&'static str, &'static str, Scores); 2] {
    let enrolled: Vec<_> = subjects.iter().flat_map(|each| &each.enrolled).collect();
    let rows = arr2(&Vec::from_iter(
        enrolled.iter().map(|beats| beats.paper_features()),
    ));
    let scaling = Scaling::standard(rows.view());
    let network = train(&scaling.apply(rows.view()), &enrolled);
    let by_network = Scores::new(subjects, 1, |_, enrolled, probe| {
        let row = scaling.apply(arr2(&[probe.paper_features()]).view());
        let stream = network.as_ref()?.outputs(row.view())?;
        let agree = stream
            .iter()
            .zip(target(enrolled))
            .filter(|(output, bit)| *output * bit > 0.0);
        Some(agree.count() as f64 / BITS as f64 - MATCH)
    });
    let by_key = Scores::new(subjects, 1, |_, enrolled, probe| {
        Some(1.0 - enrolled.key().distance(&probe.key()) - MATCH)
    });
    [
        (
            "paper_network",
            "The paper's 12-unit network, 80% match",
            by_network,
        ),
        ("paper_key", "The bio-keys themselves, 80% match", by_key),
    ]
}

/// How far apart keys are, and how random.
pub fn key_figures(subjects: &[Subject]) -> [Figure; 3] {
    let distances = |is_own: bool| {
        let by_owner = subjects.iter().enumerate().map(|(owner, subject)| {
            let actors = subjects
                .iter()
                .enumerate()
                .filter(|(actor, _)| (owner == *actor) == is_own);
            let probes = actors.flat_map(|(_, actor)| &actor.probes);
            let distance = |(_, probe): &(_, Option<Beats>)| {
                Some(
                    subject
                        .enrolled
                        .as_ref()?
                        .key()
                        .distance(&probe.as_ref()?.key()),
                )
            };
            probes.filter_map(distance).collect()
        });
        by_owner.collect()
    };
    let entropies = subjects.iter().map(|subject| {
        subject
            .enrolled
            .iter()
            .map(|beats| beats.key().entropy())
            .collect()
    });
    [
        mean(
            "key_distance_own",
            "Bio-key: Hamming distance, same person",
            Unit::Share,
            distances(true),
        ),
        mean(
            "key_distance_others",
            "Bio-key: Hamming distance, others",
            Unit::Share,
            distances(false),
        ),
        mean(
            "key_entropy",
            "Bio-key: entropy of a bit",
            Unit::Number,
            entropies.collect(),
        ),
    ]
}

/// As in the paper, one network learns everyone who is enrolled.
fn train(rows: &Array2<f64>, enrolled: &[&Beats]) -> Option<Network> {
    let bits = enrolled.iter().flat_map(|beats| target(beats)).collect();
    let targets = Array2::from_shape_vec((enrolled.len(), BITS), bits).ok()?;
    let shape = [(HIDDEN_UNITS, Activation::Tanh), (BITS, Activation::Tanh)];
    let network = Network::new(rows.ncols(), &shape, true, &mut fastrand::Rng::with_seed(1));
    let epochs = Trainer::ScaledConjugateGradient.epochs(network, rows.view(), targets.view());
    epochs.take(EPOCHS).last()
}

/// The key's first bits, as -1 and 1. A short key starts again.
fn target(beats: &Beats) -> impl Iterator<Item = f64> {
    let bits = beats.key().bits().into_iter().cycle().take(BITS);
    bits.map(|bit| if bit { 1.0 } else { -1.0 })
}
