//! What a device keeps of a directory password.

use argon2::{Algorithm, Argon2, Params, Version};
use policy::Moment;
use protocol::Secret;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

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

/// An Argon2id hash, and when the directory last vouched for its password.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verifier {
    argon2id: Cost,
    salt: [u8; 16],
    hash: [u8; 32],
    pub confirmed: Moment,
    /// The directory's date for this password. A different one there means that it was replaced.
    pub password_changed: Option<i64>,
}

impl Verifier {
    /// Keeps the salt of `previous`, so that one run also tells whether the password is the same.
    pub fn new(password: &Secret, previous: Option<&Self>) -> Option<Self> {
        let mut salt = previous.map(|previous| previous.salt).unwrap_or_default();
        if previous.is_none() {
            getrandom::fill(&mut salt).ok()?;
        }
        let hash = argon2id(password, &salt, COST)?;
        Some(Self {
            argon2id: COST,
            salt,
            hash,
            confirmed: Moment::ZERO,
            password_changed: None,
        })
    }

    pub fn matches(&self, password: &Secret) -> bool {
        argon2id(password, &self.salt, self.argon2id)
            .is_some_and(|hash| hash.ct_eq(&self.hash).into())
    }

    pub fn is_of_same_password(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

fn argon2id(password: &Secret, salt: &[u8], cost: Cost) -> Option<[u8; 32]> {
    let parameters = Params::new(cost.memory_kib, cost.passes, 1, None).ok()?;
    let mut hash = [0; 32];
    let argon2 = Argon2::new(Algorithm::Argon2id, Version::V0x13, parameters);
    argon2
        .hash_password_into(password.expose(), salt, &mut hash)
        .ok()?;
    Some(hash)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verifier_takes_its_own_password_alone_and_is_salted() {
        let password = Secret::from("testpw");
        let verifier = Verifier::new(&password, None).unwrap();
        assert!(verifier.matches(&password));
        assert!(!verifier.matches(&"testpW".into()));
        assert!(
            Verifier::new(&password, Some(&verifier))
                .unwrap()
                .is_of_same_password(&verifier)
        );
        assert_ne!(Verifier::new(&password, None).unwrap().hash, verifier.hash);
    }
}
