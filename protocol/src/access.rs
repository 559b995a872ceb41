//! The words of a request for access.

use crate::display_as_serialized;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

/// What a request would do to a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Read it.
    #[serde(alias = "read")]
    View,
    /// Add to it.
    Create,
    /// Change it.
    #[serde(alias = "write")]
    Modify,
    /// Remove it.
    Delete,
}

/// How risky a request is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Band {
    /// By default, up to 0.3.
    Low,
    /// Up to 0.5.
    Moderate,
    /// The rest.
    High,
}

/// What a request gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    /// Yes.
    Allow,
    /// Yes, once the password has been given again.
    Ask,
    /// No.
    Refuse,
}

display_as_serialized!(Action, Band, Response);

impl std::str::FromStr for Action {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.to_lowercase().into_deserializer())
    }
}
