//! Keeps tokens and keys out of logs, tool results and outgoing text, and compares them safely.
//!
//! The list is global because the log is: every line of it passes through [`scrub`].

use std::{
    borrow::Cow,
    sync::{PoisonError, RwLock},
};

use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

/// Anything shorter is a stand-in such as `not-needed`, and scrubbing it would mangle ordinary text.
const MIN_LENGTH: usize = 12;

static KNOWN: RwLock<Vec<SecretString>> = RwLock::new(Vec::new());

pub fn register(secret: &SecretString) {
    // The part before a colon or space (a bot's id, `Bearer`) is public, and the rest may appear without it.
    let core = secret.expose_secret().trim().rsplit([':', ' ']).next().filter(|core| core.len() >= MIN_LENGTH);
    let value = core.unwrap_or(secret.expose_secret());
    if value.len() >= MIN_LENGTH && scrub(value) != "[secret]" {
        KNOWN.write().unwrap_or_else(PoisonError::into_inner).push(value.into());
    }
}

/// For a secret that no longer opens anything. A token that is replaced every hour would otherwise fill the list.
pub fn forget(secret: &SecretString) {
    let is_its_core = |known: &SecretString| secret.expose_secret().ends_with(known.expose_secret());
    KNOWN.write().unwrap_or_else(PoisonError::into_inner).retain(|known| !is_its_core(known));
}

pub fn scrub(text: &str) -> Cow<'_, str> {
    let known = KNOWN.read().unwrap_or_else(PoisonError::into_inner);
    known.iter().map(ExposeSecret::expose_secret).fold(text.into(), |text, secret| {
        if text.contains(secret) { text.replace(secret, "[secret]").into() } else { text }
    })
}

/// Compares in constant time, so that the time taken does not show how much of a guess is right.
pub fn are_equal(given: &str, expected: &str) -> bool {
    given.as_bytes().ct_eq(expected.as_bytes()).into()
}

/// Takes the variables that hold a secret out of a command's environment.
pub fn remove_from_env(command: &mut tokio::process::Command) {
    for (name, _) in std::env::vars_os().filter(|(_, value)| value.to_str().is_some_and(|it| scrub(it) != it)) {
        command.env_remove(name);
    }
    command.env_remove("DATABASE_URL");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_hidden_with_or_without_its_public_half() {
        register(&"4242:scrub-me-0123456789".into());
        register(&"ollama".into());
        assert_eq!(scrub("/bot4242%3Ascrub-me-0123456789/getMe"), "/bot4242%3A[secret]/getMe");
        assert_eq!(scrub("ollama is local"), "ollama is local");
    }
}
