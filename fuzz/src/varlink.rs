//! Calls on the user database's socket.

use crate::{Seeds, at_once};
use anyhow::{Result, anyhow, bail};
use riskd::VarlinkCall;
use serde_json::json;

/// Reads a connection's calls, and finds the method of each.
pub fn run(mut input: &[u8]) -> Result<()> {
    while !input.is_empty() {
        let before = input.len();
        let call = at_once(VarlinkCall::read(&mut input))?;
        assert!(before - input.len() <= VarlinkCall::MAX_LEN);
        let Ok(Some(call)) = call else {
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
