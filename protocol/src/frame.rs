//! The socket's framing: one JSON document a line, in buffers that are wiped.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, Cursor, Write};
use zeroize::Zeroizing;

/// The longest line, with its newline.
pub const MAX_LEN: usize = 16384;

/// Writes a message as one line.
pub fn encode(message: &impl Serialize) -> io::Result<Zeroizing<Vec<u8>>> {
    let mut line = Zeroizing::new(vec![0; MAX_LEN]);
    let mut cursor = Cursor::new(line.as_mut_slice());
    serde_json::to_writer(&mut cursor, message)?;
    cursor.write_all(b"\n")?;
    let length = cursor.position() as usize;
    line.truncate(length);
    Ok(line)
}

/// Collects messages from however many reads they take.
pub struct Decoder {
    buffer: Zeroizing<Vec<u8>>,
    filled: usize,
}

impl Default for Decoder {
    fn default() -> Self {
        Self {
            buffer: Zeroizing::new(vec![0; MAX_LEN]),
            filled: 0,
        }
    }
}

impl Decoder {
    /// Where the next read goes.
    pub fn space(&mut self) -> &mut [u8] {
        self.buffer.get_mut(self.filled..).unwrap_or_default()
    }

    /// Accounts for a read of `count` bytes.
    pub fn fill(&mut self, count: usize) -> io::Result<()> {
        self.filled += count;
        (count > 0)
            .then_some(())
            .ok_or(io::ErrorKind::UnexpectedEof.into())
    }

    /// The next message, if its line is complete.
    pub fn take<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let filled = self.buffer.get_mut(..self.filled).unwrap_or_default();
        let Some(end) = filled.iter().position(|&byte| byte == b'\n') else {
            let too_long = || {
                io::Error::new(
                    io::ErrorKind::InvalidData,
                    format!("message longer than {MAX_LEN} bytes"),
                )
            };
            return (self.filled < MAX_LEN).then_some(None).ok_or_else(too_long);
        };
        let (line, _) = filled.split_at_mut(end + 1);
        let message = serde_json::from_slice(line);
        line.fill(0);
        filled.rotate_left(end + 1);
        self.filled -= end + 1;
        Ok(Some(message?))
    }

    /// [`fill`](Self::fill) and then [`take`](Self::take), where only one message is under way.
    pub fn advance<T: DeserializeOwned>(&mut self, count: usize) -> io::Result<Option<T>> {
        self.fill(count)?;
        self.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Secret;
    use crate::socket::{Attempt, Request};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    fn decode(bytes: &[u8], chunk: usize) -> io::Result<Option<Request>> {
        let mut decoder = Decoder::default();
        for mut piece in bytes.chunks(chunk) {
            let count = io::Read::read(&mut piece, decoder.space())?;
            if let Some(message) = decoder.advance(count)? {
                return Ok(Some(message));
            }
        }
        Ok(None)
    }

    fn authenticate(user: String, password: Vec<u8>) -> Request {
        Request::Authenticate {
            attempt: Attempt {
                user,
                ..Attempt::default()
            },
            password: password.into(),
        }
    }

    #[test]
    fn an_endless_line_is_refused() {
        let error = decode(&[b' '; 2 * MAX_LEN], 1000).unwrap_err();
        assert!(error.to_string().contains("longer than"));
    }

    #[test]
    fn an_overlong_password_is_refused() {
        let request = authenticate("a".into(), vec![b'x'; Secret::MAX_LEN + 1]);
        let error = decode(&encode(&request).unwrap(), MAX_LEN).unwrap_err();
        assert!(error.to_string().contains("at most 512 bytes"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_request_survives_any_split(
            user in ".{0,64}",
            password in prop::collection::vec(any::<u8>(), 0..=Secret::MAX_LEN),
            chunk in 1..300usize,
        ) {
            let request = authenticate(user, password);
            prop_assert_eq!(decode(&encode(&request).unwrap(), chunk).unwrap(), Some(request));
        }

        #[test]
        fn noise_is_never_a_request(noise in prop::collection::vec(any::<u8>(), 0..200)) {
            prop_assert!(!matches!(decode(&noise, 7), Ok(Some(_))));
        }
    }
}
