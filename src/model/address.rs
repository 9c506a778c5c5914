//! Turns addresses, as people write them, into endpoints.

use url::{Host, Url};

use crate::{
    presets::{GOOGLE, PRESETS},
    protocol::Protocol,
};

const OLLAMA_PORT: u16 = 11434;

/// `/v1` is added only where no server could mean otherwise, since some use `/v4` or nothing at all.
pub(super) fn endpoint(base_url: &str, protocol: Protocol, gemini: bool) -> Option<Url> {
    let mut url = Url::parse(base_url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let path = url.path().trim_end_matches('/');
    if !path.ends_with(protocol.path()) {
        let with_v1 = format!("{}{path}/v1", url.origin().ascii_serialization());
        let missing = match protocol {
            _ if gemini && path.is_empty() => "/v1beta/openai",
            _ if gemini && path.ends_with("/v1beta") => "/openai",
            _ if path.ends_with("/v1") => "",
            Protocol::Messages => "/v1",
            _ if path.is_empty() || PRESETS.iter().any(|preset| preset.base_url == with_v1) => "/v1",
            _ => "",
        };
        url.set_path(&format!("{path}{missing}{}", protocol.path()));
    }
    Some(url)
}

/// The endpoint at `path` beside Chat Completions, unless it is written out.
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
        // A scheme with no default port, so that a written `:80` is still seen.
        let written = Url::parse(&format!("tcp://{filler}{host}")).ok()?;
        let port = written.port().unwrap_or(OLLAMA_PORT);
        Url::parse(&format!("http://{}:{port}{}", written.host_str()?, written.path())).ok()?
    };
    if matches!(url.host_str(), Some("0.0.0.0" | "[::]")) {
        url.set_host(Some("127.0.0.1")).ok()?;
    }
    Some(url)
}

/// On this machine or its network, where a model may take minutes to load and to read a prompt.
pub fn is_nearby(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_private(),
        Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unique_local(),
        Some(Host::Domain(name)) => !name.contains('.') || name.ends_with(".local") || name.ends_with(".internal"),
        None => false,
    }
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
