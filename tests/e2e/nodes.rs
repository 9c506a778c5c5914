//! Several nodes on one PostgreSQL database. The first to start listens and sends.

use pinchbot_fakes::model::{Hold, Step};
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, Database, Node,
        Platform::{self, Telegram},
        eventually, fresh_person,
    },
    heartbeats::{BEAT, beating},
    support::*,
};

async fn start(builder: Builder) -> Option<Bot> {
    Some(builder.open().on_database(Database::postgres().await?).start().await)
}

/// Starts a bot whose nodes each run only one guest's turn at a time.
async fn start_small(limits: Value) -> Option<Bot> {
    let defaults = json!({"maxConcurrent": 1, "userTimezone": far_zone().0});
    start(Bot::builder().defaults(defaults).config(json!({"limits": limits}))).await
}

/// Keeps the first node busy for good and adds a second, on which every later guest's turn then runs.
async fn divert(bot: &Bot) -> Node {
    bot.model.wait_for(&bot.ask(bot.guest(Telegram), [Step::stall()])).await;
    bot.add_node().await
}

#[tokio::test]
async fn another_node_takes_over_both_platforms_and_the_turns_of_one_that_dies_or_stalls() {
    for signal in [Signal::KILL, Signal::STOP] {
        let Some(bot) = start(Bot::builder().on(Platform::ALL)).await else { return };
        let rooms = Platform::ALL.map(|platform| bot.group(platform));
        for room in rooms {
            bot.model.wait_for(&bot.ask(room, [Step::stall(), "Resumed.".into()])).await;
        }
        let node = bot.add_node().await;
        bot.turn(bot.owner(Telegram), "hello").await;
        assert_eq!((bot.telegram.calls("getMe").len(), bot.discord.identifies()), (1, 1));
        bot.signal(signal);

        for room in rooms {
            bot.ask(room.by(fresh_person()), ["Heard."]);
        }
        for room in rooms {
            bot.wait_for_text(room, "Heard.").await;
            assert_eq!(bot.texts(room), ["Resumed.", "Heard."]);
        }
        assert!(node.is_on_duty("Telegram") && node.is_on_duty("Discord"));
    }
}

#[tokio::test]
async fn a_node_that_wakes_from_a_stall_runs_no_tool_commits_nothing_and_sends_nothing() {
    let Some(bot) = start(Bot::builder().channels(json!({"textChunkLimit": 100}))).await else { return };
    let owner = bot.owner(Telegram);
    let group = bot.group(Telegram);
    let hold = Hold::new();
    let cues = [(owner, write("stale.md", "stale")), (bot.guest(Telegram), "Stale.".into())]
        .map(|(seat, step)| (seat, bot.ask(seat, [step.held(&hold), "Fresh.".into()])));
    for (_, cue) in &cues {
        bot.model.wait_for(cue).await;
    }
    let _node = bot.add_node().await;
    // Telegram's rate limit lets a group have eight parts at once, so the ninth waits inside the adapter.
    let parts: Vec<_> = ('a'..='i').map(|letter| letter.to_string().repeat(90)).collect();
    bot.ask(group, [Step::text(parts.join("\n\n"))]);
    let sent = "SELECT count(*) FROM outbox WHERE state = 'sent'";
    eventually("a burst", async || bot.count_rows(sent).await >= 8).await;
    bot.signal(Signal::STOP);
    hold.release();

    bot.wait_for_text(group, &parts[8]).await;
    bot.wait_until_at_rest().await;
    bot.signal(Signal::CONT);
    bot.wait_for_log("the database is back").await;

    for (seat, cue) in cues {
        assert_eq!(bot.turn(seat, "anything more?").await.assistant_texts(), ["Fresh."]);
        assert_eq!((bot.texts(seat).len(), bot.model.requests_for(&cue).len()), (2, 2));
    }
    assert_eq!(bot.texts(group), parts);
    assert!(!bot.path("workspace/stale.md").exists());
}

#[tokio::test]
async fn a_stop_reaches_a_turn_on_another_node() {
    let Some(bot) = start_small(json!({})).await else { return };
    let _node = divert(&bot).await;
    let guest = bot.guest(Telegram);
    bot.model.wait_for(&bot.ask(guest, [Step::stall()])).await;
    assert_has(&bot.answer_to(guest, "/stop").await, &["Stopped"]);
    // This turn can run only if the stopped one has ended, since both nodes were busy.
    bot.turn(bot.guest(Telegram), "and me?").await;
}

