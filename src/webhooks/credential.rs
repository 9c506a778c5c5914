//! How a sender shows that it has a webhook's token. None is taken from the address, which proxies log.

use axum::http::HeaderMap;
use ring::hmac;
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

const TOKEN_HEADERS: [&str; 2] = ["x-openclaw-token", "x-gitlab-token"];
/// GitHub's, which holds `sha256=` and the body's HMAC in hexadecimal.
const SIGNATURE_HEADER: &str = "x-hub-signature-256";

pub(super) enum Credential<'a> {
    /// The right one.
    Token,
    /// It can be checked only once the body has been read.
    Signature { given: &'a str, token: &'a SecretString },
}

impl<'a> Credential<'a> {
    /// `None` if the headers hold neither the token nor a signature.
    pub fn read(headers: &'a HeaderMap, token: &'a SecretString) -> Option<Self> {
        let header = |name: &str| str::from_utf8(headers.get(name)?.as_bytes()).ok();
        let authorization = header("authorization").and_then(|value| value.split_once(' '));
        let bearer = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map(|(_, given)| given);
        let mut given = bearer.into_iter().chain(TOKEN_HEADERS.into_iter().filter_map(header));
        if given.any(|given| are_equal(given.trim(), token.expose_secret())) {
            return Some(Self::Token);
        }
        header(SIGNATURE_HEADER).map(|given| Self::Signature { given, token })
    }

    pub fn covers(&self, body: &[u8]) -> bool {
        let Self::Signature { given, token } = self else { return true };
        let signature = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, token.expose_secret().as_bytes()), body);
        let digits: String = signature.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        are_equal(given, &format!("sha256={digits}"))
    }
}

/// The time that it takes does not show how much of a guess is right.
fn are_equal(given: &str, expected: &str) -> bool {
    given.as_bytes().ct_eq(expected.as_bytes()).into()
}
