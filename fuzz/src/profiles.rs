//! Profiles and models. The first byte says what the rest is.

use crate::{Seeds, check_risk, tagged, watch};
use anyhow::{Context, Result, bail};
use policy::Config;
use policy::fuzzy::Model;
use signals::heart::Beats;
use signals::motion::{Judge, Population, Window, windows};
use signals::password::Entry;
use signals::rows::{self, Row};
use signals::typing::Sums;
use signals::{Profile, simulated};
use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

/// Tags below it are one section of a profile, whose length is then free to change.
const WHOLE: u8 = 5;
const ACCESS_MODEL: u8 = 6;
/// An offset, and bytes to put there in the shipped motion model, which is too large for a seed.
const POPULATION: u8 = 7;
const SECTIONS: [&str; WHOLE as usize] = ["motion", "rows", "password", "typing", "heart"];
const HEADER: &[u8] = b"riskauth profile\n\x01";
const DETECTORS: &str = "ocsvm lof knn deep-svdd gaussian-kde parzen-kde bgmm isolation-forest \
    mcd autoencoder knn-outlier bgmm+lof+ocsvm";

static WINDOWS: LazyLock<Vec<Window>> = LazyLock::new(|| windows(simulated::walk(1, 1).take(260)));
static BEATS: LazyLock<Option<Beats>> =
    LazyLock::new(|| Beats::find(&simulated::heart(1, 1, 125.0, 10.0)).ok());
static ROWS: LazyLock<Vec<Row>> =
    LazyLock::new(|| rows::sample(simulated::seated(1, 1).take(1200), rows::SAMPLE_EVERY));
static SHIPPED: LazyLock<Vec<u8>> = LazyLock::new(|| Population::shipped().to_bytes());

/// Decodes it, and judges a simulated person by it.
pub fn run(input: &[u8]) -> Result<()> {
    let (&tag, bytes) = input.split_first().context("empty")?;
    match (tag, SECTIONS.get(usize::from(tag))) {
        (_, Some(name)) => {
            let sections = BTreeMap::from([(name, bytes)]);
            profile(&postcard::serialize_with_flavor(
                &sections,
                HEADER.to_vec(),
            )?)
        }
        (WHOLE, _) => profile(bytes),
        (ACCESS_MODEL, _) => {
            check_risk(Model::from_bytes(bytes)?.risk([0.2, 0.4, 0.7, 1.0].into()));
            Ok(())
        }
        (POPULATION, _) => population(bytes),
        _ => bail!("no such tag"),
    }
}

fn profile(bytes: &[u8]) -> Result<()> {
    let (mut profile, blank) = (Profile::from_bytes(bytes)?, Profile::default());
    let mut watch = watch(profile.clone(), &Config::default());
    watch.set_time(Duration::from_secs(86_400));
    if profile.motion != blank.motion {
        judge(Judge::new(profile.motion, Population::shipped()));
    }
    if profile.password != blank.password {
        watch.password_typed(&entry(9));
        check_risk(watch.risk());
    }
    watch.password_verified();
    if profile.typing != blank.typing {
        for stroke in simulated::typing(1, 2).take(110) {
            watch.key(stroke);
        }
    }
    check_risk(watch.risk());
    if let Some(learnt) = watch.finish() {
        assert_eq!(Profile::from_bytes(&learnt.to_bytes()).err(), None);
    }
    if let Some(beats) = BEATS.as_ref().filter(|_| profile.heart != blank.heart) {
        assert!(!profile.heart.evidence(beats).is_nan());
        profile.heart.is_replay(beats);
        profile.heart.enroll(beats);
    }
    if profile.rows != blank.rows {
        check_risk(rows::risk(
            &profile.rows.margins(&ROWS).unwrap_or_default(),
            1.0,
        ));
        profile.rows.learn(&ROWS, &"knn".parse()?)?;
    }
    Ok(())
}

fn population(patch: &[u8]) -> Result<()> {
    let (&[a, b, c], patch) = patch.split_first_chunk().context("no offset")?;
    let mut bytes = SHIPPED.clone();
    let offset = u32::from_le_bytes([a, b, c, 0]) as usize;
    let place = bytes.get_mut(offset..offset + patch.len());
    place.context("beyond the end")?.copy_from_slice(patch);
    let population = Arc::new(Population::from_bytes(&bytes)?);
    judge(Judge::new(Default::default(), population));
    Ok(())
}

fn judge(mut judge: Judge) {
    for window in WINDOWS.iter().take(2) {
        assert!(!judge.evidence(window).is_nan());
        judge.enroll(window);
    }
}

fn entry(take: u64) -> Entry {
    Entry::new(0, simulated::password(1, take))
}

/// What each signal and each detector learns of a simulated person, and both kinds of model.
pub fn seeds() -> Seeds {
    let mut profile = Profile::default();
    let mut judge = Judge::new(Default::default(), Population::shipped());
    WINDOWS.iter().for_each(|window| judge.enroll(window));
    profile.motion = judge.template();
    (0..8).for_each(|take| profile.password.learn(&entry(take)));
    let keys = Vec::from_iter(simulated::typing(1, 1).take(600));
    profile.typing.learn(&Sums::of(&keys));
    profile.heart.enroll(BEATS.as_ref().context("no beats")?);
    let mut seeds = vec![
        tagged(WHOLE, profile.to_bytes()),
        tagged(
            ACCESS_MODEL,
            Model::new(3, &mut fastrand::Rng::with_seed(1)).to_bytes(),
        ),
        tagged(POPULATION, [0; 3]),
    ];
    for name in DETECTORS.split(' ') {
        profile.rows = rows::Template::default();
        profile.rows.learn(&ROWS, &name.parse()?)?;
        let stored = profile.to_bytes();
        let body = stored.strip_prefix(HEADER).context("another header")?;
        let sections: BTreeMap<&str, &[u8]> = postcard::from_bytes(body)?;
        for (tag, name) in (0..).zip(SECTIONS) {
            seeds.push(tagged(tag, sections.get(name).context(name)?));
        }
    }
    seeds.sort();
    seeds.dedup();
    Ok(seeds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_model_and_a_section_that_claims_a_vast_length_are_refused() {
        let error = riskd::settings::read_population("/dev/zero".as_ref()).unwrap_err();
        assert!(error.to_string().contains("2000000 bytes"), "{error}");
        let claim = postcard::to_vec(&(usize::MAX / 64)).unwrap();
        assert!((0..WHOLE).all(|section| run(&tagged(section, &claim)).is_err()));
    }
}
