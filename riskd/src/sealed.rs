//! Authenticated encryption of what is stored or carried.

use chacha20poly1305::aead::{Aead, KeyInit};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use protocol::Secret;
use zeroize::Zeroizing;

/// The size of a template would tell the length of its password.
const PADDED_TO: usize = 1 << 17;

/// A random nonce, then the encrypted length, content and padding.
pub fn seal(key: &Secret, plain: &[u8]) -> Option<Vec<u8>> {
    let mut nonce = XNonce::default();
    getrandom::fill(&mut nonce).ok()?;
    let length = u32::try_from(plain.len()).ok()?.to_le_bytes();
    let mut padded = Zeroizing::new(vec![
        0;
        (length.len() + plain.len()).next_multiple_of(PADDED_TO)
    ]);
    padded
        .iter_mut()
        .zip(length.iter().chain(plain))
        .for_each(|(to, from)| *to = *from);
    let sealed = XChaCha20Poly1305::new_from_slice(key.expose())
        .ok()?
        .encrypt(&nonce, &padded[..])
        .ok()?;
    Some([&nonce[..], &sealed].concat())
}

pub fn unseal(key: &Secret, sealed: &[u8]) -> Option<Zeroizing<Vec<u8>>> {
    let (nonce, sealed) = sealed.split_first_chunk()?;
    let cipher = XChaCha20Poly1305::new_from_slice(key.expose()).ok()?;
    let padded = Zeroizing::new(cipher.decrypt(&XNonce::from(*nonce), sealed).ok()?);
    let (length, rest) = padded.split_first_chunk()?;
    Some(Zeroizing::new(
        rest.get(..u32::from_le_bytes(*length) as usize)?.into(),
    ))
}
