use std::{
    fmt,
    sync::{Arc, OnceLock},
    thread::{self, ThreadId},
    time::Duration,
};

use pinchbot_common::Fatal;
use pinchbot_fakes::{
    Watched,
    telegram::{BOT_ID, Fault, HANDLE, TOKEN, chat, user},
};
use serde_json::json;
use tracing::{Level, Metadata, Subscriber, field::Field, span};

use super::{ANN, GROUP, QUICK, Timing, World};

/// Every line that is logged at any level. A test's runtime has one thread, which tells its lines from the others'.
#[derive(Clone, Default)]
struct Log(Watched<Vec<(ThreadId, Level, String)>>);

impl Log {
    fn start() -> Arc<Self> {
        static LOG: OnceLock<Arc<Log>> = OnceLock::new();
        let install = || {
            let log = Arc::new(Self::default());
            tracing::subscriber::set_global_default(log.clone()).unwrap();
            log
        };
        LOG.get_or_init(install).clone()
    }

    fn lines(&self, most_verbose: Level) -> Vec<String> {
        self.0.read(|lines| Self::ours(lines, most_verbose).collect())
    }

    fn ours(lines: &[(ThreadId, Level, String)], most_verbose: Level) -> impl Iterator<Item = String> {
        let wanted = move |thread, level| thread == thread::current().id() && level <= most_verbose;
        lines.iter().filter(move |(thread, level, _)| wanted(*thread, *level)).map(|(.., line)| line.clone())
    }
}

impl Subscriber for Log {
    fn event(&self, event: &tracing::Event<'_>) {
        let mut line = String::new();
        event.record(&mut |_: &Field, value: &dyn fmt::Debug| line += &format!("{value:?} "));
        self.0.change(|lines| lines.push((thread::current().id(), *event.metadata().level(), line)));
    }

