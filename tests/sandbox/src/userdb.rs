//! Look-ups as systemd makes them: over varlink, and in the drop-in records.

use crate::Sandbox;
use crate::process::PATIENCE;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::io::{ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

const SERVICE: &str = "org.riskauth.Riskd";
const DROP_INS: &str = "etc/userdb";

impl Sandbox {
    /// Sends bytes to riskd's varlink socket, and gives the replies until it hangs up.
    pub fn varlink(&self, bytes: &[u8]) -> Result<Vec<Value>> {
        let mut stream = UnixStream::connect(self.path("run/systemd/userdb").join(SERVICE))?;
        stream.set_read_timeout(Some(PATIENCE))?;
        let mut replies = String::new();
        let exchange = stream
            .write_all(bytes)
            .and_then(|()| stream.shutdown(Shutdown::Write))
            .and_then(|()| stream.read_to_string(&mut replies));
        // riskd hangs up on a bad call without reading the rest of it.
        if let Err(error) = exchange {
            ensure!(
                matches!(
                    error.kind(),
                    ErrorKind::BrokenPipe | ErrorKind::ConnectionReset
                ),
                error
            );
        }
        let replies = replies.split_terminator('\0').map(serde_json::from_str);
        Ok(replies.collect::<Result<_, _>>()?)
    }

    /// A user's record, by name or by uid.
    pub fn user_record(&self, key: impl Into<Value>) -> Result<Option<Value>> {
        self.record("GetUserRecord", "userName", "uid", key.into())
    }

    /// A group's record, by name or by gid.
    pub fn group_record(&self, key: impl Into<Value>) -> Result<Option<Value>> {
        self.record("GetGroupRecord", "groupName", "gid", key.into())
    }

    /// The names of a user's groups, in order.
    pub fn groups_of(&self, user: &str) -> Result<Vec<String>> {
        self.memberships("userName", user, "groupName")
    }

    /// The names of a group's members, in order.
    pub fn members_of(&self, group: &str) -> Result<Vec<String>> {
        self.memberships("groupName", group, "userName")
    }

    /// A drop-in record, such as `officer1.user` or `20000.group`.
    pub fn drop_in(&self, name: &str) -> Option<Value> {
        serde_json::from_slice(&fs::read(self.path(DROP_INS).join(name)).ok()?).ok()
    }

    fn record(&self, method: &str, name: &str, id: &str, key: Value) -> Result<Option<Value>> {
        let replies = self.look_up(method, if key.is_string() { name } else { id }, key)?;
        Ok(replies
            .first()
            .and_then(|reply| reply.get("record"))
            .cloned())
    }

    /// As systemd does, adds the drop-ins to what riskd answers.
    fn memberships(&self, known: &str, name: &str, wanted: &str) -> Result<Vec<String>> {
        let mut pairs = self.look_up("GetMemberships", known, name.into())?;
        let files = fs::read_dir(self.path(DROP_INS))
            .into_iter()
            .flatten()
            .flatten();
        pairs.extend(files.filter_map(|file| {
            let file = file.file_name();
            let (user, group) = file
                .to_str()?
                .strip_suffix(".membership")?
                .split_once(':')?;
            Some(json!({ "userName": user, "groupName": group }))
        }));
        let pairs = pairs
            .iter()
            .filter(|pair| pair.get(known).is_some_and(|found| found == name));
        let names: BTreeSet<_> = pairs
            .filter_map(|pair| pair.get(wanted)?.as_str())
            .collect();
        Ok(names.into_iter().map(String::from).collect())
    }

    /// Each reply's parameters. An error's are empty.
    fn look_up(&self, method: &str, field: &str, key: Value) -> Result<Vec<Value>> {
        let call = json!({
            "method": format!("io.systemd.UserDatabase.{method}"),
            "parameters": { field: key, "service": SERVICE },
            "more": method == "GetMemberships",
        });
        let replies = self.varlink(format!("{call}\0").as_bytes())?;
        ensure!(!replies.is_empty(), "no reply to {call}");
        Ok(replies
            .iter()
            .filter_map(|reply| reply.get("parameters"))
            .cloned()
            .collect())
    }
}
