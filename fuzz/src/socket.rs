//! Lines on riskd's socket and between the lock screen's parts. The first byte is the size of a read.

use crate::{Seeds, tagged};
use anyhow::{Context, Result};
use protocol::frame::{Decoder, encode};
use protocol::lock::{Effect, Intent, Stroke, Touch, Update};
use protocol::socket::{Attempt, Emergency, Reply, Request, Verdict};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::fmt::Debug;
use std::io::Read;

/// Reads the stream as each kind of message.
pub fn run(input: &[u8]) -> Result<()> {
    let (&size, stream) = input.split_first().context("empty")?;
    let size = 1 + usize::from(size).pow(2);
    converse::<Request>(stream, size)
        .or(converse::<Reply>(stream, size))
        .or(converse::<Update>(stream, size))
        .or(converse::<Intent>(stream, size))
}

fn converse<T>(mut stream: &[u8], size: usize) -> Result<()>
where
    T: DeserializeOwned + Serialize + PartialEq + Debug,
{
    let mut decoder = Decoder::default();
    while !stream.is_empty() {
        let count = (&mut stream).take(size as u64).read(decoder.space())?;
        decoder.fill(count)?;
        while let Some(message) = decoder.take::<T>()? {
            let again = serde_json::from_slice(&encode(&message)?).ok();
            assert_eq!(again, Some(message));
        }
    }
    Ok(())
}

/// Requests of each shape, and a reply.
pub fn seeds() -> Seeds {
    let attempt = || Attempt {
        user: "zoë".into(),
        service: "sshd".into(),
        rhost: Some("192.0.2.1".into()),
        ..Attempt::default()
    };
    let stroke = Stroke {
        down_ms: 0,
        up_ms: 90,
        effect: Effect::Typed,
        touch: Some(Touch {
            x: 10,
            y: 20,
            size: Some(300),
            pressure: None,
        }),
        keyboard: 1,
    };
    let requests = [
        Request::Ping,
        Request::Begin(attempt()),
        Request::Confirm {
            attempt: attempt(),
            password: "secret".into(),
            emergency: Some(Emergency {
                resource: Some("records".into()),
                reason: "a \"fire\"\n".into(),
            }),
        },
        Request::ChangePassword {
            attempt: attempt(),
            old: "secret".into(),
            new: [b'x'; protocol::Secret::MAX_LEN].into(),
        },
        Request::Unlock {
            attempt: attempt(),
            password: "secret".into(),
            rhythm: vec![stroke; 2],
        },
        Request::Release {
            attempt: attempt(),
            password: "secret".into(),
            held: "officer".into(),
        },
    ];
    let mut lines = Vec::new();
    for request in &requests {
        lines.push(encode(request)?.to_vec());
    }
    lines.push(lines.concat());
    lines.push(encode(&Verdict::Deny.saying("Access denied."))?.to_vec());
    lines.push(encode(&Update::Unattended(true))?.to_vec());
    lines.push(encode(&Intent::Answer("secret".into()))?.to_vec());
    Ok(lines.iter().map(|line| tagged(9, line)).collect())
}
