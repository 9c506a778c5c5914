use std::{net::SocketAddr, time::Duration};

use pinchbot_common::{Fatal, Webhook};
use pinchbot_fakes::telegram::{Fault, chat, user};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket, TcpStream},
};

use super::{ANN, GROUP, QUICK, World};

const SECRET: &str = "s3cret_-";

/// The socket keeps the port from other tests, and never listens, so the adapter can bind it too.
async fn hooked(adjust: impl FnOnce(&mut Webhook)) -> (World, SocketAddr, TcpSocket) {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let listen_on = socket.local_addr().unwrap();
    let url = format!("http://{listen_on}/:hook").parse().unwrap();
    let mut webhook = Webhook { url, listen_on, path: "/:hook".into(), secret: SECRET.into() };
    adjust(&mut webhook);
    (World::with(QUICK, |settings| settings.webhook = Some(webhook)).await, listen_on, socket)
}

async fn call(url: &str, secret: Option<&str>, body: String) -> u16 {
    let mut request = reqwest::Client::builder().no_proxy().build().unwrap().post(url).body(body);
    if let Some(secret) = secret {
        request = request.header("X-Telegram-Bot-Api-Secret-Token", secret);
    }
    request.send().await.unwrap().status().as_u16()
}

async fn why_it_stops(world: &World) -> String {
    match world.listen().await.unwrap() {
        Fatal::Other(why) => why,
        other => panic!("expected advice: {other}"),
    }
}

#[tokio::test]
async fn waiting_updates_come_by_webhook_in_order_past_an_unreadable_one() {
    let (world, _, _port) = hooked(|_| {}).await;
    let said: Vec<_> = (0..30).map(|number| number.to_string()).collect();
    world.telegram.push(json!({"message": {"chat": "none"}}));
    for text in &said {
        world.telegram.say(GROUP, ANN, text);
    }
    world.listen();
    assert_eq!(world.texts().await, said);
    let params = &world.telegram.calls("setWebhook")[0].params;
    assert_eq!((&params["max_connections"], world.telegram.polls()), (&json!(1), 0));
    assert!(world.telegram.react(ANN, 7, ANN, "👍").is_some());
}

#[tokio::test]
async fn an_update_that_never_reached_the_disk_is_called_in_again() {
    let (world, _, _port) = hooked(|_| {}).await;
    world.heard.change(|heard| heard.disk_is_busy = true);
    let listening = world.listen();
    world.telegram.say(ANN, ANN, "hello");
    world.heard.until("the batch", |heard| heard.events.first().cloned()).await;
    tokio::time::sleep(Duration::from_millis(50)).await;
    listening.abort();
    let answers = world.telegram.wait_for_webhook_answers(3).await;
    assert_eq!((answers[0], answers[2], world.telegram.confirmed_offset()), (Some(503), None, 0));

    world.heard.change(|heard| heard.disk_is_busy = false);
    world.listen();
    assert_eq!(world.texts().await, ["hello", "hello"]);
}

#[tokio::test]
async fn only_a_call_with_the_secret_is_heard() {
    let (world, _, _port) = hooked(|_| {}).await;
    world.listen();
    let url = world.telegram.wait_for_webhook().await;
    let update = |text| json!({"message": {"message_id": 1, "chat": chat(ANN), "from": user(ANN), "text": text}});
    for secret in [None, Some(""), Some("s3cret_"), Some("s3cret_-x"), Some("S3CRET_-")] {
        assert_eq!(call(&url, secret, update("wrong").to_string()).await, 401, "{secret:?}");
    }
    assert_eq!(call(&format!("{url}/other"), Some(SECRET), update("astray").to_string()).await, 404);
    assert_eq!(call(&url, Some(SECRET), "not JSON".into()).await, 200);
    assert_eq!(call(&url, Some(SECRET), " ".repeat(1024 * 1024 + 1)).await, 413);
    assert_eq!(call(&url, Some(SECRET), update("right").to_string()).await, 200);
    assert_eq!(world.texts().await, ["right"]);
}

#[tokio::test]
async fn a_call_without_the_secret_is_turned_away_before_its_body_comes() {
    let (world, port, _port) = hooked(|_| {}).await;
    world.listen();
    world.telegram.wait_for_webhook().await;
    let mut caller = TcpStream::connect(port).await.unwrap();
    let mut status = [0; 12];
    caller.write_all(b"POST /:hook HTTP/1.1\r\nHost: a\r\nContent-Length: 1000\r\n\r\n").await.unwrap();
    caller.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
}

#[tokio::test]
async fn a_webhook_that_cannot_work_names_the_setting_to_change() {
    let taken = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (world, ..) = hooked(|webhook| webhook.listen_on = taken.local_addr().unwrap()).await;
    assert!(why_it_stops(&world).await.contains("webhookPort") && world.telegram.all_calls().is_empty());

    let (world, _, _port) = hooked(|webhook| webhook.url = "https://127.0.0.1:9/".parse().unwrap()).await;
    let why = why_it_stops(&world).await;
    assert!(why.contains("webhookUrl") && why.contains("only on ports") && !why.contains(SECRET), "{why}");

    for secret in ["", "two words", &"a".repeat(257)] {
        let (world, ..) = hooked(|webhook| webhook.secret = secret.into()).await;
        assert!(why_it_stops(&world).await.contains("webhookSecret"));
    }
}

#[tokio::test]
async fn setting_the_webhook_rides_out_an_outage_but_not_a_refused_token() {
    let (world, _, _port) = hooked(|_| {}).await;
    let no_dns = "Bad Request: bad webhook: Failed to resolve host: Temporary failure in name resolution";
    for fault in [Fault::Refuse(502, "Bad Gateway"), Fault::RateLimit(0), Fault::Refuse(400, no_dns)] {
        world.telegram.fail_next("setWebhook", None, fault);
    }
    world.telegram.say(ANN, ANN, "hello");
    world.listen();
    assert_eq!(world.texts().await, ["hello"]);

    let (world, _, _port) = hooked(|_| {}).await;
    world.telegram.fail_next("setWebhook", None, Fault::Refuse(401, "Unauthorized"));
    assert!(matches!(world.listen().await.unwrap(), Fatal::TokenRefused));
}
