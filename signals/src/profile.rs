//! What is known of one user, and its stored form.

use crate::{heart, motion, password, rows, typing};
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;

const MAGIC: &[u8] = b"riskauth profile\n";
const VERSION: u8 = 1;
const MOTION: &str = "motion";
const PASSWORD: &str = "password";
const TYPING: &str = "typing";
const HEART: &str = "heart";
const ROWS: &str = "rows";
/// Of the other sections. Release 0.1.0 wrote none.
const CHECKSUM: &str = "checksum";

/// Each signal has a section under its name, so that adding one needs no new version.
type Sections<'a> = BTreeMap<&'a str, &'a [u8]>;

/// What the signals have learnt of one user.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// How they move.
    pub motion: motion::Template,
    /// How they hold the device, and in what air.
    pub rows: rows::Template,
    /// How they type their password. riskd stores this apart, encrypted.
    pub password: password::Template,
    /// How they type.
    pub typing: typing::Template,
    /// How their heart beats.
    pub heart: heart::Template,
}

/// Why stored bytes are not a profile.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ProfileError {
    /// It is over [`Profile::MAX_BYTES`].
    #[error("a profile is at most {} bytes", Profile::MAX_BYTES)]
    TooLarge,
    /// It is some other file.
    #[error("not a riskauth profile")]
    NotAProfile,
    /// Another release wrote it.
    #[error("the profile has format {0}, and this riskauth reads format {VERSION}")]
    Version(u8),
    /// It is cut short, fails its checksum or holds impossible values.
    #[error("the profile is damaged")]
    Damaged,
}

impl Profile {
    /// No stored profile is larger.
    pub const MAX_BYTES: usize = 4_000_000;

    /// The stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        let sections = [
            (MOTION, self.motion.to_bytes()),
            (ROWS, pack(&self.rows)),
            (PASSWORD, pack(&self.password)),
            (TYPING, pack(&self.typing)),
            (HEART, pack(&self.heart)),
        ];
        let mut sections: Sections = sections
            .iter()
            .map(|(name, bytes)| (*name, bytes.as_slice()))
            .collect();
        let checksum = checksum(&sections);
        sections.insert(CHECKSUM, &checksum);
        // Writing a map of bytes to memory cannot fail.
        let body = postcard::to_vec(&sections).unwrap_or_default();
        [MAGIC, &[VERSION], &body].concat()
    }

    /// Checks and loads the stored form. A signal without a section starts blank.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ProfileError> {
        if bytes.len() > Self::MAX_BYTES {
            return Err(ProfileError::TooLarge);
        }
        let body = match bytes.strip_prefix(MAGIC) {
            Some([VERSION, body @ ..]) => body,
            Some([version, ..]) => return Err(ProfileError::Version(*version)),
            _ => return Err(ProfileError::NotAProfile),
        };
        let mut sections: Sections =
            postcard::from_bytes_exact(body).map_err(|_| ProfileError::Damaged)?;
        let stored = sections.remove(CHECKSUM);
        if stored.is_some_and(|stored| stored != checksum(&sections)) {
            return Err(ProfileError::Damaged);
        }
        let section = |name| sections.get(name).copied().unwrap_or_default();
        let motion = motion::Template::from_bytes(section(MOTION)).ok_or(ProfileError::Damaged)?;
        Ok(Self {
            motion,
            rows: unpack(section(ROWS))?,
            password: unpack(section(PASSWORD))?,
            typing: unpack(section(TYPING))?,
            heart: unpack(section(HEART))?,
        })
    }
}

/// One flipped bit can leave possible values, which would then judge the owner.
fn checksum(sections: &Sections) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    for (name, bytes) in sections {
        hasher.update(name.as_bytes());
        hasher.update(bytes);
    }
    hasher.finalize().to_le_bytes()
}

/// A blank template takes no room.
fn pack<T: Serialize + Default + PartialEq>(template: &T) -> Vec<u8> {
    let learnt = Some(template).filter(|template| **template != T::default());
    learnt
        .and_then(|template| postcard::to_vec(template).ok())
        .unwrap_or_default()
}

fn unpack<T: DeserializeOwned + Default>(section: &[u8]) -> Result<T, ProfileError> {
    match section {
        [] => Ok(T::default()),
        _ => postcard::from_bytes_exact(section).map_err(|_| ProfileError::Damaged),
    }
}
