//! Agreeing on a key, which two people confirm by a short code.
//!
//! The handheld commits to its share of the code before it sees the companion's. So someone
//! between them cannot search for matching codes, and has one chance in a million.

use super::{Channel, Key};
use anyhow::{anyhow, ensure};
use blake2::{Blake2s256, Digest};
use std::time::Duration;

/// For a person to compare the codes.
const PATIENCE: Duration = Duration::from_secs(120);

/// The handheld's side. `confirm` shows the code, and says whether the other end has the same.
pub fn offer(
    channel: &mut Channel,
    confirm: impl FnOnce(&str) -> anyhow::Result<bool>,
) -> anyhow::Result<Key> {
    let ours = random()?;
    channel.send(&hash(&[&ours]))?;
    let theirs = channel.receive()?;
    channel.send(&ours)?;
    agree(channel, [ours, theirs], confirm)?;
    channel.receive()
}

/// The companion's side.
pub fn answer(
    channel: &mut Channel,
    confirm: impl FnOnce(&str) -> anyhow::Result<bool>,
) -> anyhow::Result<Key> {
    let (promise, ours): (Key, _) = (channel.receive()?, random()?);
    channel.send(&ours)?;
    let theirs: Key = channel.receive()?;
    ensure!(
        hash(&[&theirs]) == promise,
        "the other end changed its share of the code"
    );
    agree(channel, [theirs, ours], confirm)?;
    let key = random()?;
    channel.send(&key).map(|()| key)
}

fn agree(
    channel: &mut Channel,
    [first, second]: [Key; 2],
    confirm: impl FnOnce(&str) -> anyhow::Result<bool>,
) -> anyhow::Result<()> {
    let [a, b, c, d, ..] = hash(&[&channel.fingerprint, &first, &second]);
    let code = u32::from_be_bytes([a, b, c, d]) % 1_000_000;
    let is_same = confirm(&format!("{:03} {:03}", code / 1000, code % 1000))?;
    let sent = channel.send(&is_same);
    ensure!(is_same, "the codes differ, so nothing was paired");
    channel.patience = PATIENCE;
    let is_agreed = sent.and_then(|()| channel.receive()).unwrap_or(false);
    ensure!(
        is_agreed,
        "the other end did not confirm the code, so nothing was paired"
    );
    Ok(())
}

fn hash(parts: &[&[u8]]) -> Key {
    Blake2s256::digest(parts.concat()).into()
}

fn random() -> anyhow::Result<Key> {
    let mut key = Key::default();
    getrandom::fill(&mut key)
        .map(|()| key)
        .map_err(|error| anyhow!("no random numbers: {error}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::companion::channel::tests::ends;

    /// Each end's code and key.
    fn pair(answers: [bool; 2]) -> [(String, Option<Key>); 2] {
        let [mut handheld, mut companion] = ends(None, &[None]).map(Result::unwrap);
        let mut codes = [String::new(), String::new()];
        let [first, second] = &mut codes;
        let saying = |shown: &mut String, code: &str, answer| {
            *shown = code.into();
            Ok(answer)
        };
        let keys = std::thread::scope(|scope| {
            let offered =
                scope.spawn(|| offer(&mut handheld, |code| saying(first, code, answers[0])));
            let answered = answer(&mut companion, |code| saying(second, code, answers[1]));
            [offered.join().unwrap().ok(), answered.ok()]
        });
        [0, 1].map(|end| (codes[end].clone(), keys[end]))
    }

    #[test]
    fn both_ends_get_the_same_new_code_and_key() {
        let [handheld, companion] = pair([true, true]);
        assert!(handheld == companion && handheld.1.is_some());
        let [again, _] = pair([true, true]);
        assert!(again.0 != handheld.0 && again.1 != handheld.1);
    }

    #[test]
    fn a_no_at_either_end_pairs_neither() {
        for answers in [[true, false], [false, true]] {
            assert_eq!(pair(answers).map(|(_, key)| key), [None, None]);
        }
    }
}