#[tokio::test]
async fn a_guests_pace_and_budget_are_the_same_on_every_node() {
    let cases = [(json!({"guestTurnsPerMinute": 1}), "in a minute"), (json!({"dailyTokens": {"guest": 1}}), "budget")];
    for (limits, refusal) in cases {
        let Some(bot) = start_small(limits).await else { return };
        let guest = bot.guest(Telegram);
        bot.turn(guest, "hello").await;
        let _node = divert(&bot).await;
        let elsewhere = bot.group(Telegram).by(guest.sender);
        let cue = bot.ask(elsewhere, ["Too much."]);
        bot.wait_for_text(elsewhere, refusal).await;
        assert!(bot.model.requests_for(&cue).is_empty());
    }
}

#[tokio::test]
async fn a_guests_last_turn_of_the_minute_is_not_refused_for_being_taken_over() {
    let Some(mut bot) = start_small(json!({"guestTurnsPerMinute": 1})).await else { return };
    let guest = bot.guest(Telegram);
    bot.model.wait_for(&bot.ask(guest, [Step::stall(), "Resumed.".into()])).await;
    let _node = bot.add_node().await;
    bot.kill();
    assert_eq!(bot.telegram.wait_for_sent(guest.chat, 1).await[0].text, "Resumed.");
}

#[tokio::test]
async fn a_webhook_may_call_any_node_and_a_yes_there_reaches_the_turn_that_asked() {
    let Some(bot) = start(Bot::builder().by_webhook()).await else { return };
    let owner = bot.owner(Telegram);
    let cue = bot.ask(owner, [write("SOUL.md", "Riddles."), "Finished.".into()]);
    bot.wait_for_text(owner, "/approve").await;

    let _node = bot.add_node_by_webhook().await;
    bot.press(owner, "/approve", "Allow").await;
    bot.wait_for_text(owner, "Finished.").await;
    bot.turn(bot.group(Telegram), "hello").await;
    assert_eq!((bot.read("workspace/SOUL.md").as_str(), bot.model.requests_for(&cue).len()), ("Riddles.", 2));
    assert_eq!(bot.telegram.polls(), 0);
}

#[tokio::test]
async fn each_job_and_heartbeat_fires_on_one_node() {
    let Some(database) = Database::postgres().await else { return };
    let mut bot = beating(json!({})).on_database(database).build().await;
    bot.model.otherwise("HEARTBEAT_OK");
    let began = std::time::Instant::now();
    bot.start().await;
    let _nodes = [bot.add_node().await, bot.add_node().await];
    let owner = bot.owner(Telegram);
    bot.model.script("Forecast", ["Rain.", "Rain."]);
    for (kind, text) in [("--text", "Stretch"), ("--prompt", "Forecast")] {
        bot.cli(&["cron", "add", "--at", "1s", kind, text]).await.success();
    }
    for text in ["Stretch", "Rain."] {
        bot.wait_for_text(owner, text).await;
    }
    let beats = bot.model.wait_for_count(BEAT, 5).await.len();
    // Heartbeats are a second apart, and load can only make them fewer.
    assert!(beats as u64 <= began.elapsed().as_secs());
    bot.turn(owner, "anything more?").await;
    assert_eq!((bot.count(owner, "Stretch"), bot.count(owner, "Rain.")), (1, 1));
}

#[tokio::test]
async fn the_terminal_chat_waits_for_a_nodes_turn_and_is_then_answered() {
    let Some(bot) = start(Bot::builder()).await else { return };
    let hold = Hold::new();
    bot.model.wait_for(&bot.ask(bot.owner(Telegram), [Step::text("First.").held(&hold)])).await;
    bot.model.script("typed", ["Second."]);
    let release = async {
        let waiting = "SELECT count(*) FROM inbox WHERE fate = 'waiting'";
        eventually("the typed line", async || bot.count_rows(waiting).await == 2).await;
        hold.release();
    };
    assert_has(&tokio::join!(bot.chat("typed"), release).0, &["Second."]);
}
