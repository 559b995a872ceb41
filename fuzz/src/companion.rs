//! What the other device sends. The first byte says whether the rest is the bytes of a connection,
//! or messages as they are once decrypted.

use crate::{Seeds, check_risk, tagged, watch};
use anyhow::{Context, Result, bail};
use policy::{Config, Heard};
use riskd::companion::{Channel, Key, Sample};
use signals::{Profile, Reading, simulated};
use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::sync::LazyLock;

const TO_COMPANION: u8 = 0;
const TO_HANDHELD: u8 = 1;
const DECRYPTED: u8 = 2;
const KEY: &Key = &[7; 32];
/// Readings in a message.
const SECOND: usize = 50;

static OWN: LazyLock<Vec<Reading>> = LazyLock::new(|| simulated::worn(1, 1, 0, 20.0));

/// Nothing that was not sealed for this connection may open.
pub fn run(input: &[u8]) -> Result<()> {
    match input.split_first().context("empty")? {
        (&TO_COMPANION, bytes) => {
            let (stream, _peer) = having_sent(bytes)?;
            let (mut channel, _) = Channel::accept(stream, [Some(KEY), None])?;
            assert!(channel.receive::<()>().is_err());
        }
        (&TO_HANDHELD, bytes) => {
            let (stream, _peer) = having_sent(bytes)?;
            assert!(Channel::greet(stream, Some(KEY)).is_err());
        }
        (&DECRYPTED, messages) => hear(messages)?,
        _ => bail!("no such tag"),
    }
    Ok(())
}

/// A connection whose other end has said all that it will. A pair of sockets uses up no ports.
fn having_sent(bytes: &[u8]) -> Result<(TcpStream, UnixStream)> {
    let (ours, mut peer) = UnixStream::pair()?;
    peer.set_nonblocking(true)?;
    peer.write_all(bytes)?;
    peer.shutdown(Shutdown::Write)?;
    Ok((OwnedFd::from(ours).into(), peer))
}

/// A message comes each second, while the handheld walks.
fn hear(mut messages: &[u8]) -> Result<()> {
    let mut watch = watch(Profile::default(), &Config::default());
    for (own, second) in OWN.chunks(SECOND).zip(1u8..) {
        if messages.is_empty() {
            break;
        }
        let samples: Vec<Sample>;
        (samples, messages) = postcard::take_from_bytes(messages)?;
        watch.felt(own, second.into());
        watch.heard(&Heard {
            readings: samples.into_iter().map(Reading::from).collect(),
            arrived_s: second.into(),
            waited_s: 1.0,
        });
        check_risk(watch.risk());
    }
    Ok(())
}

/// Real greetings, and simulated companions on the same walker and on another.
pub fn seeds() -> Seeds {
    let mut seeds = Vec::new();
    for key in [Some(KEY), None] {
        let ((stream, mut peer), mut greeting) = (having_sent(&[])?, Vec::new());
        drop(Channel::greet(stream, key));
        peer.read_to_end(&mut greeting)?;
        seeds.extend([TO_COMPANION, TO_HANDHELD].map(|tag| tagged(tag, greeting.repeat(2))));
    }
    for (person, seconds) in [(1, 0.2), (1, 2.0), (1, 12.0), (2, 12.0)] {
        let mut seed = vec![DECRYPTED];
        for readings in simulated::worn(person, 1, 1, seconds).chunks(SECOND) {
            let samples = Vec::from_iter(readings.iter().copied().map(Sample::from));
            postcard::to_extend(&samples, &mut seed)?;
        }
        seeds.push(seed);
    }
    Ok(seeds)
}
