use pinchbot_base::address::parse_url;
use pinchbot_fakes::proxy::{Proxy, Way};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use url::Host;

use super::*;
use crate::web::network::{Route, dial};

/// Decides, and connects to nothing.
async fn way(network: &Network, url: &str) -> String {
    match network.route(&parse_url(url).unwrap().host().unwrap().to_owned(), 443).await {
        Ok(Route::Direct(addresses)) => format!("direct {addresses:?}"),
        Ok(Route::Proxied(_, host)) => format!("proxy {host}"),
        Err(why) if why.to_string().contains("tools.web.allowHosts") => "refused".into(),
        Err(why) => why.to_string(),
    }
}

#[test]
fn only_public_addresses_are_public() {
    let local = "0.0.0.0 0.1.2.3 10.255.0.1 100.64.0.0 100.127.255.255 127.9.9.9 169.254.1.1 172.16.0.0 172.31.255.255 \
        192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 203.0.113.9 224.0.0.1 240.0.0.1 255.255.255.255 \
        :: ::1 ::10.0.0.1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 \
        2002:a00:1::1 2002:808:808::1 fc00::1 fd12::1 fe80::1 fec0::1 ff02::1";
    let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255 \
        2001:4860::1 2a00::1 ::ffff:11.0.0.1 64:ff9b::11.0.0.1";
    for (addresses, expected) in [(local, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(rules::is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn only_web_urls_are_taken() {
    for (typed, expected) in [(" example.org/a ", "https://example.org/a"), ("nas:8443", "https://nas:8443/")] {
        assert_eq!(parse_url(typed).unwrap().as_str(), expected);
    }
    let long = format!("https://example.org/{}", "a".repeat(9000));
    let others = "file:///notes /notes chrome://version view-source:http://a data:,a javascript:1+1 ftp://a http://";
    for typed in others.split(' ').chain(["", &long]) {
        assert!(parse_url(typed).is_err(), "{typed}");
    }
}

#[tokio::test]
async fn a_local_address_is_refused_however_it_is_written() {
    let network = network_with(json!({}), Some("http://proxy.test"));
    for host in "localhost inside.test mixed.test 2130706433 0x7f.1 0177.0.0.1 [::ffff:7f00:1] a@10.1 0".split(' ') {
        assert_eq!(way(&network, &format!("http://{host}/")).await, "refused", "{host}");
    }
}

#[tokio::test]
async fn the_owner_can_list_a_host_an_address_or_a_range() {
    let network =
        network_with(json!({"allowHosts": ["Inside.Test.", "192.168.1.0/24", "10.0.0.7", "[fd00::1]"]}), None);
    let cases = [
        ("inside.test", "direct [127.0.0.1]"),
        ("192.168.1.200", "direct [192.168.1.200]"),
        ("10.0.0.7", "direct [10.0.0.7]"),
        ("[fd00::1]", "direct [fd00::1]"),
        ("127.0.0.1", "refused"),
        ("192.168.2.1", "refused"),
        ("10.0.0.8", "refused"),
    ];
    for (host, expected) in cases {
        assert_eq!(way(&network, &format!("http://{host}/")).await, expected, "{host}");
    }
    for entry in ["http://nas", "nas:80", "*.lan", "10.0.0.0/33", "10.1", ""] {
        let error = serde_json::from_value::<WebConfig>(json!({"allowHosts": [entry]})).unwrap_err();
        assert!(error.to_string().contains("is not a host, an address or a range"), "{entry}");
    }
}

#[tokio::test]
async fn a_proxy_gets_the_checked_address_unless_it_is_trusted_with_names() {
    let not_found = "the host far.test was not found; if only the proxy can find it, see tools.web.trustProxyDns";
    let cases = [
        ("http", false, "public.test", "proxy 93.184.216.34"),
        ("socks5", false, "public.test", "proxy 93.184.216.34"),
        ("http", false, "far.test", not_found),
        ("http", false, "localhost", "direct [127.0.0.1]"),
        ("http", false, "wiki.corp", "proxy wiki.corp"),
        ("http", true, "public.test", "proxy public.test"),
        ("http", true, "far.test", "proxy far.test"),
        ("socks5h", false, "far.test", "proxy far.test"),
        ("socks5h", true, "inside.test", "refused"),
        ("socks5h", true, "10.0.0.1", "refused"),
        ("socks5h", true, "router", "refused"),
        ("socks5h", true, "printer.local.", "refused"),
    ];
    for (scheme, trust, host, expected) in cases {
        let config = json!({"trustProxyDns": trust, "allowHosts": ["localhost", "wiki.corp"]});
        let network = network_with(config, Some(&format!("{scheme}://proxy.test:1")));
        assert_eq!(way(&network, host).await, expected, "{scheme} {trust} {host}");
    }
}

#[tokio::test]
async fn both_kinds_of_proxy_carry_a_connection() {
    let site = Site::start(|_, _| html("carried")).await;
    for (scheme, expected) in [("http", Way::Connect), ("socks5", Way::Socks5)] {
        let proxy = Proxy::start().await;
        let network = network_with(json!({}), Some(&proxy.url(scheme)));
        let route = network.route(&Host::parse("public.test").unwrap(), 80).await.unwrap();
        let Route::Proxied(chosen, _) = route else { panic!("{scheme} is not used") };

        let mut stream = dial(Route::Proxied(chosen, Host::parse("127.0.0.1").unwrap()), site.port).await.unwrap();
        stream.write_all(b"GET / HTTP/1.0\r\nhost: a\r\n\r\n").await.unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).await.unwrap();
        assert!(answer.ends_with("carried"), "{answer}");
        assert_eq!(proxy.passages()[0].way, expected);
    }
}
