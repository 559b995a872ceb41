//! Calls on the user database's socket.

use crate::Seeds;
use anyhow::{Result, anyhow, bail};
use riskd::VarlinkCall;
use serde_json::json;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

/// Reads a connection's calls, and finds the method of each.
pub fn run(mut input: &[u8]) -> Result<()> {
    while !input.is_empty() {
        let before = input.len();
        let call =
            pin!(VarlinkCall::read(&mut input)).poll(&mut Context::from_waker(Waker::noop()));
        assert!(before - input.len() <= VarlinkCall::MAX_LEN);
        let Poll::Ready(Ok(Some(call))) = call else {
            bail!("no call");
        };
        call.method().map_err(|name| anyhow!(name))?;
    }
    Ok(())
}

/// What systemd asks.
pub fn seeds() -> Seeds {
    let service = "org.riskauth.Riskd";
    let calls = [
        (
            "GetUserRecord",
            json!({ "service": service, "userName": "zoë", "uid": 10_001 }),
        ),
        (
            "GetGroupRecord",
            json!({ "service": service, "gid": 10_000, "fuzzyNames": ["a"] }),
        ),
        (
            "GetMemberships",
            json!({ "service": service, "groupName": "officers" }),
        ),
    ];
    let mut seeds = Vec::from(calls.map(|(method, parameters)| {
        let method = format!("io.systemd.UserDatabase.{method}");
        let call = json!({ "method": method, "parameters": parameters, "more": true });
        format!("{call}\0").into_bytes()
    }));
    seeds.push(seeds.concat());
    Ok(seeds)
}
