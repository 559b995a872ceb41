//! The file that carries a profile to another device, encrypted under a passphrase.

use crate::sealed::{seal, unseal};
use crate::verifier::{self, Verifier};
use anyhow::{Context, bail, ensure};
use protocol::Secret;
use serde::{Deserialize, Serialize};
use signals::Profile;
use zeroize::Zeroizing;

const MAGIC: &[u8] = b"riskauth export\n";
/// It also fixes the cost of the passphrase's hash.
const VERSION: u8 = 1;

/// One user's profile on its way.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Export {
    /// Whose it is.
    pub user: String,
    /// As [`Profile::to_bytes`] gives it.
    pub profile: Vec<u8>,
}

/// An export's file, found to be one but not yet opened.
pub struct Sealed<'a> {
    salt: [u8; 16],
    content: &'a [u8],
}

impl Export {
    /// No file is larger: a profile, and its padding.
    pub const MAX_BYTES: u64 = Profile::MAX_BYTES as u64 + (1 << 18);

    /// The file's content.
    pub fn seal(&self, passphrase: &Secret) -> anyhow::Result<Vec<u8>> {
        let salt = verifier::new_salt().context("the kernel gives no random bytes")?;
        let plain = Zeroizing::new(postcard::to_vec(self)?);
        let content = seal(&key(passphrase, salt)?, &plain).context("cannot encrypt")?;
        Ok([MAGIC, &[VERSION], &salt, &content].concat())
    }
}

impl<'a> Sealed<'a> {
    /// Checks what can be checked without the passphrase.
    pub fn parse(bytes: &'a [u8]) -> anyhow::Result<Self> {
        let Some([version, rest @ ..]) = bytes.strip_prefix(MAGIC) else {
            bail!("it is not a file from `riskctl export`");
        };
        ensure!(
            *version == VERSION,
            "it has format {version}, and this riskauth reads format {VERSION}"
        );
        let (&salt, content) = rest.split_first_chunk().context("it is cut short")?;
        Ok(Self { salt, content })
    }

    /// Decrypts it.
    pub fn open(&self, passphrase: &Secret) -> anyhow::Result<Export> {
        let plain = unseal(&key(passphrase, self.salt)?, self.content)
            .context("the passphrase is wrong, or the file is damaged")?;
        postcard::from_bytes(&plain).context("the file is damaged")
    }
}

fn key(passphrase: &Secret, salt: [u8; 16]) -> anyhow::Result<Secret> {
    let key = Verifier::with_salt(passphrase, salt).and_then(|verifier| verifier.key);
    key.context("cannot hash the passphrase")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open(bytes: &[u8], passphrase: &str) -> anyhow::Result<Export> {
        Sealed::parse(bytes)?.open(&passphrase.into())
    }

    #[test]
    fn only_the_whole_file_and_its_passphrase_give_the_profile() {
        let export = Export {
            user: "officer1".into(),
            profile: vec![7; Profile::MAX_BYTES / 20],
        };
        let mut file = export.seal(&"right".into()).unwrap();
        assert!(!file.windows(8).any(|part| part == b"officer1"));
        assert_eq!(open(&file, "right").unwrap(), export);
        assert!(open(&file, "wrong").is_err());
        assert!(open(&file[..file.len() - 1], "right").is_err());
        assert!(open(&file[..20], "right").is_err());
        file[MAGIC.len()] = 2;
        let complaint = open(&file, "right").unwrap_err().to_string();
        assert!(complaint.contains("format 2"), "{complaint}");
    }

    /// A dearer hash for passwords must not close the files that people have.
    #[test]
    fn the_key_of_format_1_stays() {
        let key = key(&"passphrase".into(), [1; 16]).unwrap();
        assert_eq!(key.expose()[..4], [79, 200, 195, 6]);
    }
}
