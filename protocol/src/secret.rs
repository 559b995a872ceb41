//! Passwords in memory.

use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use std::fmt;
use subtle::ConstantTimeEq;
use zeroize::Zeroize;

/// A password: wiped when dropped and never printed.
///
/// It is bytes, because a local account's password need not be UTF-8.
#[derive(Clone, Eq, Serialize)]
#[serde(transparent)]
pub struct Secret(Vec<u8>);

impl Secret {
    /// The longest password, in bytes: libpam's own limit on a reply.
    pub const MAX_LEN: usize = 512;

    /// The password itself.
    pub fn expose(&self) -> &[u8] {
        &self.0
    }

    /// Whether nothing was typed.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl<T: Into<Vec<u8>>> From<T> for Secret {
    fn from(bytes: T) -> Self {
        Self(bytes.into())
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.0.ct_eq(&other.0).into()
    }
}

impl Drop for Secret {
    fn drop(&mut self) {
        self.0.zeroize();
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // A vector that grew would leave copies of the password in freed memory.
        deserializer.deserialize_seq(Self(Vec::with_capacity(Self::MAX_LEN)))
    }
}

impl<'de> Visitor<'de> for Secret {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a password of at most {} bytes", Self::MAX_LEN)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut bytes: A) -> Result<Self, A::Error> {
        while let Some(byte) = bytes.next_element()? {
            if self.0.len() == Self::MAX_LEN {
                return Err(A::Error::invalid_length(Self::MAX_LEN + 1, &self));
            }
            self.0.push(byte);
        }
        Ok(self)
    }
}
