//! A varlink call: JSON that ends in a NUL.

use super::records::SERVICE;
use serde::Deserialize;
use std::io;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const METHODS: [&str; 3] = ["GetUserRecord", "GetGroupRecord", "GetMemberships"];

/// A question about a user or a group.
#[derive(Deserialize)]
pub struct Call {
    method: String,
    #[serde(default)]
    pub(super) parameters: Parameters,
    #[serde(default)]
    pub(super) more: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Parameters {
    pub user_name: Option<String>,
    pub group_name: Option<String>,
    pub uid: Option<u32>,
    pub gid: Option<u32>,
    service: Option<String>,
}

impl Call {
    /// The longest call, with its NUL.
    pub const MAX_LEN: usize = 4096;

    /// The next call. The end of the stream, or a longer call, ends the conversation.
    pub async fn read(stream: impl AsyncBufRead + Unpin) -> io::Result<Option<Self>> {
        let (mut stream, mut message) = (stream.take(Self::MAX_LEN as u64), Vec::new());
        stream.read_until(0, &mut message).await?;
        Ok(message
            .strip_suffix(&[0])
            .map(serde_json::from_slice)
            .transpose()?)
    }

    /// The method without its interface or, if the call is not for us, the error to answer with.
    pub fn method(&self) -> Result<&str, &'static str> {
        let method = self.method.strip_prefix("io.systemd.UserDatabase.");
        let method = method.filter(|method| METHODS.contains(method));
        let method = method.ok_or("org.varlink.service.MethodNotFound")?;
        match self.parameters.service.as_deref() {
            Some(SERVICE) => Ok(method),
            _ => Err("io.systemd.UserDatabase.BadService"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn nothing_is_read_beyond_the_longest_call() {
        for excess in [0, 1, 1000] {
            let text = format!("{:1$}\0", r#"{"method":""}"#, Call::MAX_LEN - 1 + excess);
            let mut rest = text.as_bytes();
            let call = Call::read(&mut rest).await.unwrap();
            assert_eq!((call.is_some(), rest.len()), (excess == 0, excess));
        }
    }

    #[tokio::test]
    async fn deep_nesting_is_an_error() {
        let text = format!("{{\"other\":{}\0", "[".repeat(4000));
        assert!(Call::read(text.as_bytes()).await.is_err());
    }
}
