//! systemd's `io.systemd.UserDatabase` over varlink, by which the system learns directory users.

mod call;
mod drop_ins;
mod records;

pub use call::Call;
pub use drop_ins::DropIns;

use crate::caller::{Caller, is_root};
use crate::daemon::Daemon;
use crate::directory::Key;
use crate::listener::Pace;
use crate::realm::Realm;
use call::Parameters;
use serde_json::json;
use std::io;
use std::sync::Arc;
use std::time::Duration;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;

/// The socket's name must be the service's.
pub const SOCKET: &str = "/run/systemd/userdb/org.riskauth.Riskd";

const NO_RECORD: &str = "io.systemd.UserDatabase.NoRecordFound";

static LOOKUPS: Pace = Pace::new(Duration::from_millis(1), 5000);

/// Answers one connection's calls.
pub async fn converse(daemon: Arc<Daemon>, stream: UnixStream, caller: Caller) -> io::Result<()> {
    let mut stream = BufReader::with_capacity(512, stream);
    while let Some(call) = Call::read(&mut stream).await? {
        LOOKUPS.wait(caller.uid).await?;
        let replies = match answer(&daemon, &call, caller).await {
            Ok(replies) if replies.is_empty() => error(NO_RECORD),
            Ok(replies) => encode(&replies, call.more),
            Err(name) => error(name),
        };
        stream.write_all(replies.as_bytes()).await?;
    }
    Ok(())
}

/// Each reply's parameters. Listing everyone is left to the drop-ins, so nobody appears twice.
async fn answer(daemon: &Daemon, call: &Call, caller: Caller) -> Result<Vec<String>, &'static str> {
    let Parameters {
        user_name,
        group_name,
        uid,
        gid,
        ..
    } = &call.parameters;
    let method = call.method()?;
    let realm = daemon.realm().ok_or(NO_RECORD)?;
    let key = |name: &Option<String>, id: &Option<u32>| {
        name.clone()
            .map(Key::Name)
            .or(id.map(Key::Id))
            .ok_or(NO_RECORD)
    };
    let (reply, found, wanted) = match method {
        "GetUserRecord" => {
            let identity = realm.user(&key(user_name, uid)?).await.ok_or(NO_RECORD)?;
            let (mut record, is_privileged) = (records::user(&identity), is_root(caller.uid));
            if let Some(fields) = record.as_object_mut().filter(|_| is_privileged) {
                fields.insert("privileged".into(), records::privileged());
            }
            (
                json!({ "record": record, "incomplete": !is_privileged }),
                identity.user.uid,
                uid,
            )
        }
        "GetGroupRecord" => {
            let (name, found) = realm.group(&key(group_name, gid)?).await.ok_or(NO_RECORD)?;
            (
                json!({ "record": records::group(&name, found), "incomplete": false }),
                found,
                gid,
            )
        }
        _ => return Ok(memberships(&realm, &daemon.device.drop_ins, &call.parameters).await),
    };
    match wanted.is_none_or(|wanted| wanted == found) {
        true => Ok(vec![reply.to_string()]),
        false => Err("io.systemd.UserDatabase.ConflictingRecordFound"),
    }
}

/// systemd adds the drop-ins to this answer, so it holds only what they lack.
async fn memberships(realm: &Arc<Realm>, drop_ins: &DropIns, wanted: &Parameters) -> Vec<String> {
    let reply = |user: &str, group: &str| {
        (!drop_ins.has_membership(user, group)).then(|| records::membership(user, group))
    };
    match (&wanted.user_name, &wanted.group_name) {
        (Some(user), only) => {
            let Some(identity) = realm.user(&Key::Name(user.clone())).await else {
                return Vec::new();
            };
            let groups = identity
                .memberships()
                .filter(|group| only.as_ref().is_none_or(|only| only == *group));
            groups.filter_map(|group| reply(user, group)).collect()
        }
        (None, Some(group)) => {
            // There may be thousands of these, and none of them has a drop-in.
            let others = realm.other_members(group).await;
            let others = others.iter().map(|user| records::membership(user, group));
            let known = realm.known_members(group);
            let known = known.iter().filter_map(|user| reply(user, group));
            known.chain(others).collect()
        }
        (None, None) => Vec::new(),
    }
}

fn encode(replies: &[String], more: bool) -> String {
    let count = if more { replies.len() } else { 1 };
    let numbered = replies.iter().zip((0..count).rev());
    numbered
        .flat_map(|(reply, left)| {
            let continues = if left > 0 { "true" } else { "false" };
            [
                "{\"parameters\":",
                reply,
                ",\"continues\":",
                continues,
                "}\0",
            ]
        })
        .collect()
}

fn error(name: &str) -> String {
    format!("{}\0", json!({ "error": name, "parameters": {} }))
}
