//! Messages over TCP, under the Noise protocol.
//!
//! Each connection has keys of its own and numbers its messages, so none can be replayed.

use super::Key;
use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;
use snow::{Builder, HandshakeState, TransportState};
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

const PAIRED: &str = "Noise_NNpsk0_25519_ChaChaPoly_BLAKE2s";
/// Encrypted, but with nobody in particular until the codes have been compared.
const UNPAIRED: &str = "Noise_NN_25519_ChaChaPoly_BLAKE2s";
/// The version of the messages.
const PROLOGUE: &[u8] = b"riskauth companion 1";
const MAX_LEN: usize = 16384;
const PATIENCE: Duration = Duration::from_secs(4);

/// An encrypted connection.
pub struct Channel {
    stream: TcpStream,
    noise: TransportState,
    /// The same at both ends, unless someone sits between them.
    pub(super) fingerprint: Vec<u8>,
    /// How long a message may take to come.
    pub patience: Duration,
}

impl Channel {
    /// Connects to `HOST:PORT`. Without a key it is for pairing.
    pub fn connect(address: impl ToSocketAddrs, key: Option<&Key>) -> anyhow::Result<Self> {
        let mut last = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in address.to_socket_addrs()? {
            last = last.or_else(|_| TcpStream::connect_timeout(&address, PATIENCE));
        }
        Self::greet(last?, key)
    }

    /// The handheld's side of the handshake.
    pub fn greet(stream: TcpStream, key: Option<&Key>) -> anyhow::Result<Self> {
        let mut noise = builder(key)?.build_initiator()?;
        write(&stream, |out| noise.write_message(&[], out))?;
        let answer = read(&stream, PATIENCE).context("it does not accept this handheld")?;
        noise
            .read_message(&answer, &mut [])
            .ok()
            .context("it is not the paired device")?;
        Self::new(stream, noise)
    }

    /// Answers a handheld that has one of these keys, and says which.
    pub fn accept<'a>(
        stream: TcpStream,
        keys: impl IntoIterator<Item = Option<&'a Key>>,
    ) -> anyhow::Result<(Self, Option<&'a Key>)> {
        let greeting = read(&stream, PATIENCE)?;
        let fits = |key| {
            let mut noise = builder(key).ok()?.build_responder().ok()?;
            noise
                .read_message(&greeting, &mut [])
                .ok()
                .map(|_| (noise, key))
        };
        let (mut noise, key) = keys
            .into_iter()
            .find_map(fits)
            .context("it is not paired")?;
        write(&stream, |out| noise.write_message(&[], out))?;
        Ok((Self::new(stream, noise)?, key))
    }

    fn new(stream: TcpStream, noise: HandshakeState) -> anyhow::Result<Self> {
        // Only speed depends on it.
        let _ = stream.set_nodelay(true);
        stream.set_write_timeout(Some(PATIENCE))?;
        let fingerprint = noise.get_handshake_hash().into();
        Ok(Self {
            stream,
            noise: noise.into_transport_mode()?,
            fingerprint,
            patience: PATIENCE,
        })
    }

    /// Sends one message.
    pub fn send(&mut self, message: &impl Serialize) -> anyhow::Result<()> {
        let plain = postcard::to_vec(message)?;
        write(&self.stream, |out| self.noise.write_message(&plain, out))
    }

    /// Waits for the next one.
    pub fn receive<T: DeserializeOwned>(&mut self) -> anyhow::Result<T> {
        let sealed = read(&self.stream, self.patience)?;
        let mut plain = vec![0; sealed.len()];
        let length = self.noise.read_message(&sealed, &mut plain);
        plain.truncate(length.ok().context("a message was forged or replayed")?);
        Ok(postcard::from_bytes(&plain)?)
    }
}

fn builder(key: Option<&Key>) -> Result<Builder<'_>, snow::Error> {
    let builder = match key {
        Some(key) => Builder::new(PAIRED.parse()?).psk(0, key)?,
        None => Builder::new(UNPAIRED.parse()?),
    };
    builder.prologue(PROLOGUE)
}

