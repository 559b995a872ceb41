//! PLACEHOLDER

use serde::{Deserialize, Serialize};

/// What the `typing` signal has learnt of one person.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Template(pub u32);
