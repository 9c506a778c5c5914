//! Turns addresses, as people write them, into endpoints.

use url::{Host, Url};

use crate::{
    presets::{GOOGLE, PRESETS},
    protocol::Protocol,
};

const OLLAMA_PORT: u16 = 11434;

/// Completes a base URL to the protocol's endpoint.
pub(super) fn endpoint(base_url: &str, protocol: Protocol, gemini: bool) -> Option<Url> {
    let mut url = Url::parse(base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    if !path.ends_with(protocol.path()) {
        let missing = missing_version(&url, protocol, gemini);
        url.set_path(&format!("{path}{missing}{}", protocol.path()));
    }
    Some(url)
}

/// Returns the API version that a base URL lacks. It adds `/v1` only where no server could mean otherwise, since some
/// use `/v4` or nothing at all.
fn missing_version(base_url: &Url, protocol: Protocol, gemini: bool) -> &'static str {
    let path = base_url.path().trim_end_matches('/');
    if gemini && path.is_empty() {
        return "/v1beta/openai";
    }
    if gemini && path.ends_with("/v1beta") {
        return "/openai";
    }
    if path.ends_with("/v1") {
        return "";
    }
    let with_v1 = format!("{}{path}/v1", base_url.origin().ascii_serialization());
    let is_preset = PRESETS.iter().any(|preset| preset.base_url == with_v1);
    if protocol == Protocol::Messages || path.is_empty() || is_preset { "/v1" } else { "" }
}

/// Returns the endpoint at `path` on the same API root as Chat Completions. `base_url` may already end in `path`.
pub(super) fn beside_chat(base_url: &str, path: &str, gemini: bool) -> Option<Url> {
    let mut url = endpoint(base_url, Protocol::Chat, gemini)?;
    let root = url.path().strip_suffix(Protocol::Chat.path())?;
    let root = [path, Protocol::Responses.path()].iter().find_map(|path| root.strip_suffix(path)).unwrap_or(root);
    url.set_path(&format!("{root}{path}"));
    Some(url)
}

pub(super) fn is_gemini(base_url: &str) -> bool {
    let origin = |url| Url::parse(url).map(|url| url.origin());
    origin(base_url) == origin(GOOGLE.base_url)
}

/// `OLLAMA_HOST` is also what the server listens on, so it may lack scheme, host or port, or say `0.0.0.0`.
pub(super) fn ollama_url(host: &str) -> Option<Url> {
    let mut url = if host.contains("://") {
        Url::parse(host).ok()?
    } else {
        let filler = if host.starts_with(':') { "127.0.0.1" } else { "" };
        // The scheme `tcp` has no default port, so a written `:80` is not lost.
        let written = Url::parse(&format!("tcp://{filler}{host}")).ok()?;
        let port = written.port().unwrap_or(OLLAMA_PORT);
        Url::parse(&format!("http://{}:{port}{}", written.host_str()?, written.path())).ok()?
    };
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    Some(url)
}

/// Whether the server is on this machine or its network, where a model may take minutes to load and to read a prompt.
pub fn is_nearby(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_private(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        Some(Host::Domain(name)) => !name.contains('.') || name.ends_with(".local") || name.ends_with(".internal"),
        None => false,
    }
}

/// Whether the server is taken to be the owner's. No hosted provider serves plain HTTP, so any such address counts.
pub fn is_private(url: &Url) -> bool {
    let is_private_name =
        |host: &str| [".lan", ".home.arpa", ".localhost", ".ts.net"].iter().any(|it| host.ends_with(it));
    url.scheme() != "https" || is_nearby(url) || url.domain().is_some_and(is_private_name)
}

#[cfg(test)]
mod tests {
    use super::{Protocol::*, *};

    #[test]
    fn a_base_url_works_however_much_of_it_is_written() {
        let cases = [
            ("http://box:8080", Chat, "http://box:8080/v1/chat/completions"),
            ("http://box:8080/v1/", Chat, "http://box:8080/v1/chat/completions"),
            ("http://box/v1/chat/completions", Chat, "http://box/v1/chat/completions"),
            ("https://a.example/paas/v4", Chat, "https://a.example/paas/v4/chat/completions"),
            ("https://openrouter.ai/api", Chat, "https://openrouter.ai/api/v1/chat/completions"),
            ("https://a.example/v1?api-version=2", Responses, "https://a.example/v1/responses?api-version=2"),
            ("https://a.example/anthropic/", Messages, "https://a.example/anthropic/v1/messages"),
            ("https://a.example/v1", Messages, "https://a.example/v1/messages"),
        ];
        for (base, protocol, expected) in cases {
            assert_eq!(endpoint(base, protocol, false).unwrap().as_str(), expected);
        }
        for base in ["https://g.example", "https://g.example/v1beta", "https://g.example/v1beta/openai/"] {
            assert_eq!(endpoint(base, Chat, true).unwrap().path(), "/v1beta/openai/chat/completions");
        }
        assert_eq!(endpoint("localhost:8080", Chat, false), None);
    }

    #[test]
    fn ollama_host_is_read_as_people_type_it() {
        let cases = [
            ("0.0.0.0", "http://127.0.0.1:11434/"),
            (":8000", "http://127.0.0.1:8000/"),
            ("box", "http://box:11434/"),
            ("box:80", "http://box/"),
            ("[::1]:9", "http://[::1]:9/"),
            ("http://0.0.0.0:11434/", "http://127.0.0.1:11434/"),
            ("https://a.example", "https://a.example/"),
        ];
        for (host, expected) in cases {
            assert_eq!(ollama_url(host).unwrap().as_str(), expected);
        }
    }
}
