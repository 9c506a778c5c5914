//! Heartbeats, here a second apart. Whole days of them are simulated in the scheduler's own tests.

use pinchbot_fakes::model::{Hold, Protocol, Step};
use serde_json::{Value, json};

use crate::{
    harness::{
        Bot, Builder, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        fresh_group,
        workspace::MEMORY_CANARY,
    },
    support::*,
};

/// The beat's prompt, and so its cue.
pub const BEAT: &str = "Do your rounds.";
const LIST: &str = "- Is the greenhouse too warm?";
const QUIET: &str = "HEARTBEAT_OK";

pub fn beating(settings: Value) -> Builder {
    let builder = Bot::builder().open().file("HEARTBEAT.md", LIST);
    builder.defaults(json!({"heartbeat": {"every": "1s", "prompt": BEAT}})).defaults(json!({"heartbeat": settings}))
}

/// The first beats take these steps, and the rest are quiet.
async fn start(builder: Builder, steps: impl IntoIterator<Item = impl Into<Step>>) -> Bot {
    let mut bot = builder.build().await;
    bot.model.otherwise(QUIET);
    bot.model.script(BEAT, steps);
    bot.start().await;
    bot
}

#[tokio::test]
async fn a_quiet_beat_is_quiet_however_it_says_so() {
    let quiet = ["All calm. HEARTBEAT_OK 🌙", "All calm, so `HEARTBEAT_OK` for now.", r#"{"status": "HEARTBEAT_OK"}"#];
    let alert = "This is not HEARTBEAT_OK: the vent is stuck.";
    let steps = quiet.map(Step::text).into_iter().chain([read("HEARTBEAT.md"), Step::empty(), alert.into()]);
    let bot = start(beating(json!({})), steps).await;
    bot.wait_for_text(bot.owner(Telegram), "vent").await;
    assert_eq!(bot.texts(bot.owner(Telegram)), [alert]);
}

#[tokio::test]
async fn a_list_with_nothing_to_do_costs_nothing_and_a_missing_one_still_runs() {
    let lists = [
        include_str!("../../config/workspace/en/HEARTBEAT.md"),
        include_str!("../../config/workspace/zh/HEARTBEAT.md"),
        "# Checks\n\n<!-- none\nyet -->\n- [ ]\n- [x] water the beans\n",
    ];
    // The last agent has no list. Its second beat shows that the others' first has come and gone.
    let agents: Vec<_> = (0..=lists.len())
        .map(|n| json!({"id": format!("a{n}"), "heartbeat": {"prompt": format!("Round {n}.")}}))
        .collect();
    let mut bot = beating(json!({})).config(json!({"agents": {"list": agents}})).build().await;
    for (folder, list) in ["workspace", "workspace-a1", "workspace-a2"].into_iter().zip(lists) {
        bot.write(&format!("{folder}/HEARTBEAT.md"), list);
    }
    bot.write("workspace-a3/SOUL.md", "Be brief.");
    bot.start().await;
    bot.model.wait_for_count("Round 3.", 2).await;
    assert!(bot.model.requests().iter().all(|request| request.newest_user_text().contains("Round 3.")));
}

#[tokio::test]
async fn a_list_is_worked_through_however_it_was_saved() {
    for list in [format!("# Checks\r\r{LIST}\r"), format!("# Checks\n<!-- one a line —>\n{LIST}\n")] {
        let bot = start(beating(json!({})).file("HEARTBEAT.md", list), [QUIET]).await;
        assert_has(&bot.model.wait_for_count(BEAT, 1).await[0].raw, &[LIST]);
    }
}

/// Its beats use another model than the chat, and each keeps quiet in another way.
async fn with_quiet_beats() -> Bot {
    let steps = [QUIET.into(), read("SOUL.md"), "All calm. **HEARTBEAT_OK**".into(), "NO_REPLY".into()];
    start(beating(json!({"model": "fake/small"})), steps).await
}

#[tokio::test]
async fn quiet_beats_do_not_grow() {
    let bot = with_quiet_beats().await;
    let beats = bot.model.wait_for_count(BEAT, 5).await;
    assert_eq!((beats[4].raw.len(), beats[4].model()), (beats[0].raw.len(), "small"));
    assert_has(&beats[0].raw, &[LIST, MEMORY_CANARY]);
}

#[tokio::test]
async fn quiet_beats_leave_no_trace_in_the_chat() {
    let bot = with_quiet_beats().await;
    bot.model.wait_for_count(BEAT, 5).await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!((request.user_texts().len(), request.model()), (1, MODEL));
    assert_lacks(request.newest_user_text(), &["All calm", BEAT, QUIET]);
    assert_eq!(bot.texts(bot.owner(Telegram)).len(), 1);
}

#[tokio::test]
async fn a_beat_sees_only_the_end_of_the_chat() {
    let mut bot = beating(json!({})).build().await;
    bot.chat("apples\nbeans\ncarrots\ndates\n").await;
    bot.start().await;
    let beat = bot.model.wait_for(BEAT).await;
    assert_in_order(beat.newest_user_text(), &["carrots", "dates"]);
    assert_lacks(&beat.raw, &["beans"]);
}

#[tokio::test]
async fn an_alert_is_sent_once_a_day_and_can_be_asked_about() {
    let steps = ["Disk 95% full.", "disk 95%  FULL.", "Fine. HEARTBEAT_OK", "The pump has stopped. HEARTBEAT_OK"];
    let no_chatter = json!({"messages": {"groupChat": {"historyLimit": 0}}});
    let mut bot = start(beating(json!({"ackMaxChars": 10})).config(no_chatter), steps).await;
    let owner = bot.owner(Telegram);
    bot.wait_for_text(owner, "pump").await;
    assert_eq!(bot.texts(owner), ["Disk 95% full.", "The pump has stopped."]);

    bot.restart().await;
    bot.model.script(BEAT, ["Disk 95% full.", "The vent is stuck."]);
    bot.wait_for_text(owner, "vent").await;
    assert_eq!(bot.count(owner, "Disk"), 1);
    assert_in_order(bot.turn(owner, "tell me more").await.newest_user_text(), &["Disk 95%", "vent", "tell me more"]);
}

#[tokio::test]
async fn last_is_where_the_owner_last_wrote_in_private_and_never_a_room() {
    let bot = start(beating(json!({"target": "last"})).on(Platform::ALL), [QUIET]).await;
    let rooms = [bot.group(Telegram).by(OWNER), bot.group(Discord), bot.guest(Telegram)];
    for seat in [bot.owner(Discord)].into_iter().chain(rooms) {
        bot.turn(seat, "hello").await;
    }
    // The next beat may have begun before these turns, so the alert comes from the one after it.
    bot.model.script(BEAT, [QUIET, "disk 95% full"]);
    bot.wait_for_text(bot.owner(Discord), "disk 95% full").await;
    assert_eq!(rooms.map(|room| bot.count(room, "disk")), [0; 3]);
    assert_eq!(bot.texts(bot.owner(Telegram)), [""; 0]);
}

#[tokio::test]
async fn with_no_target_beats_run_and_say_nothing() {
    let bot = start(beating(json!({"target": "none"})), ["Disk 95% full."]).await;
    bot.model.wait_for_count(BEAT, 2).await;
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_eq!(bot.count(bot.owner(Telegram), "Disk"), 0);
}

#[tokio::test]
async fn a_beat_aimed_at_a_room_has_only_that_rooms_list_and_no_owners_rights() {
    let chat = fresh_group();
    let mut bot = beating(json!({"target": "telegram", "to": format!("{chat}:topic:12")})).build().await;
    bot.write(&format!("rooms/telegram-{chat}/HEARTBEAT.md"), "- Is the hall booked?");
    bot.chat("the gift is a kite").await;
    let job = Step::call("cron", json!({"action": "add", "every": "1h", "prompt": "Spend."}));
    bot.model.otherwise(QUIET);
    bot.model.script(BEAT, [read("MEMORY.md"), job, "The hall is free.".into()]);
    bot.start().await;

    assert_eq!(bot.telegram.wait_for_text(chat, "The hall is free.").await.topic, Some(12));
    let beat = &bot.model.requests_for(BEAT)[2];
    assert_nothing_private(beat);
    assert_has(&beat.raw, &["Is the hall booked?", "only the owner can set a prompt"]);
    assert_lacks(&beat.raw, &["greenhouse", "kite"]);
}

#[tokio::test]
async fn a_beat_gives_way_to_a_person_and_is_taken_up_afterwards() {
    // With one call at a time, the owner can be answered only if the beat lets go.
    let builder = beating(json!({})).defaults(json!({"maxConcurrent": 1}));
    let bot = start(builder, [Step::text("Never.").held(&Hold::new()), "The vent is stuck.".into()]).await;
    bot.model.wait_for(BEAT).await;
    bot.turn(bot.owner(Telegram), "hello").await;
    bot.wait_for_text(bot.owner(Telegram), "The vent is stuck.").await;
    assert_eq!(bot.texts(bot.owner(Telegram)).len(), 2);
}

#[tokio::test]
async fn beats_that_the_provider_refuses_back_off_and_the_owner_is_told_once() {
    let bad_key = || Step::error(401, json!({"error": {"message": "Incorrect API key"}}));
    let started = std::time::Instant::now();
    let steps = [bad_key(), bad_key(), "The vent is stuck.".into()];
    let bot = start(beating(json!({})), steps).await;
    let alert = bot.telegram.wait_for_text(OWNER, "The vent is stuck.").await;
    // Load cannot break a lower bound. Without backing off, the alert would come after three seconds.
    assert!((alert.at - started).as_secs() >= 4);
    let texts = bot.texts(bot.owner(Telegram));
    assert_eq!(texts.len(), 2);
    assert_has(&texts[0], &["A heartbeat failed", "refused the API key"]);
}

#[tokio::test]
async fn a_beat_asks_for_the_long_cache_and_a_chat_does_not() {
    let bot = start(beating(json!({})).protocol(Protocol::Messages), [QUIET]).await;
    assert_eq!(bot.model.wait_for(BEAT).await.body["system"][0]["cache_control"]["ttl"], "1h");
    assert_lacks(&bot.turn(bot.owner(Telegram), "hello").await.raw, &["ttl\""]);
}

#[tokio::test]
async fn a_server_that_refuses_the_long_cache_gets_the_beat_without_it() {
    let message = "system.0.cache_control.ephemeral.ttl: Extra inputs are not permitted";
    let refusal = Step::error(400, json!({"error": {"type": "invalid_request_error", "message": message}}));
    let bot = start(beating(json!({})).protocol(Protocol::Messages), [refusal]).await;
    let requests = bot.model.wait_for_count(BEAT, 2).await;
    assert_eq!(requests[1].body["system"][0]["cache_control"], json!({"type": "ephemeral"}));
}

#[tokio::test]
async fn a_beat_is_sent_only_the_schemas_of_the_tools_that_look() {
    let bot = start(beating(json!({})), [QUIET]).await;
    let request = bot.model.wait_for(BEAT).await;
    assert!(request.listed_tools().contains(&"read") && !request.listed_tools().contains(&"message"));
    assert!(request.tool_names().contains(&"message"));
}