/// A frame is two bytes of length, and then its content.
fn write(
    mut stream: &TcpStream,
    seal: impl FnOnce(&mut [u8]) -> Result<usize, snow::Error>,
) -> anyhow::Result<()> {
    let mut frame = vec![0; MAX_LEN];
    let length = seal(&mut frame)?;
    frame.truncate(length);
    Ok(stream.write_all(&[&u16::try_from(length)?.to_be_bytes(), frame.as_slice()].concat())?)
}

fn read(stream: &TcpStream, patience: Duration) -> anyhow::Result<Vec<u8>> {
    let mut stream = Hurried(stream, Instant::now() + patience);
    let worded = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => anyhow!("the other end hung up"),
        io::ErrorKind::WouldBlock => anyhow!("no answer came in time"),
        _ => error.into(),
    };
    let mut length = [0; 2];
    stream.read_exact(&mut length).map_err(worded)?;
    let length = u16::from_be_bytes(length).into();
    ensure!(length <= MAX_LEN, "a message is at most {MAX_LEN} bytes");
    let mut frame = vec![0; length];
    stream.read_exact(&mut frame).map_err(worded)?;
    Ok(frame)
}

/// One deadline for all of a frame, so that a trickle of bytes cannot keep it open.
struct Hurried<'a>(&'a TcpStream, Instant);

impl Read for Hurried<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self
            .1
            .checked_duration_since(Instant::now())
            .filter(|left| !left.is_zero());
        self.0
            .set_read_timeout(Some(left.ok_or(io::ErrorKind::WouldBlock)?))?;
        self.0.read(buffer)
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::net::TcpListener;

    /// The handheld's end, and the companion's.
    pub fn ends(key: Option<&Key>, known: &[Option<&Key>]) -> [anyhow::Result<Channel>; 2] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        std::thread::scope(|scope| {
            let handheld = scope.spawn(|| Channel::connect(address, key));
            let companion = Channel::accept(listener.accept().unwrap().0, known.iter().copied());
            [
                handheld.join().unwrap(),
                companion.map(|(channel, _)| channel),
            ]
        })
    }

    fn paired() -> [Channel; 2] {
        ends(Some(&[2; 32]), &[Some(&[1; 32]), Some(&[2; 32])]).map(Result::unwrap)
    }

    #[test]
    fn another_key_or_none_is_refused_at_both_ends() {
        for key in [Some(&[2; 32]), None] {
            assert!(ends(key, &[Some(&[1; 32])]).iter().all(Result::is_err));
        }
    }

    #[test]
    fn an_overlong_frame_is_refused_by_its_length_alone() {
        let [mut handheld, mut companion] = paired();
        let length = (MAX_LEN as u16 + 1).to_be_bytes();
        companion.stream.write_all(&length).unwrap();
        let error = handheld.receive::<()>().unwrap_err();
        assert!(error.to_string().contains("at most 16384 bytes"));
    }

    #[test]
    fn a_message_is_hidden_and_opens_only_once_and_only_on_its_own_connection() {
        let ([mut handheld, mut companion], [other, mut elsewhere]) = (paired(), paired());
        handheld.send(&"plain words").unwrap();
        let sealed = read(&companion.stream, PATIENCE).unwrap();
        assert!(!sealed.windows(5).any(|part| part == b"plain"));
        let frame = [&(sealed.len() as u16).to_be_bytes(), sealed.as_slice()].concat();
        for mut stream in [&handheld.stream, &handheld.stream, &other.stream] {
            stream.write_all(&frame).unwrap();
        }
        assert_eq!(companion.receive::<String>().unwrap(), "plain words");
        for end in [&mut companion, &mut elsewhere] {
            assert!(
                end.receive::<String>()
                    .unwrap_err()
                    .to_string()
                    .contains("replayed")
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 32, ..Default::default() })]

        #[test]
        fn stray_bytes_are_an_error_and_no_sealed_message_panics(bytes in any::<Vec<u8>>()) {
            let [mut handheld, mut companion] = paired();
            write(&companion.stream, |out| companion.noise.write_message(&bytes, out)).unwrap();
            let samples = handheld.receive::<Vec<crate::companion::Sample>>();
            prop_assert!(samples.unwrap_or_default().len() <= bytes.len());
            companion.stream.write_all(&bytes).unwrap();
            drop(companion);
            prop_assert!(handheld.receive::<()>().is_err());
        }
    }
}
