//! Marks text that a person chose.

use serde::{Deserialize, Serialize};

/// Text that a person chose. It has no `Display`, so it cannot slip into a prompt or notice unencoded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Untrusted(String);

impl Untrusted {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn as_typed(&self) -> &str {
        &self.0
    }
}
