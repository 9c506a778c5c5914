//! How a sender shows that it has a webhook's token. None is taken from the address, which proxies log.

use axum::http::HeaderMap;
use pinchbot_base::{hash::hex, secrets::are_equal};
use ring::hmac;
use secrecy::{ExposeSecret, SecretString};

const TOKEN_HEADERS: [&str; 2] = ["x-openclaw-token", "x-gitlab-token"];
/// GitHub's header, which holds `sha256=` and the body's HMAC in hexadecimal.
const SIGNATURE_HEADER: &str = "x-hub-signature-256";

pub(super) enum Credential<'a> {
    /// The request has the right token.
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
        are_equal(given, &format!("sha256={}", hex(signature)))
    }
}
