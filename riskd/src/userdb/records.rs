//! systemd's JSON user and group records.

use crate::realm::Identity;
use serde::Serialize;
use serde_json::{Value, json};

/// Our name among systemd's user services, which also marks the drop-ins that are ours.
pub const SERVICE: &str = "org.riskauth.Riskd";

pub fn user(Identity { user, .. }: &Identity) -> Value {
    json!({
        "userName": user.name,
        "uid": user.uid,
        "gid": user.gid,
        "realName": user.real_name,
        "homeDirectory": user.home,
        "shell": user.shell,
        "disposition": "regular",
        "service": SERVICE,
    })
}

/// The shadow half of a user. No password gives this hash, but it has the shape of one, so that
/// `passwd -S` does not call the account locked and desktops keep their Lock button.
pub fn privileged() -> Value {
    json!({ "hashedPassword": ["$6$riskauth$directory"] })
}

pub fn group(name: &str, gid: u32) -> Value {
    json!({ "groupName": name, "gid": gid, "disposition": "regular", "service": SERVICE })
}

/// Straight to text: libc asks for all of a group's again each time that it grows its buffer.
pub fn membership(user_name: &str, group_name: &str) -> String {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Membership<'a> {
        user_name: &'a str,
        group_name: &'a str,
    }
    let membership = Membership {
        user_name,
        group_name,
    };
    serde_json::to_string(&membership).unwrap_or_default()
}
