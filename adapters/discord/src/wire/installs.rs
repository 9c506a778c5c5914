//! Whether an application is installed in a server, by a user, or both.

use serde::{Deserialize, de::IgnoredAny};

/// An object with a key for each kind of install that applies.
#[derive(Default, Deserialize)]
pub(crate) struct Installs {
    #[serde(rename = "0")]
    server: Option<IgnoredAny>,
    #[serde(rename = "1")]
    user: Option<IgnoredAny>,
}

impl Installs {
    pub fn has_user(&self) -> bool {
        self.user.is_some()
    }

    pub fn has_only_user(&self) -> bool {
        self.has_user() && self.server.is_none()
    }
}
