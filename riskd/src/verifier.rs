//! What a device keeps of a directory password.

use argon2::{Algorithm, Argon2, Params, Version};
use policy::Moment;
use protocol::Secret;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

/// The most memory-hard of OWASP's equal minimums. Above 32 MiB glibc also maps the memory
/// afresh for each hash and gives it back, so none of it stays resident.
const COST: Cost = Cost {
    memory_kib: 46 * 1024,
    passes: 1,
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Cost {
    memory_kib: u32,
    passes: u32,
}

type Salt = [u8; 16];

/// An Argon2id hash, and when the directory last vouched for its password.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verifier {
    argon2id: Cost,
    salt: Salt,
    hash: [u8; 32],
    /// Whether the hash is the first half of the run's output. Release 0.1.0 stored all of it.
    #[serde(default)]
    is_half: bool,
    /// The other half, which encrypts the password's rhythm. It is known while the password is.
    #[serde(skip)]
    pub key: Option<Secret>,
    pub confirmed: Moment,
    /// The directory's date for this password. A different one there means that it was replaced.
    pub password_changed: Option<i64>,
}

pub fn new_salt() -> Option<Salt> {
    let mut salt = Salt::default();
    getrandom::fill(&mut salt).ok().map(|()| salt)
}

impl Verifier {
    pub fn with_salt(password: &Secret, salt: Salt) -> Option<Self> {
        let (hash, key) = argon2id(password, &salt, COST, true)?;
        Some(Self {
            argon2id: COST,
            salt,
            hash,
            is_half: true,
            key,
            confirmed: Moment::ZERO,
            password_changed: None,
        })
    }

    /// Keeps the salt of `previous`, so that the key stays, and one run also tells whether the
    /// password is the same.
    pub fn renew(password: &Secret, previous: Option<&Self>) -> Option<(Self, bool)> {
        let salt = previous.map(|previous| previous.salt).or_else(new_salt)?;
        let new = Self::with_salt(password, salt)?;
        let is_same = previous.is_some_and(|previous| match previous.is_half {
            true => previous.hash == new.hash,
            false => previous.opened(password).is_some(),
        });
        Some((new, is_same))
    }

    /// Itself with its key, if this is its password.
    pub fn opened(&self, password: &Secret) -> Option<Self> {
        let (hash, key) = argon2id(password, &self.salt, self.argon2id, self.is_half)?;
        bool::from(hash.ct_eq(&self.hash)).then(|| Self {
            key,
            ..self.clone()
        })
    }

    pub fn is_same_hash(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

fn argon2id(
    password: &Secret,
    salt: &[u8],
    cost: Cost,
    with_key: bool,
) -> Option<([u8; 32], Option<Secret>)> {
    let parameters = Params::new(cost.memory_kib, cost.passes, 1, None).ok()?;
    let mut output = Zeroizing::new(vec![0; if with_key { 64 } else { 32 }]);
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, parameters);
    argon2
        .hash_password_into(password.expose(), salt, &mut output)
        .ok()?;
    let (hash, key) = output.split_first_chunk()?;
    Some((*hash, with_key.then(|| key.into())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verifier_takes_its_own_password_alone_and_is_salted() {
        let password = Secret::from("testpw");
        let (verifier, _) = Verifier::renew(&password, None).unwrap();
        assert!(verifier.opened(&"testpW".into()).is_none());
        assert_eq!(
            Verifier::renew(&password, Some(&verifier)),
            Some((verifier.clone(), true))
        );
        assert_ne!(
            Verifier::renew(&password, None).unwrap().0.hash,
            verifier.hash
        );
    }

    #[test]
    fn the_key_is_not_stored_and_comes_back_with_the_password() {
        let (verifier, _) = Verifier::renew(&"testpw".into(), None).unwrap();
        let stored: Verifier = serde_json::from_value(serde_json::json!(verifier)).unwrap();
        assert_eq!(stored.key, None);
        assert_ne!(verifier.key, Some(verifier.hash.into()));
        assert_eq!(stored.opened(&"testpw".into()), Some(verifier));
    }

    #[test]
    fn a_verifier_of_the_first_release_still_opens() {
        let (hash, _) = argon2id(&"testpw".into(), &[7; 16], COST, false).unwrap();
        let old: Verifier = serde_json::from_value(serde_json::json!({
            "argon2id": COST, "salt": vec![7; 16], "hash": hash,
            "confirmed": Moment::ZERO, "password_changed": null,
        }))
        .unwrap();
        assert_eq!(old.opened(&"testpw".into()).as_ref(), Some(&old));
        assert!(Verifier::renew(&"testpw".into(), Some(&old)).unwrap().1);
        assert!(!Verifier::renew(&"other".into(), Some(&old)).unwrap().1);
    }
}
