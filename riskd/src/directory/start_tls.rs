//! StartTLS, whose answer comes from whoever is on the network.
//!
//! ldap3 would read an answer of any length and depth, and a deep one overflows the stack.

use super::Fault;
use ldap3::asn1::{StructureTag, parse_tag};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

/// Message 1: an extended request with the operation's name (RFC 4511, 4.14.1).
const REQUEST: &[u8] = b"\x30\x1d\x02\x01\x01\x77\x18\x80\x161.3.6.1.4.1.1466.20037";
const EXTENDED_RESPONSE: u64 = 24;
const MAX_ANSWER_LEN: u64 = 1024;

/// Leaves the stream ready for the TLS handshake.
pub async fn start_tls(mut stream: impl AsyncRead + AsyncWrite + Unpin) -> Result<(), Fault> {
    stream.write_all(REQUEST).await?;
    let (mut stream, mut answer) = (stream.take(MAX_ANSWER_LEN), Vec::new());
    let result = loop {
        if stream.read_buf(&mut answer).await? == 0 {
            break None;
        }
        if let Ok((_, message)) = parse_tag(&answer) {
            break result_of(message);
        }
    };
    match result {
        Some((0, _)) => Ok(()),
        Some((code, text)) => Err(Fault::lasting(
            format!("the server refused StartTLS: code {code}, {text:?}"),
            "Give the server a certificate: riskauth never sends a password in the clear.",
        )),
        None if answer.is_empty() => Err(Fault::network("the connection was closed")),
        None => Err(Fault::network("the answer to StartTLS is not LDAP")),
    }
}

/// The result's code and its text.
fn result_of(message: StructureTag) -> Option<(u8, String)> {
    let response = message.expect_constructed()?.into_iter().nth(1)?;
    let parts = response.match_id(EXTENDED_RESPONSE)?.expect_constructed()?;
    let mut parts = parts.into_iter().map(StructureTag::expect_primitive);
    let [code] = parts.next()??.try_into().ok()?;
    Some((code, String::from_utf8_lossy(&parts.nth(1)??).into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn answered(answer: &[u8]) -> Result<(), String> {
        // In two pieces, as the network may bring it.
        let (first, rest) = answer.split_at(answer.len() / 2);
        let stream = tokio::io::join(first.chain(rest), tokio::io::sink());
        start_tls(stream).await.map_err(|fault| fault.cause)
    }

    fn nested(depth: u32) -> Vec<u8> {
        let level = |left: u32| [0x30, 0x84].into_iter().chain((6 * left).to_be_bytes());
        (0..depth).rev().flat_map(level).collect()
    }

    #[tokio::test]
    async fn only_success_leads_to_tls() {
        let success = b"\x30\x0c\x02\x01\x01\x78\x07\x0a\x01\x00\x04\x00\x04\x00";
        let refusal = b"\x30\x0e\x02\x01\x01\x78\x09\x0a\x01\x02\x04\x00\x04\x02no";
        assert_eq!(answered(success).await, Ok(()));
        let cause = answered(refusal).await.unwrap_err();
        assert!(cause.ends_with(r#"refused StartTLS: code 2, "no""#));
        for cut in 0..success.len() {
            assert!(answered(&success[..cut]).await.is_err());
        }
    }

    #[tokio::test]
    async fn an_answer_of_any_depth_is_a_fault() {
        for depth in [1, 170, 1_000_000] {
            let cause = answered(&nested(depth)).await.unwrap_err();
            assert_eq!(cause, "the answer to StartTLS is not LDAP");
        }
    }
}
