use pinchbot_common::Platform;
use pinchbot_fakes::proxy::{Proxy, Way};

use super::{World, kind, part, world};

fn client(proxy: &Proxy, scheme: &str) -> reqwest::Client {
    reqwest::Client::builder().proxy(reqwest::Proxy::all(proxy.url(scheme)).unwrap()).build().unwrap()
}

#[tokio::test]
async fn rest_and_the_gateway_both_go_through_the_proxy() {
    for (scheme, way) in [("http", Way::AbsoluteForm), ("socks5", Way::Socks5), ("socks5h", Way::Socks5)] {
        let proxy = Proxy::start().await;
        let mut world = World::new().await;
        let channel = world.fake.channel("general");
        world.configure(|settings, _| settings.http = client(&proxy, scheme));
        world.start().await;
        world.fake.drop_socket(Some(4000));
        world.hear(channel, "hello").await;
        world.adapter.send(&part(channel, "hi")).await.unwrap();
        assert_eq!(proxy.carried("/api/v10/"), world.fake.calls("").len(), "{scheme}");
        assert_eq!(proxy.carried("upgrade: websocket"), 2, "{scheme}");
        assert!(
            proxy.passages().iter().all(|passage| passage.way == way && world.fake.url().ends_with(&passage.target))
        );
    }
}

/// The fake speaks no TLS, so each try ends after the handshake's first message.
#[tokio::test]
async fn encrypted_connections_are_tunnelled() {
    const TLS_HANDSHAKE: u8 = 22;
    let proxy = Proxy::start().await;
    let (mut world, channel) = world().await;
    let root = world.fake.url().replace("http", "https");
    let gateway = world.fake.url().replace("http", "wss");
    world.configure(|settings, _| (settings.http, settings.api_root) = (client(&proxy, "http"), root.parse().ok()));
    assert_eq!(kind(&world.adapter.send(&part(channel, "hi")).await.unwrap_err()), "unavailable");
    assert!(crate::socket::Socket::open(&world.adapter.settings.http, &gateway, super::TEST_TIMEOUT).await.is_err());
    let passages: Vec<_> = proxy.passages().iter().map(|passage| (passage.way, passage.sent[0])).collect();
    assert_eq!(passages, [(Way::Connect, TLS_HANDSHAKE); 2]);
}