    fn enabled(&self, _: &Metadata<'_>) -> bool {
        true
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}

#[tokio::test]
async fn a_message_that_never_reached_the_disk_comes_again() {
    let world = World::new().await;
    world.heard.change(|heard| heard.disk_is_busy = true);
    let listening = world.listen();
    world.telegram.say(ANN, ANN, "hello");
    world.heard.until("the batch", |heard| heard.events.first().cloned()).await;
    tokio::time::sleep(Duration::from_millis(50)).await;
    listening.abort();
    assert_eq!((world.telegram.polls(), world.telegram.confirmed_offset()), (1, 0));

    world.heard.change(|heard| heard.disk_is_busy = false);
    world.listen();
    assert_eq!(world.texts().await, ["hello", "hello"]);
}

#[tokio::test]
async fn a_backlog_arrives_in_order() {
    let world = World::new().await;
    let said: Vec<_> = (0..250).map(|number| number.to_string()).collect();
    for text in &said {
        world.telegram.say(GROUP, ANN, text);
    }
    world.listen();
    assert_eq!(world.texts().await, said);
}

#[tokio::test]
async fn every_poll_names_the_updates_that_it_wants() {
    let world = World::new().await;
    let said: Vec<_> = (0..250).map(|number| number.to_string()).collect();
    for text in &said {
        world.telegram.say(GROUP, ANN, text);
    }
    world.listen();
    world.texts().await;
    let wanted: Vec<_> =
        world.telegram.calls("getUpdates").iter().map(|c| c.params["allowed_updates"].clone()).collect();
    let kinds = json!([
        "message",
        "edited_message",
        "message_reaction",
        "callback_query",
        "my_chat_member",
        "poll_answer",
        "guest_message"
    ]);
    assert_eq!(wanted, vec![kinds; 4]);
}

#[tokio::test]
async fn the_first_poll_does_not_wait_for_get_me() {
    let world = World::new().await;
    world.telegram.fail_always("getMe", None, Fault::Refuse(408, "Request Timeout"));
    world.telegram.say(ANN, ANN, "early");
    world.listen();
    world.telegram.wait_for_polls(1).await;
    world.telegram.wait_for_calls("getMe", 3).await;
    world.telegram.heal();
    assert_eq!(world.texts().await, ["early"]);
    let bot = world.heard.read(|heard| heard.bot.clone()).unwrap();
    assert_eq!((bot.start_link, bot.visibility_advice), (Some(format!("https://t.me/{HANDLE}?start=")), None));
}

#[tokio::test]
async fn an_unreadable_update_blocks_nothing() {
    let log = Log::start();
    let world = World::new().await;
    let deep = (0..200).fold(json!("x"), |inner, _| json!([inner]));
    world.telegram.push(json!({"hologram": deep}));
    world.telegram.say(GROUP, ANN, "between");
    let last = world.telegram.push(json!({"message": {"chat": "none", "from": user(ANN)}}));
    world.listen();
    assert_eq!(world.texts().await, ["between"]);
    assert_eq!(world.telegram.confirmed_offset(), last + 1);
    assert_eq!(log.lines(Level::WARN).len(), 1);
}

#[tokio::test]
async fn update_ids_may_start_again_lower() {
    let world = World::with(Timing { poll: Duration::ZERO, ..QUICK }, |_| {}).await;
    world.listen();
    world.telegram.say(ANN, ANN, "before");
    assert_eq!(world.texts().await, ["before"]);
    world.telegram.wait_for_polls(world.telegram.polls() + 1).await;
    world.telegram.restart_update_ids(5);
    world.telegram.say(ANN, ANN, "after");
    assert_eq!(world.texts().await, ["after"]);
    assert_eq!(world.telegram.confirmed_offset(), 6);
}

#[tokio::test]
async fn a_poll_that_is_never_answered_is_replaced() {
    let timing = Timing { poll: Duration::ZERO, poll_grace: Duration::from_millis(300), ..QUICK };
    let world = World::with(timing, |_| {}).await;
    world.telegram.fail_next("getUpdates", None, Fault::Hang);
    world.telegram.say(ANN, ANN, "hello");
    world.listen();
    assert_eq!(world.texts().await, ["hello"]);
}

#[tokio::test]
async fn a_lasting_fault_warns_once_and_passes_unaided() {
    let log = Log::start();
    let cases = [
        (Fault::Refuse(409, "Conflict: terminated by other getUpdates request"), "Another program is polling"),
        (Fault::Refuse(409, "Conflict: terminated by setWebhook request"), "set a webhook"),
        (Fault::Refuse(502, "Bad Gateway"), "Bad Gateway"),
        (Fault::Refuse(200, "Sign in to this network"), "not the Bot API's"),
        (Fault::RateLimit(0), "rate limited"),
        (Fault::LoseResponse, "Polling Telegram failed"),
    ];
    for (index, (fault, warning)) in cases.into_iter().enumerate() {
        let world = World::new().await;
        world.telegram.fail_always("getUpdates", None, fault);
        world.telegram.say(ANN, ANN, "hello");
        let listening = world.listen();
        world.telegram.wait_for_calls("getUpdates", 10).await;
        world.telegram.heal();
        assert_eq!(world.texts().await, ["hello"], "{warning}");
        listening.abort();
        let warnings = log.lines(Level::WARN);
        assert!(matches!(&warnings[index..], [only] if only.contains(warning)), "{warnings:?}");
    }
}

#[tokio::test]
async fn an_old_webhook_is_removed_but_a_newer_one_stays() {
    let world = World::new().await;
    world.telegram.set_webhook(true);
    world.telegram.say(ANN, ANN, "waiting");
    world.listen();
    assert_eq!(world.texts().await, ["waiting"]);

    world.telegram.set_webhook(true);
    world.telegram.wait_for_polls(world.telegram.polls() + 3).await;
    assert_eq!(world.telegram.calls("deleteWebhook").len(), 1);
}

#[tokio::test]
async fn a_wrong_or_revoked_token_ends_listening() {
    for token in ["1:wrong", "not a token"] {
        let world = World::with(QUICK, |settings| settings.token = token.into()).await;
        assert!(matches!(world.listen().await.unwrap(), Fatal::TokenRefused), "{token}");
    }
    let world = World::new().await;
    let listening = world.listen();
    world.telegram.wait_for_polls(1).await;
    world.telegram.fail_always("getUpdates", None, Fault::Refuse(401, "Unauthorized"));
    world.telegram.say(ANN, ANN, "last words");
    assert!(matches!(listening.await.unwrap(), Fatal::TokenRefused));
}

#[tokio::test]
async fn a_server_that_is_down_puts_no_token_in_the_log() {
    let (_port, url) = super::closed_port();
    let log = Log::start();
    let world = World::with(QUICK, |settings| settings.api_root = Some(url)).await;
    world.listen();
    for failure in ["failed again", "who the bot is"] {
        log.0.until(failure, |lines| Log::ours(lines, Level::TRACE).find(|line| line.contains(failure))).await;
    }
    assert!(!log.lines(Level::TRACE).concat().contains(TOKEN.split_once(':').unwrap().1));
}

#[tokio::test]
async fn every_press_is_answered_without_holding_up_the_poll() {
    let world = World::with(Timing { request: Duration::from_secs(3600), ..QUICK }, |_| {}).await;
    world.telegram.fail_always("answerCallbackQuery", None, Fault::Hang);
    let too_old = json!({"message_id": 3, "date": 0, "chat": chat(GROUP), "from": user(BOT_ID)});
    world.telegram.push(json!({"callback_query": {"id": "a", "from": user(ANN), "message": too_old}}));
    world.listen();
    assert_eq!(world.telegram.wait_for_calls("answerCallbackQuery", 1).await[0].params["callback_query_id"], "a");
    world.telegram.say(ANN, ANN, "next");
    assert_eq!(world.texts().await, ["next"]);
}
