//! The answer to StartTLS, which comes before any certificate is checked.

use crate::{Seeds, at_once};
use anyhow::{Result, bail};
use riskd::directory::start_tls;
use tokio::io::{AsyncReadExt, join, sink};

/// Reads it in two pieces. Its text must not be able to steer a terminal or forge a line of a log.
pub fn run(input: &[u8]) -> Result<()> {
    let (first, rest) = input.split_at(input.len() / 2);
    let mut stream = join(first.chain(rest), sink());
    let outcome = at_once(start_tls(&mut stream))?;
    let (first, rest) = stream.reader().get_ref();
    assert!(input.len() - first.len() - rest.len() <= 1024);
    match outcome {
        Ok(()) => Ok(()),
        Err(fault) => {
            assert!(!fault.cause.contains(char::is_control));
            bail!(fault.cause)
        }
    }
}

/// Success: bare, and with a text, the operation's name and lengths in the long form.
pub fn seeds() -> Seeds {
    Ok(vec![
        b"\x30\x0c\x02\x01\x01\x78\x07\x0a\x01\x00\x04\x00\x04\x00".into(),
        b"\x30\x84\0\0\0\x2a\x02\x01\x01\x78\x84\0\0\0\x21\x0a\x01\x00\x04\x00\x04\x02ok\
          \x8a\x161.3.6.1.4.1.1466.20037"
            .into(),
    ])
}
