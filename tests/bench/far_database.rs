//! PostgreSQL behind a proxy on loopback, which delays the traffic as a long cable would.

use std::time::Duration;

use pinchbot_fakes::model::DEFAULT_ANSWER;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    sync::mpsc,
    time::{Instant, sleep, sleep_until},
};
use url::Url;

use crate::{
    harness::{Bot, Database, Platform::Telegram},
    measure, scene,
};

const ROUND_TRIP: Duration = Duration::from_millis(30);
const CHATS: usize = 31;

/// From the first message until the last answer. The first time, the bot has yet to open most of its connections.
pub async fn chats_at_once() -> String {
    let database = Database::postgres().await.expect("PostgreSQL is installed");
    let bot = scene::bot().open().on_sqlite().env("DATABASE_URL", &proxy(&database.url).await).start().await;
    bot.turn(bot.owner(Telegram), "warm up").await;
    let first = answer_all(&bot, CHATS).await;
    let again = answer_all(&bot, CHATS).await;
    let alone = answer_all(&bot, 1).await;
    assert_eq!(bot.model.requests().len(), 2 * CHATS + 2, "a turn ran twice");
    let [first, again, alone] = [first, again, alone].map(measure::milliseconds);
    format!("{first} the first time, {again} the second; one chat alone {alone}")
}

/// The owner's is the last of the chats.
async fn answer_all(bot: &Bot, chats: usize) -> Duration {
    // Telegram's pace starts afresh meanwhile.
    sleep(Duration::from_secs(3)).await;
    let seats: Vec<_> = (1..chats).map(|_| bot.guest(Telegram)).chain([bot.owner(Telegram)]).collect();
    let sent_before: Vec<_> = seats.iter().map(|seat| bot.texts(*seat).len()).collect();
    let start = Instant::now();
    for seat in &seats {
        bot.say(*seat, "hello");
    }
    for (seat, before) in seats.iter().zip(sent_before) {
        assert_eq!(bot.telegram.wait_for_sent(seat.chat, before + 1).await[before].text, DEFAULT_ANSWER);
    }
    start.elapsed()
}

/// Returns the URL that leads to the same database through the proxy.
async fn proxy(url: &str) -> String {
    let mut url = Url::parse(url).unwrap();
    let server = url.socket_addrs(|| Some(5432)).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
    tokio::spawn(async move {
        while let Ok((near, _)) = listener.accept().await {
            let far = TcpStream::connect(&server[..]).await.unwrap();
            let [(from_bot, to_bot), (from_server, to_server)] = [near, far].map(|socket| {
                socket.set_nodelay(true).unwrap();
                socket.into_split()
            });
            // TCP's handshake takes a round trip too.
            let connected_at = Instant::now() + ROUND_TRIP;
            tokio::spawn(forward(from_bot, to_server, connected_at));
            tokio::spawn(forward(from_server, to_bot, connected_at));
        }
    });
    url.into()
}

/// Each piece arrives half a round trip after it was sent, however many are on their way.
async fn forward(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, connected_at: Instant) {
    let (send, mut on_the_way) = mpsc::unbounded_channel();
    let read = async move {
        sleep_until(connected_at).await;
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            _ = send.send((Instant::now() + ROUND_TRIP / 2, buffer[..length].to_vec()));
        }
    };
    let write = async move {
        while let Some((arrival, piece)) = on_the_way.recv().await {
            sleep_until(arrival).await;
            _ = to.write_all(&piece).await;
        }
    };
    tokio::join!(read, write);
}
